package dev.postern.controller.console;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.postern.controller.identity.Person;
import dev.postern.support.Ids;
import dev.postern.support.http.WebPages;
import io.grpc.Status;
import io.javalin.http.Context;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** Who is signed in. Tokens stay in this process's memory, and the cookie is only a random name. */
final class Sessions {
  private static final String COOKIE = "postern-console";
  private static final Duration LIFETIME = Duration.ofHours(8);
  private static final int MAX_SESSIONS = 1000;

  /** {@code formKey} is in every form, which shows that the form came from the console. */
  record Session(String token, String person, String formKey, Instant expiresAt) {
    @Override
    public String toString() {
      return "Session[" + person + "]";
    }
  }

  private final InstantSource clock;
  private final Cache<String, Session> byCookie =
      CacheBuilder.newBuilder().maximumSize(MAX_SESSIONS).build();

  Sessions(InstantSource clock) {
    this.clock = clock;
  }

  void begin(Context context, String token, Person person) {
    String cookie = Ids.secret();
    byCookie.put(
        cookie, new Session(token, person.name(), Ids.secret(), clock.instant().plus(LIFETIME)));
    context.header("Set-Cookie", COOKIE + "=" + cookie + "; Path=/; HttpOnly; SameSite=Strict");
  }

  void end(Context context) {
    byCookie.invalidate(cookie(context));
  }

  Optional<Session> find(Context context) {
    return Optional.ofNullable(byCookie.getIfPresent(cookie(context)))
        .filter(session -> clock.instant().isBefore(session.expiresAt()));
  }

  /** Throws when nobody is signed in, and for a form that another site made. */
  Session require(Context context) {
    Session session = find(context).orElseThrow(Status.UNAUTHENTICATED::asRuntimeException);
    WebPages.requireFormKey(context, session.formKey());
    return session;
  }

  private static String cookie(Context context) {
    return requireNonNullElse(context.cookie(COOKIE), "");
  }
}
