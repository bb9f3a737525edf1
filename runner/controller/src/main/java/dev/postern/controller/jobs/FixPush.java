package dev.postern.controller.jobs;

import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.release.Cleared;
import dev.postern.controller.release.Outbound;
import dev.postern.proto.Decision;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Fix;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.console.Item;
import dev.postern.proto.state.AttemptState;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.sandbox.AssignedSecrets;
import java.io.IOException;
import java.util.Optional;

/** Takes a validated fix from its first sandbox to its second. */
record FixPush(AttemptDependencies services) {
  static final String SANDBOX = "-p";

  /** Adds the change to the assignment of the sandbox that validates it. */
  Assignment first(Assignment assignment, Fix fix, Profile profile, String job)
      throws JobFailure, InterruptedException {
    if (fix.hasInstruction() && services.model().isEmpty()) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_NOT_ADMITTED,
          "The fix is an instruction, and this runner has no model to follow it.");
    }
    Assignment whole =
        assignment.toBuilder()
            .setRepair(
                profile.fixes().repair(fix, job, RepositoryUrl.parse(assignment.getGit().getUrl())))
            .build();
    return fix.hasSession()
        ? services.sessions().withEdits(fix.getSession(), whole, profile)
        : whole;
  }

  /** True between the two sandboxes. */
  static boolean isDue(AttemptState state) {
    return !state.getPatchItem().isEmpty() && !state.getAssignment().getRepair().getPush();
  }

  /** Empty while a person has still to decide. */
  Optional<Cleared<Outbound.ToGit>> patch(AttemptState state) throws JobFailure, IOException {
    Item item = services.gate().artifacts().find(state.getPatchItem()).orElseThrow();
    return switch (item.getDecision()) {
      case DECISION_RELEASED ->
          Optional.of(
              services
                  .gate()
                  .forGit(item)
                  .orElseThrow(
                      () -> refusal("The stored patch is not the one that was released.")));
      case DECISION_HELD -> Optional.empty();
      // Not the reason, which is an approver's own words.
      case DECISION_REJECTED, DECISION_EXPIRED ->
          throw refusal(
              "The patch was held for approval, and "
                  + (item.getDecision() == Decision.DECISION_REJECTED
                      ? "was rejected."
                      : "nobody decided in time."));
      case DECISION_DENIED, DECISION_UNSPECIFIED, UNRECOGNIZED ->
          throw refusal(
              item.getSha256().isEmpty()
                  ? "The patch adds a secret."
                  : "The runner's policy does not release the patch to the destination git.");
    };
  }

  private static JobFailure refusal(String reason) {
    return new JobFailure(FailureClass.FAILURE_CLASS_FIX_REFUSED, reason + " Nothing was pushed.");
  }

  /**
   * Only now is the right to write read. Nothing else that is secret goes with it, but what reaches
   * the git server.
   */
  Assignment assignment(AttemptState state, Cleared<Outbound.ToGit> patch, Profile profile)
      throws JobFailure {
    Assignment first = state.getAssignment();

    return AssignedSecrets.withheld(first).toBuilder()
        .addAllClientCertificates(first.getClientCertificatesList())
        .clearSettings()
        .setCache(false)
        .setGit(first.getGit().toBuilder().setCommit(state.getCommit()))
        .setGitCredentials(Assignments.toWrite(profile, services.host().environment()))
        .setRepair(
            first.getRepair().toBuilder()
                .setPush(true)
                .clearInstruction()
                .setPatch(patch.content().patch()))
        .build();
  }
}
