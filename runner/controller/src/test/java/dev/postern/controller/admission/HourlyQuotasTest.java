package dev.postern.controller.admission;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.proto.agent.Workload;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.config.Section;
import dev.postern.support.database.Database;
import dev.postern.support.job.JobFailure;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HourlyQuotasTest {
  @TempDir Path directory;
  private Instant now = Instant.parse("2026-01-01T00:00:00Z");

  private void charge(String profile, String job, int steps, int verdicts) throws JobFailure {
    // Opened anew each time, as after a restart.
    try (Database database = new RunnerFiles(directory).openDatabase()) {
      new HourlyQuotas(database, () -> now)
          .charge(
              Profile.from(
                  profile,
                  Section.parse(
                      "test",
                      "repositories = [\"*\"], limits { stepsPerJob = 10, verdictsPerJob = 5, stepsPerHour = 15, verdictsPerHour = 9 }",
                      directory),
                  directory,
                  List.of()),
              AttemptId.newBuilder().setJobId(job).setNumber(1).build(),
              Workload.newBuilder().setSteps(steps).setVerdicts(verdicts).build());
    }
  }

  @Test
  void eachLimitHoldsForItsProfileAndItsHour() throws JobFailure {
    assertThatThrownBy(() -> charge("p", "a", 11, 1))
        .hasMessage("The job needs 11 steps, and the profile's limits.stepsPerJob is 10.");
    assertThatThrownBy(() -> charge("p", "a", 1, 6)).hasMessageContaining("verdictsPerJob");
    charge("p", "a", 10, 5);
    charge("p", "a", 10, 5);
    charge("other", "b", 10, 5);
    assertThatThrownBy(() -> charge("p", "c", 6, 1))
        .hasMessageContaining("stepsPerHour is 15, of which 10 are used");
    assertThatThrownBy(() -> charge("p", "c", 1, 5)).hasMessageContaining("verdictsPerHour");
    now = now.plus(Duration.ofHours(1));
    charge("p", "c", 10, 5);
  }
}
