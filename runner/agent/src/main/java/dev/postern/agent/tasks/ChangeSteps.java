package dev.postern.agent.tasks;

import dev.postern.agent.browser.review.Observer;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.plan.ProjectSettings;
import dev.postern.proto.agent.Base;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The steps that a review adds in order to report changes, on the job's commit and on its merge
 * base.
 */
record ChangeSteps(Job job, Observer observer, Base base) {
  /** Empty unless changes are wanted. To be called while the git server can still be reached. */
  static Optional<ChangeSteps> of(SourceSteps source, ProjectSettings project)
      throws JobFailure, IOException, InterruptedException {
    Job job = source.job();
    if (!project.settings().getChanges()) {
      return Optional.empty();
    }
    Base base = job.assignment().hasBase() ? job.assignment().getBase() : findBase(source, project);
    return Optional.of(new ChangeSteps(job, new Observer(), base));
  }

  private static Base findBase(SourceSteps source, ProjectSettings project)
      throws JobFailure, IOException, InterruptedException {
    StringBuilder files = new StringBuilder();
    for (var file : new TreeMap<>(project.files()).entrySet()) {
      files.append(Digests.of(file.getValue()));
    }
    Base.Builder base =
        Base.newBuilder()
            .setChecks(project.checks())
            .setFiles(Digests.of(files.toString()))
            .setWithheld(source.withholdsSecrets());
    try {
      source
          .checkout()
          .mergeBase(source.repository())
          .ifPresentOrElse(
              base::setCommit,
              () -> base.setProblem("The commit and the base have no history in common."));
    } catch (JobFailure e) {
      source.job().journal().note(e.getMessage());
      base.setProblem(
          "The history that leads to the merge base could not be fetched; see checkout.log.");
    }
    return base.build();
  }

  /**
   * On the merge base, sees the pages again, and then all once more after a restart. What differs
   * by then, such as a clock or a random value, is no change when the job's commit differs in it.
   */
  void repeatOnBase(AppSteps app, PhaseLog startLog, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    if (job.assignment().hasBase()) {
      app.review(app.project().files(), log, Optional.of(observer)).repeatPages(job.chromium());
      app.application().reset(List.of());
      app.start(startLog);
      app.review(app.project().files(), log, Optional.of(observer)).repeat(job.chromium());
    }
  }

  void report() {
    job.outcome().observed(observer.observation(job.outcome().findings()), base);
  }

  /** The generated form would print the requirements' steps. */
  @Override
  public String toString() {
    return "ChangeSteps";
  }
}
