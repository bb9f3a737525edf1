package dev.postern.controller.plan;

import dev.postern.controller.admission.Admission;
import dev.postern.controller.admission.Profile;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Fix;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.Repair;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import java.util.Optional;

/** Applies a fix and validates it. This runs the branch's code, so it has no right to write. */
final class ValidateFixStage implements Stage {
  private final Fix fix;
  private final GitSource git;

  ValidateFixStage(JobSpec spec) {
    fix = spec.getFix();
    git = spec.getSource().getGit();
  }

  @Override
  public void checkAllowed(Profile profile) throws JobFailure {
    if (!profile.allow().fixes()) {
      throw Admission.refusal(
          "The job is a fix, and the repository's profile does not set allow.fixes.");
    }
    String branch = Sources.branch(git);
    if (profile.fixes().protects(branch)) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_FIX_REFUSED,
          "The profile's fixes.protectedBranches protects " + branch + ".");
    }
  }

  @Override
  public Optional<Assignment> assign(Assignment before, StageContext context)
      throws JobFailure, InterruptedException {
    if (fix.hasInstruction() && !before.getModel()) {
      throw Admission.refusal(
          "The fix is an instruction, and this runner has no model to follow it.");
    }
    Profile profile = context.profile();
    Repair repair =
        profile.fixes().repair(fix, context.id().getJobId(), RepositoryUrl.parse(git.getUrl()));
    Assignment assignment = before.toBuilder().setRepair(repair).build();
    return Optional.of(
        fix.hasSession()
            ? context.sessions().withEdits(fix.getSession(), assignment, profile)
            : assignment);
  }

  @Override
  public Optional<File> patchForNextStage(Finished finished) {
    return finished.getFilesList().stream()
        .filter(file -> file.getKind() == ArtifactKind.ARTIFACT_KIND_PATCH)
        .findFirst();
  }
}
