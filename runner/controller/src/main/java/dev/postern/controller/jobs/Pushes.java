package dev.postern.controller.jobs;

import com.google.protobuf.ByteString;
import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.proto.Decision;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Fix;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.console.Item;
import dev.postern.proto.state.AttemptState;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.AssignedSecrets;
import java.io.IOException;
import java.io.InputStream;

/** Takes a validated fix from its first sandbox to its second. */
record Pushes(Services services) {
  static final String SANDBOX = "-p";

  /** Adds the change to the assignment of the sandbox that validates it. */
  Assignment first(Assignment assignment, Fix fix, Profile profile, String job)
      throws JobFailure, InterruptedException {
    if (fix.hasInstruction() && services.model().isEmpty()) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_NOT_ADMITTED,
          "The fix is an instruction, and this runner has no model to follow it.");
    }
    Assignment whole = assignment.toBuilder().setRepair(profile.fixes().repair(fix, job)).build();
    return fix.hasSession()
        ? services.sessions().withEdits(fix.getSession(), whole, profile)
        : whole;
  }

  /** True between the two sandboxes. */
  static boolean isDue(AttemptState state) {
    return !state.getPatchItem().isEmpty() && !state.getAssignment().getRepair().getPush();
  }

  /** False while a person has still to decide. */
  boolean isReleased(AttemptState state) throws JobFailure {
    Item item = services.gate().items().find(state.getPatchItem()).orElseThrow();
    return switch (item.getDecision()) {
      case DECISION_RELEASED -> true;
      case DECISION_HELD -> false;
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
  Assignment assignment(AttemptState state, Profile profile) throws JobFailure, IOException {
    Assignment first = state.getAssignment();
    try (InputStream patch = services.gate().items().open(state.getPatchItem())) {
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
                  .setPatch(ByteString.readFrom(patch)))
          .build();
    }
  }
}
