package dev.postern.agent.tasks;

import com.google.protobuf.ByteString;
import dev.postern.agent.actions.WorkspaceActions;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.FixBranch;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.plan.Plan;
import dev.postern.agent.plan.ProjectSettings;
import dev.postern.document.Labels;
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
import dev.postern.proto.agent.Workload;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.SettingsRules;
import java.io.IOException;
import java.util.Optional;

/** The first half of a fix: applies the job's patch or takes the model's edits, and validates. */
record ValidateFixTask(Job job, Repair repair) implements Task {
  private static final String PASSED = "The validate command exited with code 0.";

  /** {@code givenUp} is the model's reason, if it left its edits unfinished. */
  private record Change(ByteString patch, Optional<String> givenUp) {}

  @Override
  public void run() throws JobFailure, IOException, InterruptedException {
    Checkout checkout = job.beginCheckout(Phase.PHASE_CHECKOUT);
    FixBranch branch = checkout.branchToFix(repair);
    if (PushFixTask.reportEarlierPush(branch, job.journal())) {
      job.outcome().add(finding(0).build());
      return;
    }
    SourceSteps source =
        SourceSteps.of(job, checkout, checkout.into(job.sourceDirectory(), branch));
    Optional<ByteString> applied =
        repair.getPatch().isEmpty()
            ? Optional.empty()
            : Optional.of(branch.apply(source.repository(), job.sourceDirectory()));
    ProjectSettings project =
        source.settings(/* startsApp= */ false, /* callerSendsSteps= */ false);
    Plan plan = plan(project.settings(), source);
    if (source.asksForOtherSandbox(plan)) {
      return;
    }
    job.journal().planned(Workload.newBuilder().setVerdicts(1).build());
    AppSteps app = AppSteps.prepare(source, project, plan);
    app.setUp();
    app.awaitImages();
    validate(
        app, applied.isPresent() ? new Change(applied.get(), Optional.empty()) : takeEdits(app));
  }

  /** A fix starts nothing, so a project that has nothing to start can have one too. */
  private static Plan plan(Settings given, SourceSteps source) throws JobFailure, IOException {
    if (given.getValidate().isBlank()) {
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_INVALID_CONFIG,
          "A fix is pushed only if a validate command passes, and there is none. Put one in postern.yaml, such as validate: npm test.");
    }
    // The cache knows the commit's lock files, and the patch may have changed them.
    Settings.Builder settings = given.toBuilder().clearCache();
    try {
      return source.plan(settings.build());
    } catch (JobFailure e) {
      if (e.failureClass() != FailureClass.FAILURE_CLASS_START_UNKNOWN) {
        throw e;
      }
      return source.plan(settings.setStart(":").build());
    }
  }

  private static Finding.Builder finding(int code) {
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

  private Change takeEdits(AppSteps app) throws JobFailure, IOException, InterruptedException {
    WorkspaceActions workspace = app.workspaceActions();
    PhaseLog log = job.journal().begin(Phase.PHASE_EDIT);
    Desk.Builder request = Desk.newBuilder().setInstruction(repair.getInstruction());
    Claim claim = job.actions().serve(request, action -> take(action, workspace, log));
    Optional<String> givenUp =
        claim.getVerdict() == Verdict.VERDICT_MET
            ? Optional.empty()
            : Optional.of(claim.getReason());
    ActResponse diff = workspace.diff();
    if (diff.getVerdict() != Verdict.VERDICT_MET) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_INVALID_PATCH, diff.getContent().toStringUtf8());
    }
    if (diff.getContent().isEmpty()) {
      throw unfinished(givenUp.orElse("The model changed nothing."));
    }
    return new Change(diff.getContent(), givenUp);
  }

  /** The patch is the finding's evidence. */
  private void validate(AppSteps app, Change change)
      throws JobFailure, IOException, InterruptedException {
    int code = app.application().validate(job.journal().begin(Phase.PHASE_VALIDATE));
    if (code == 0 && change.givenUp().isPresent()) {
      throw unfinished(change.givenUp().get());
    }
    byte[] patch = change.patch().toByteArray();
    String name =
        job.journal().keep("fix", ArtifactKind.ARTIFACT_KIND_PATCH, patch, Optional.empty());
    job.outcome().add(finding(code).addEvidence(name).build());
  }

  private static ActResponse take(Action action, WorkspaceActions workspace, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    ActResponse answer = workspace.take(action).orElseThrow();
    String path = action.getEdit().getPath() + action.getRead().getPath();
    log.note(ActionRules.name(action) + " " + path + ": " + Labels.of(answer.getVerdict()));
    return answer;
  }

  private static JobFailure unfinished(String reason) {
    return new JobFailure(FailureClass.FAILURE_CLASS_MODEL_FAILED, reason + " Nothing was pushed.");
  }
}
