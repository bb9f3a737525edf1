package dev.postern.agent.plan;

import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.Repository;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import java.io.IOException;

/** Joins the job's settings with the repository's. */
public final class ProjectSettings {
  private ProjectSettings() {}

  /**
   * Requirements come from the job, else from the base, and only without a base from the commit.
   */
  public static Settings of(
      Assignment assignment, Repository repository, Checkout checkout, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    Settings job = assignment.getSettings();
    if (assignment.getIgnoreProjectFile()) {
      return job;
    }
    Settings.Builder project =
        repository.projectFile("").orElse(Settings.getDefaultInstance()).toBuilder();
    String base = assignment.getGit().getBase();
    if (job.getRequirementsCount() == 0 && !base.isEmpty()) {
      Settings ofBase =
          checkout.base().projectFile(" of the base " + base).orElse(Settings.getDefaultInstance());
      project.clearRequirements().addAllRequirements(ofBase.getRequirementsList());
      log.note("The base " + base + " gives " + ofBase.getRequirementsCount() + " requirements.");
    }
    return ProjectFile.overlay(project.build(), job);
  }
}
