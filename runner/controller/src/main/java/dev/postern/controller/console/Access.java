package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.identity.Identities;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.identity.Person;
import dev.postern.controller.identity.Roles;
import dev.postern.proto.Principal;
import dev.postern.support.RateLimiter;
import dev.postern.support.Statuses;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Decides who is asking at one listener, and what they may do. Kubernetes is asked for each
 * request, so a permission that is withdrawn there ends at once.
 *
 * @param ownerToken empty for a listener that other machines reach, where everyone must have a name
 * @param identities the cluster's, and empty for a local runner
 */
record Access(
    Optional<String> ownerToken,
    Optional<Identities> identities,
    boolean hasProvider,
    Roles roles,
    Sessions sessions,
    RateLimiter rates) {
  /** Anyone who reaches the listener can send a token, and each costs the API server a call. */
  private static final int TOKENS_PER_SECOND = 100;

  private static final Pattern TOKEN = Pattern.compile("\\p{Graph}{1,16000}");

  interface AuthorizedHandler {
    void handle(Context context, User user) throws IOException, InterruptedException;
  }

  User identify(Credential credential) {
    return switch (credential) {
      case Credential.Provided(Principal principal) -> provided(principal);
      case Credential.Token(String token) when isOwner(token) -> owner();
      case Credential.Token(String token) -> inCluster(token);
    };
  }

  private User provided(Principal principal) {
    Person person =
        new Person(
            principal.getName(),
            principal.getSubject(),
            Optional.of(Set.copyOf(principal.getGroupsList())));
    return new User(
        person,
        permission -> roles.allows(person, permission),
        permission ->
            person.name() + " is in no group of console.roles." + Roles.having(permission),
        roles.readableBy(person));
  }

  /**
   * Where people have names, the owner's token may not decide, or one of them could count as two.
   */
  private User owner() {
    return new User(
        new Person(
            identities.isPresent() ? "the data directory's owner" : System.getProperty("user.name"),
            Optional.empty()),
        permission -> permission != Permission.DECIDE || (identities.isEmpty() && !hasProvider),
        _ ->
            hasProvider
                ? "an approval needs a person's own account; sign in at the console, or with postern login --console"
                : "an approval needs a person's own Kubernetes token; give the postern command one in POSTERN_CONSOLE_TOKEN",
        List.of());
  }

  private User inCluster(String token) {
    Identities cluster =
        identities
            .filter(
                _ -> TOKEN.matcher(token).matches() && !token.startsWith(RunnerFiles.OWNER_PREFIX))
            .orElseThrow(() ->
                Statuses.unauthenticated(
                    ownerToken.isEmpty() && token.startsWith(RunnerFiles.OWNER_PREFIX)
                        ? "the owner's token works only on loopback"
                        : "the token is not valid"));
    rates.require("kubernetes", TOKENS_PER_SECOND);
    Person person = cluster.identify(token);
    return new User(
        person,
        permission -> cluster.allows(token, permission),
        permission ->
            "%s may not %s %s.%s in the runner's namespace"
                .formatted(
                    person.name(), permission.verb(), permission.resource(), Permission.GROUP),
        roles.readableBy(person));
  }

  /** Wraps a route of the API, whose caller has a bearer token. */
  Handler identifying(AuthorizedHandler handler) {
    return context -> {
      String token =
          requireNonNullElse(context.header("Authorization"), "").replaceFirst("(?i)^Bearer ", "");
      Credential credential =
          token.startsWith(Sessions.PREFIX)
              ? sessions
                  .find(token)
                  .orElseThrow(() ->
                      Statuses.unauthenticated(
                          "your sign-in has ended; sign in again with postern login"))
                  .credential()
              : new Credential.Token(token);
      handler.handle(context, identify(credential));
    };
  }

  Handler requiring(Permission permission, AuthorizedHandler handler) {
    return identifying((context, user) -> handler.handle(context, user.require(permission)));
  }

  /** Whether browsers reach this listener over TLS. */
  boolean isExposed() {
    return ownerToken.isEmpty();
  }

  private boolean isOwner(String token) {
    return ownerToken
        .filter(own -> MessageDigest.isEqual(token.getBytes(UTF_8), own.getBytes(UTF_8)))
        .isPresent();
  }

  /** The generated form would print the token. */
  @Override
  public String toString() {
    return "Access";
  }
}
