package dev.postern.controller.lifecycle;

import dev.postern.proto.Failure;
import dev.postern.proto.Finding;
import dev.postern.proto.Outcome;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import java.util.List;
import java.util.stream.Stream;

/** Decides an attempt's outcome. */
public final class Conclusions {
  private Conclusions() {}

  /** The findings of earlier stages count too. */
  static Conclusion of(Finished finished, AttemptState progress) {
    List<Finding> findings =
        Stream.concat(progress.getValidatedList().stream(), finished.getFindingsList().stream())
            .toList();
    Conclusion.Builder conclusion =
        (finished.hasFailure()
                ? failed(finished.getFailure()).toBuilder()
                : Conclusion.newBuilder()
                    .setOutcome(progress.getClosed() ? Outcome.OUTCOME_CLOSED : outcome(findings)))
            .addAllFindings(findings)
            .addAllSeenSecrets(finished.getSeenSecretsList())
            .setSeenSecretsOverflowed(finished.getSeenSecretsOverflowed());
    return (finished.hasCacheUse() ? conclusion.setCache(finished.getCacheUse()) : conclusion)
        .build();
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

  /** A lost sandbox gives no outcome, so that the gateway makes another attempt. */
  public static Conclusion failed(Failure failure) {
    Outcome outcome =
        switch (failure.getFailureClass()) {
          case FAILURE_CLASS_CANCELLED -> Outcome.OUTCOME_CANCELLED;
          case FAILURE_CLASS_TIMEOUT, FAILURE_CLASS_SESSION_IDLE -> Outcome.OUTCOME_EXPIRED;
          case FAILURE_CLASS_SANDBOX_LOST -> Outcome.OUTCOME_UNSPECIFIED;
          default -> Outcome.OUTCOME_ERROR;
        };
    return Conclusion.newBuilder().setOutcome(outcome).setFailure(failure).build();
  }
}
