package dev.postern.support.job;

import static java.util.Objects.requireNonNull;

import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Phase;

/** Ends a job with a class. Whoever catches it knows the phase. */
public final class JobFailure extends Exception {
  private static final long serialVersionUID = 1;

  private final FailureClass failureClass;

  public JobFailure(FailureClass failureClass, String message) {
    super(message);
    this.failureClass = failureClass;
  }

  public FailureClass failureClass() {
    return failureClass;
  }

  public Failure in(Phase phase) {
    return Failures.of(phase, failureClass, getMessage());
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
