package dev.postern.controller.jobs;

import dev.postern.proto.FailureClass;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.job.JobFailure;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;

/** Why an attempt should end early. Any thread may give a reason. */
final class StopRequests {
  private final InstantSource clock;
  private volatile boolean cancelled;
  private volatile boolean fenced;
  private volatile boolean frozen;

  /** Set when a session ends by itself. */
  private Optional<JobFailure> lapsed = Optional.empty();

  StopRequests(InstantSource clock) {
    this.clock = clock;
  }

  boolean isFenced() {
    return fenced;
  }

  boolean isFrozen() {
    return frozen;
  }

  boolean wasAsked() {
    return cancelled || fenced || frozen;
  }

  void lapse(JobFailure reason) {
    lapsed = Optional.of(reason);
  }

  void cancel() {
    cancelled = true;
  }

  void fence() {
    fenced = true;
  }

  void freeze() {
    frozen = true;
  }

  void throwIfStopped(AttemptRecorder progress) throws JobFailure {
    Optional<JobFailure> reason = reasonToStop(progress);
    if (reason.isPresent()) {
      throw reason.get();
    }
  }

  Optional<JobFailure> reasonToStop(AttemptRecorder progress) {
    if (frozen) {
      return Optional.of(frozenFailure());
    }
    if (cancelled || fenced) {
      return Optional.of(
          new JobFailure(FailureClass.FAILURE_CLASS_CANCELLED, "The job was cancelled."));
    }
    return timeLeft(progress).isPositive()
        ? lapsed
        : Optional.of(
            new JobFailure(
                FailureClass.FAILURE_CLASS_TIMEOUT,
                "The job's time ran out in the "
                    + Labels.of(progress.state().getPhase())
                    + " phase."));
  }

  static JobFailure frozenFailure() {
    return new JobFailure(FailureClass.FAILURE_CLASS_RUNNER_FROZEN, "The runner was frozen.");
  }

  private Duration timeLeft(AttemptRecorder progress) {
    return Duration.between(clock.instant(), Times.toInstant(progress.state().getDeadline()));
  }
}
