package dev.postern.egress;

/** Why the proxy did not connect. The message follows the host's name in a job's diagnosis. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  /** The metric's label, and the HTTP status. */
  enum Kind {
    MALFORMED(400),
    BLOCKED(403),
    UNRESOLVED(404),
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

  Refusal(Kind kind, String reason) {
    super(reason, null, false, false);
    this.kind = kind;
  }

  Kind kind() {
    return kind;
  }
}
