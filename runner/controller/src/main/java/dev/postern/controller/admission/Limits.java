package dev.postern.controller.admission;

import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Workload;
import dev.postern.support.config.Section;
import dev.postern.support.job.JobFailure;

/**
 * A profile's "limits" section. Each verdict tells whoever asked one bit, so their number is
 * capped.
 */
public record Limits(int stepsPerJob, int verdictsPerJob, int stepsPerHour, int verdictsPerHour) {
  static Limits from(Section section) {
    section.only("stepsPerJob", "verdictsPerJob", "stepsPerHour", "verdictsPerHour");
    return new Limits(
        section.number("stepsPerJob", 5000, 0, Integer.MAX_VALUE),
        section.number("verdictsPerJob", 250, 0, Integer.MAX_VALUE),
        section.number("stepsPerHour", 100_000, 0, Integer.MAX_VALUE),
        section.number("verdictsPerHour", 10_000, 0, Integer.MAX_VALUE));
  }

  /** {@code used} is the profile's, in the last hour. */
  void check(Workload job, Workload used) throws JobFailure {
    require("stepsPerJob", stepsPerJob, job.getSteps(), 0);
    require("verdictsPerJob", verdictsPerJob, job.getVerdicts(), 0);
    require("stepsPerHour", stepsPerHour, job.getSteps(), used.getSteps());
    require("verdictsPerHour", verdictsPerHour, job.getVerdicts(), used.getVerdicts());
  }

  private static void require(String key, int limit, long wanted, long used) throws JobFailure {
    if (wanted + used > limit) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_LIMIT_REACHED,
          "The job needs %s %s, and the profile's limits.%s is %s%s."
              .formatted(
                  wanted,
                  key.replaceFirst("Per.*", ""),
                  key,
                  limit,
                  used > 0 ? ", of which " + used + " are used" : ""));
    }
  }
}
