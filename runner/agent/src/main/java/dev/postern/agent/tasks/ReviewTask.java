package dev.postern.agent.tasks;

import com.google.common.collect.Streams;
import dev.postern.agent.browser.review.BrowserReview;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.plan.NpmScripts;
import dev.postern.agent.plan.Omissions;
import dev.postern.agent.plan.Plan;
import dev.postern.agent.plan.ProjectSettings;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Requirement;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.CriteriaQuery;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Starts the application and checks its requirements in the browser. */
record ReviewTask(Job job) implements Task {
  @Override
  public void run() throws JobFailure, IOException, InterruptedException {
    SourceSteps source = SourceSteps.checkOut(job);
    ProjectSettings project =
        source.settings(/* startsApp= */ _ -> true, /* callerSendsSteps= */ false);
    Plan plan = source.plan(project.settings());
    if (source.asksForOtherSandbox(plan)) {
      return;
    }
    job.journal().planned(ProjectFile.workload(plan.settings()));
    Optional<ChangeSteps> changes = ChangeSteps.of(source, project);
    Optional<CriteriaQuery> criteria = CriteriaSteps.query(source, project.settings());
    Optional<String> unbuilt = Omissions.build(project.settings(), plan, source.files());
    Optional<String> uninstalled = Omissions.requirements(project.settings(), plan, source.files());
    AppSteps app =
        AppSteps.prepare(
            source, project, NpmScripts.direct(project.settings(), plan, source.files()));
    job.failEarlyWithoutBrowser();
    PhaseLog startLog = app.beginStart(app.setUp());
    app.start(startLog);
    PhaseLog log = job.beginReview();
    BrowserReview review = app.review(project.files(), log, changes.map(ChangeSteps::observer));
    review.run(
        job.chromium(), finding -> job.outcome().addExplained(finding, job.network().refusals()));
    if (changes.isPresent()) {
      changes.get().repeatOnBase(app, startLog, log);
    }
    new SuiteSteps(app).run();
    job.failIfOutOfMemory();
    if (!project.settings().hasStart() && review.foundNoPage() && allEndedAtAGoto(plan)) {
      throw withdrawn(
          "The detected start command gave a server that answers 404 for every page that was opened, so it may not be the application, or may lack a build.",
          plan.detected());
    }
    boolean incomplete =
        review.foundSignsOfNoBuild()
            && job.outcome().findings().stream()
                .anyMatch(each -> each.getBlocking() && each.getVerdict() == Verdict.VERDICT_UNMET);
    if (incomplete && uninstalled.isPresent() && startLog.tail().contains("No module named")) {
      throw withdrawn(
          "The application lacked a Python module, and the detected setup leaves out a list that may have it.",
          "That list is " + uninstalled.get() + ". " + plan.detected());
    }
    if (incomplete && unbuilt.isPresent()) {
      throw withdrawn(
          "The application lacked a script, a style sheet or its pages, and the detected setup leaves out a build that may make them.",
          "That build is in " + unbuilt.get() + ". " + plan.detected());
    }
    changes.ifPresent(ChangeSteps::report);
    if (criteria.isPresent()) {
      var _ = new CriteriaSteps(app).run(criteria.get());
      job.failIfOutOfMemory();
    }
    // No session or fix may save the cache: after edits the workspace is no longer the commit's
    // own.
    job.outcome().offerCache(/* started= */ true);
  }

  /**
   * Detection may have started another server, or left out a build. That is not the branch's fault.
   */
  private JobFailure withdrawn(String doubt, String detected) {
    job.outcome().withdraw();
    String summary =
        doubt + " Check what postern init --print shows, and set directory, setup or start.";
    return new JobFailure(
        FailureClass.FAILURE_CLASS_START_UNKNOWN, summary + " " + detected, summary);
  }

  /** The findings begin with those of the requirements, in their order. */
  private boolean allEndedAtAGoto(Plan plan) {
    List<Requirement> requirements = plan.settings().getRequirementsList();
    return !requirements.isEmpty()
        && Streams.zip(
                requirements.stream(),
                job.outcome().findings().stream(),
                (requirement, finding) ->
                    finding.getVerdict() == Verdict.VERDICT_UNMET
                        && finding.getStep() > 0
                        && finding.getStep() <= requirement.getStepsCount()
                        && requirement.getSteps(finding.getStep() - 1).hasGoto())
            .allMatch(ended -> ended);
  }
}
