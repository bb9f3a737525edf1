package dev.postern.agent.tasks;

import com.google.protobuf.ByteString;
import dev.postern.agent.actions.ActionQueue;
import dev.postern.agent.actions.WorkspaceActions;
import dev.postern.agent.app.Application;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.plan.Plan;
import dev.postern.agent.plan.Planner;
import dev.postern.agent.plan.ProjectFiles;
import dev.postern.proto.Action;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Claim;
import dev.postern.proto.agent.Desk;
import dev.postern.proto.agent.Repair;
import dev.postern.support.document.Labels;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.SettingsRules;
import java.io.IOException;
import java.util.Optional;

/**
 * The first half of a fix, after setup: the model's edits if there are to be any, and then
 * validation.
 */
record ValidateFixTask(
    Repair repair,
    String validate,
    Journal journal,
    Application application,
    WorkspaceActions workshop) {
  private static final String PASSED = "The validate command exited with code 0.";

  /** A fix starts nothing, so a project that has nothing to start can have one too. */
  static Plan plan(Settings given, ProjectFiles files) throws JobFailure, IOException {
    if (given.getValidate().isBlank()) {
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_INVALID_CONFIG,
          "A fix is pushed only if a validate command passes, and there is none. Put one in postern.yaml, such as validate: npm test.");
    }
    // The cache knows the commit's lock files, and the patch may have changed them.
    Settings.Builder settings = given.toBuilder().clearCache();
    try {
      return Planner.plan(settings.build(), files);
    } catch (JobFailure e) {
      if (e.failureClass() != FailureClass.FAILURE_CLASS_START_UNKNOWN) {
        throw e;
      }
      return Planner.plan(settings.setStart(":").build(), files);
    }
  }

  static Finding.Builder finding(int code) {
    return Finding.newBuilder()
        .setId(SettingsRules.VALIDATION)
        .setBlocking(true)
        .setVerdict(code == 0 ? Verdict.VERDICT_MET : Verdict.VERDICT_UNMET)
        .setSummary(code == 0 ? PASSED : "The validate command failed, so nothing was pushed.")
        .setDetail(
            code == 0
                ? PASSED
                : "The validate command exited with code " + code + ", so nothing was pushed.");
  }

  /**
   * {@code applied} is the job's own patch, which is in the workspace already. The patch is the
   * finding's evidence.
   */
  Finding run(Optional<ByteString> applied, ActionQueue desks)
      throws JobFailure, IOException, InterruptedException {
    ByteString patch = applied.orElse(ByteString.EMPTY);
    Optional<Claim> givenUp = Optional.empty();
    if (applied.isEmpty()) {
      PhaseLog log = journal.begin(Phase.PHASE_EDIT);
      givenUp =
          Optional.of(
                  desks.serve(
                      Desk.newBuilder().setInstruction(repair.getInstruction()),
                      action -> take(action, log)))
              .filter(claim -> claim.getVerdict() != Verdict.VERDICT_MET);
      ActResponse diff = workshop.diff();
      patch = diff.getContent();
      if (diff.getVerdict() != Verdict.VERDICT_MET) {
        throw new JobFailure(FailureClass.FAILURE_CLASS_INVALID_PATCH, patch.toStringUtf8());
      }
      if (patch.isEmpty()) {
        throw unfinished(givenUp.map(Claim::getReason).orElse("The model changed nothing."));
      }
    }
    PhaseLog log = journal.begin(Phase.PHASE_VALIDATE);
    int code = application.validate(log);
    if (code == 0 && givenUp.isPresent()) {
      throw unfinished(givenUp.get().getReason());
    }
    return finding(code)
        .addEvidence(
            journal.keep(
                "fix", ArtifactKind.ARTIFACT_KIND_PATCH, patch.toByteArray(), Optional.empty()))
        .build();
  }

  private ActResponse take(Action action, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    ActResponse answer = workshop.take(action, validate).orElseThrow();
    log.note(
        ActionRules.name(action)
            + " "
            + action.getEdit().getPath()
            + action.getRead().getPath()
            + ": "
            + Labels.of(answer.getVerdict()));
    return answer;
  }

  private static JobFailure unfinished(String reason) {
    return new JobFailure(FailureClass.FAILURE_CLASS_MODEL_FAILED, reason + " Nothing was pushed.");
  }
}
