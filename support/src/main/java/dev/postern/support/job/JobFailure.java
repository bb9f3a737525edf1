package dev.postern.support.job;

import static java.util.Objects.requireNonNull;

import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Phase;

/** Ends a job with a failure class. The code that catches it adds the phase. */
public final class JobFailure extends Exception {
  private static final long serialVersionUID = 1;

  private final FailureClass failureClass;
  private final String summary;

  /** In a sandbox, all of such a message is taken to quote the application. */
  public JobFailure(FailureClass failureClass, String message) {
    this(failureClass, message, "");
  }

  /** {@code summary} says as much as can be said without quoting the application or its files. */
  public JobFailure(FailureClass failureClass, String message, String summary) {
    super(message);
    this.failureClass = failureClass;
    this.summary = summary;
  }

  /** For a message that quotes nothing from the application or its files. */
  public static JobFailure unquoted(FailureClass failureClass, String message) {
    return new JobFailure(failureClass, message, message);
  }

  public FailureClass failureClass() {
    return failureClass;
  }

  public String summary() {
    return summary;
  }

  public Failure in(Phase phase) {
    return Failures.of(phase, failureClass, getMessage()).toBuilder().setSummary(summary).build();
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
