package dev.postern.agent.browser.review;

import dev.postern.agent.actions.ActResponses;
import dev.postern.agent.actions.ActionQueue;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.document.Labels;
import dev.postern.proto.Action;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Finding;
import dev.postern.proto.Step;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Claim;
import dev.postern.proto.agent.Desk;
import dev.postern.proto.agent.Script;
import dev.postern.proto.agent.TakenStep;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.Findings;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks a requirement or a criterion that is only a text. Its pages are left out of the built-in
 * checks, since the model may go where nothing links to.
 */
record ModelChecker(PageRuns runs, ModelAccess model, PhaseLog log) {
  /**
   * Steps that showed it met are enough while they hold. Steps that showed it unmet are enough
   * while they fail, but their holding does not show all that the text asks for. The model goes on
   * from the steps that held, since taking them again would change the application's data twice.
   */
  Finding check(Finding blank) throws JobFailure, IOException, InterruptedException {
    InteractiveRun run = runs.interactive();
    List<TakenStep> taken = new ArrayList<>();
    Optional<Script> known = model.scripts().find(blank);
    if (known.isPresent()) {
      Verdict now = replay(known.get(), run, taken);
      if (model.queue().isEmpty()
          || (now == Verdict.VERDICT_MET) == (known.get().getVerdict() == Verdict.VERDICT_MET)) {
        return replayed(blank, now, run);
      }
      log.note(
          blank.getId() + " goes back to the model, since its earlier steps no longer settle it.");
    }
    return model.queue().isPresent()
        ? ask(blank, model.queue().get(), run, taken)
        : Findings.unquoted(blank.toBuilder(), "The model has not settled it.")
            .setVerdict(Verdict.VERDICT_UNVERIFIED)
            .build();
  }

  private static Verdict replay(Script script, InteractiveRun run, List<TakenStep> taken)
      throws JobFailure, IOException {
    for (Step step : script.getStepsList()) {
      ActResponse answer = run.take(Action.newBuilder().setStep(step).build());
      if (answer.getVerdict() != Verdict.VERDICT_MET) {
        return answer.getVerdict();
      }
      taken.add(
          TakenStep.newBuilder()
              .setStep(step)
              .setAnswer(answer.toBuilder().clearPageChanges())
              .build());
    }
    return Verdict.VERDICT_MET;
  }

  private static Finding replayed(Finding blank, Verdict verdict, InteractiveRun run)
      throws JobFailure, IOException {
    Finding.Builder finding = blank.toBuilder();
    var _ = run.judge(Claim.newBuilder().setVerdict(verdict).build(), finding);
    return switch (finding.getVerdict()) {
      case VERDICT_MET ->
          Findings.unquoted(finding, "The steps by which the model settled it earlier still hold.")
              .build();
      case VERDICT_UNMET ->
          finding.setSummary("The steps that the model took earlier do not hold.").build();
      default ->
          Findings.unquoted(finding, "The steps that the model took earlier did not settle it.")
              .build();
    };
  }

  private Finding ask(Finding blank, ActionQueue queue, InteractiveRun run, List<TakenStep> taken)
      throws JobFailure, IOException, InterruptedException {
    Claim claim =
        queue.serve(
            (blank.hasSource()
                    ? Desk.newBuilder().setCriterion(blank.getText())
                    : Desk.newBuilder().setRequirement(blank.getText()))
                .addAllTaken(taken),
            action -> {
              ActResponse answer =
                  blank.hasSource() && namesAnOrigin(action.getStep())
                      ? ActResponses.of(
                          Verdict.VERDICT_UNVERIFIED,
                          ArtifactKind.ARTIFACT_KIND_STEP,
                          "A criterion's steps stay in the application. Give a path that starts with /.")
                      : run.take(action);
              String verdict = Labels.of(answer.getVerdict());
              log.note(
                  blank.getId() + ", the model's " + ActionRules.name(action) + ": " + verdict);
              return answer;
            });
    Finding.Builder finding = blank.toBuilder();
    if (claim.getUnfinished() || claim.getVerdict() != Verdict.VERDICT_UNVERIFIED) {
      // Only the model's own word that it cannot tell leaves a criterion to a person.
      finding.clearForPerson();
    }
    List<Step> steps = run.judge(claim, finding);
    model.scripts().put(finding.build(), steps);
    return finding.build();
  }

  /** What the profile opens to a job's steps, it has not opened to whoever writes an issue. */
  private static boolean namesAnOrigin(Step step) {
    return (step.hasGoto() && !step.getGoto().getPath().startsWith("/"))
        || (step.hasRequest() && !step.getRequest().getPath().startsWith("/"));
  }
}
