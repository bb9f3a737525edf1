package dev.postern.controller.console;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.postern.support.Ids;
import dev.postern.support.http.WebPages;
import io.javalin.http.Context;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * Who is signed in. Credentials stay in this process's memory, and a browser or a command has only
 * a random name.
 */
final class Sessions {
  static final String PREFIX = "psc_";

  /** For a sign-in with a token, which is checked again at each request. */
  private static final Duration LIFETIME = Duration.ofHours(8);

  private static final String COOKIE = "postern-console";
  private static final int MAX_SESSIONS = 10_000;

  /**
   * One sign-in.
   *
   * @param pages for the navigation alone, since asking Kubernetes for them all on each page would
   *     be slow
   * @param formKey is in every form, which shows that the form came from the console
   */
  record Session(
      Credential credential, String person, List<Page> pages, String formKey, Instant expiresAt) {
    @Override
    public String toString() {
      return "Session[" + person + "]";
    }
  }

  private final InstantSource clock;
  private final Cache<String, Session> bySecret =
      CacheBuilder.newBuilder().maximumSize(MAX_SESSIONS).build();

  Sessions(InstantSource clock) {
    this.clock = clock;
  }

  String begin(Credential credential, User user) {
    return begin(credential, user, clock.instant().plus(LIFETIME));
  }

  /** Returns the secret by which it is found. */
  String begin(Credential credential, User user, Instant until) {
    bySecret.asMap().values().removeIf(session -> !isCurrent(session));
    String secret = PREFIX + Ids.secret();
    bySecret.put(
        secret, new Session(credential, user.person().name(), user.pages(), Ids.secret(), until));
    return secret;
  }

  void end(String secret) {
    bySecret.invalidate(secret);
  }

  Optional<Session> find(String secret) {
    return Optional.ofNullable(bySecret.getIfPresent(secret)).filter(this::isCurrent);
  }

  private boolean isCurrent(Session session) {
    return clock.instant().isBefore(session.expiresAt());
  }

  static String cookie(Context context, boolean secure) {
    return requireNonNullElse(context.cookie(WebPages.cookieName(COOKIE, secure)), "");
  }

  static void setCookie(Context context, String secret, boolean secure) {
    WebPages.setCookie(context, WebPages.cookieName(COOKIE, secure), secret, secure);
  }
}
