package dev.postern.controller.jobs;

import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import dev.postern.support.job.Failures;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides how an attempt ended. */
final class Conclusions {
  private Conclusions() {}

  static Conclusion of(Finished finished, AttemptState state) {
    List<Finding> findings =
        Stream.concat(state.getValidatedList().stream(), finished.getFindingsList().stream())
            .toList();
    return (finished.hasFailure()
            ? failed(finished.getFailure()).toBuilder()
            : Conclusion.newBuilder()
                .setOutcome(state.getClosed() ? Outcome.OUTCOME_CLOSED : outcome(findings)))
        .addAllFindings(findings)
        .addAllSeenSecrets(finished.getSeenSecretsList())
        .setSeenSecretsOverflowed(finished.getSeenSecretsOverflowed())
        .build();
  }

  /** The patch of a fix that has passed its validation. */
  static Optional<File> validatedPatch(Finished finished, Assignment assignment) {
    return finished.getFilesList().stream()
        .filter(file -> file.getKind() == ArtifactKind.ARTIFACT_KIND_PATCH)
        .findFirst()
        .filter(_ ->
            assignment.hasRepair()
                && !finished.hasFailure()
                && outcome(finished.getFindingsList()) == Outcome.OUTCOME_PASSED);
  }

  /** A pass needs something that was checked, and nothing blocking that was not met. */
  private static Outcome outcome(List<Finding> findings) {
    List<Verdict> blocking =
        findings.stream().filter(Finding::getBlocking).map(Finding::getVerdict).toList();
    if (blocking.contains(Verdict.VERDICT_UNMET)) {
      return Outcome.OUTCOME_FAILED;
    }
    return !blocking.isEmpty() && blocking.stream().allMatch(Verdict.VERDICT_MET::equals)
        ? Outcome.OUTCOME_PASSED
        : Outcome.OUTCOME_ERROR;
  }

  static Conclusion failed(Failure failure) {
    Outcome outcome =
        switch (failure.getFailureClass()) {
          case FAILURE_CLASS_CANCELLED -> Outcome.OUTCOME_CANCELLED;
          case FAILURE_CLASS_TIMEOUT, FAILURE_CLASS_SESSION_IDLE -> Outcome.OUTCOME_EXPIRED;
          case FAILURE_CLASS_SANDBOX_LOST -> Outcome.OUTCOME_UNSPECIFIED;
          default -> Outcome.OUTCOME_ERROR;
        };
    return Conclusion.newBuilder().setOutcome(outcome).setFailure(failure).build();
  }

  /** The gateway should make another attempt. */
  static Conclusion lost(Phase phase, String reason) {
    return failed(
        Failures.unquoted(Failures.of(phase, FailureClass.FAILURE_CLASS_SANDBOX_LOST, reason)));
  }
}
