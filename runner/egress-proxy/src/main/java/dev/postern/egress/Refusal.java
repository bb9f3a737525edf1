package dev.postern.egress;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Why the proxy did not connect, or the gateway gave no package. In a job's diagnosis the message
 * follows the host's name, or comes before a list of packages.
 */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  /** The metric's label, and the HTTP status. */
  enum Kind {
    MALFORMED(400),
    BLOCKED(403),
    MISMATCHED(403),
    UNRESOLVED(404),
    MISSING(404),
    UNAUTHORISED(407),
    BUSY(429),
    UNREACHABLE(502);

    private final int status;

    Kind(int status) {
      this.status = status;
    }

    int status() {
      return status;
    }
  }

  private final Kind kind;
  private final @Nullable HostAndPort server;

  Refusal(Kind kind, String reason) {
    this(kind, reason, null);
  }

  private Refusal(Kind kind, String reason, @Nullable HostAndPort server) {
    super(reason, null, false, false);
    this.kind = kind;
    this.server = server;
  }

  /** Says which server it is about, where a redirect may have led to another. */
  Refusal at(HostAndPort other) {
    return new Refusal(kind, reason(), other);
  }

  Kind kind() {
    return kind;
  }

  String reason() {
    return requireNonNull(getMessage());
  }

  Optional<HostAndPort> server() {
    return Optional.ofNullable(server);
  }
}
