package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.identity.Identities;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.identity.Person;
import io.grpc.Status;
import io.javalin.http.Context;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides who is asking and whether they may. Nothing is cached, so a withdrawn right ends at once.
 */
final class Access {
  private static final Logger LOG = LoggerFactory.getLogger(Access.class);
  private static final Pattern TOKEN = Pattern.compile("\\p{Graph}{1,16000}");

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
        .orElseThrow(() ->
            Status.UNAUTHENTICATED.withDescription("the token is not valid").asRuntimeException())
        .identify(token);
  }

  /** In a cluster an approval needs a name, so the owner's token is good for all but that. */
  boolean allows(String token, Permission right) {
    return isOwner(token)
        ? identities.isEmpty() || right != Permission.DECIDE
        : identities.isPresent() && identities.get().allows(token, right);
  }

  @CanIgnoreReturnValue
  Person require(String token, Permission right) {
    Person person = identify(token);
    if (!allows(token, right)) {
      LOG.warn("{} was refused the right to {} {}", person.name(), right.verb(), right.resource());
      throw Status.PERMISSION_DENIED
          .withDescription(
              isOwner(token)
                  ? "an approval needs a person's own Kubernetes token; give the postern command one in POSTERN_CONSOLE_TOKEN"
                  : person.name()
                      + " may not "
                      + right.verb()
                      + " "
                      + right.resource()
                      + "."
                      + Permission.GROUP
                      + " in the runner's namespace")
          .asRuntimeException();
    }
    return person;
  }

  /** For a call with a bearer token. */
  @CanIgnoreReturnValue
  Person require(Context context, Permission right) {
    return require(
        requireNonNullElse(context.header("Authorization"), "").replaceFirst("(?i)^Bearer ", ""),
        right);
  }

  boolean usesKubernetes() {
    return identities.isPresent();
  }

  private boolean isOwner(String token) {
    return MessageDigest.isEqual(token.getBytes(UTF_8), ownerToken.getBytes(UTF_8));
  }
}
