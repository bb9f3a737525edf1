package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.postern.controller.identity.Identities;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.identity.Person;
import dev.postern.support.Statuses;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides who is asking and whether they may. Nothing is cached, so a withdrawn permission ends at
 * once.
 */
final class Access {
  private static final Logger LOG = LoggerFactory.getLogger(Access.class);
  private static final Pattern TOKEN = Pattern.compile("\\p{Graph}{1,16000}");

  interface AuthorizedHandler {
    void handle(Context context, Person person) throws IOException, InterruptedException;
  }

  private final String ownerToken;
  private final Optional<Identities> identities;

  /** {@code identities} is the cluster's, and empty for a local runner. */
  Access(String ownerToken, Optional<Identities> identities) {
    this.ownerToken = ownerToken;
    this.identities = identities;
  }

  Person identify(String token) {
    if (isOwner(token)) {
      return new Person(
          identities.isPresent() ? "the data directory's owner" : System.getProperty("user.name"),
          Optional.empty());
    }
    return identities
        .filter(_ -> TOKEN.matcher(token).matches())
        .orElseThrow(() -> Statuses.unauthenticated("the token is not valid"))
        .identify(token);
  }

  /** In a cluster an approval needs a name, so the owner's token is good for all but that. */
  boolean allows(String token, Permission permission) {
    return isOwner(token)
        ? identities.isEmpty() || permission != Permission.DECIDE
        : identities.isPresent() && identities.get().allows(token, permission);
  }

  Person require(String token, Permission permission) {
    Person person = identify(token);
    if (!allows(token, permission)) {
      LOG.warn(
          "{} was refused the right to {} {}",
          person.name(),
          permission.verb(),
          permission.resource());
      String action = permission.verb() + " " + permission.resource() + "." + Permission.GROUP;
      String reason =
          isOwner(token)
              ? "an approval needs a person's own Kubernetes token; give the postern command one in POSTERN_CONSOLE_TOKEN"
              : person.name() + " may not " + action + " in the runner's namespace";
      throw Statuses.denied(reason);
    }
    return person;
  }

  /** Wraps a route of the API, whose caller has a bearer token. */
  Handler requiring(Permission permission, AuthorizedHandler handler) {
    return context -> {
      String header = requireNonNullElse(context.header("Authorization"), "");
      handler.handle(context, require(header.replaceFirst("(?i)^Bearer ", ""), permission));
    };
  }

  boolean usesKubernetes() {
    return identities.isPresent();
  }

  private boolean isOwner(String token) {
    return MessageDigest.isEqual(token.getBytes(UTF_8), ownerToken.getBytes(UTF_8));
  }
}
