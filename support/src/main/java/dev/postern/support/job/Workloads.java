package dev.postern.support.job;

import dev.postern.proto.Auth;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Workload;

/** What settings ask a runner to do, in the units of a profile's limits. */
public final class Workloads {
  private Workloads() {}

  public static Workload of(Settings settings) {
    return Workload.newBuilder()
        .setSteps(
            settings.getRequirementsList().stream().mapToInt(Requirement::getStepsCount).sum()
                + ProjectFile.logins(settings).mapToInt(Auth::getVerifyCount).sum())
        .setVerdicts(settings.getRequirementsCount() + Builtin.values().length)
        .build();
  }
}
