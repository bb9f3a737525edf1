package dev.postern.controller.plan;

import dev.postern.proto.JobSpec;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Workload;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import java.util.Optional;

/** Starts the application and checks its requirements. */
final class ReviewStage implements Stage {
  private final Workload known;

  ReviewStage(JobSpec spec) {
    known = ProjectFile.workload(spec.getSettings());
  }

  @Override
  public Optional<Assignment> assign(Assignment before, StageContext context) throws JobFailure {
    // The repository's own requirements are known, and charged, only after the checkout.
    context.quotas().check(context.profile(), context.id(), known);
    return Optional.of(before);
  }
}
