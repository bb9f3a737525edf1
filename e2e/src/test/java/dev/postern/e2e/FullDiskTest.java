package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import dev.postern.e2e.support.SmallDisk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class FullDiskTest {
  @TempDir Path directory;

  @Test
  void aRunnerWithAFullDiskSaysSoAndItsJobWaitsForRoom() throws Exception {
    try (SmallDisk disk = SmallDisk.at(directory.resolve("runner-data"), "128m");
        Deployment deployment = new Deployment(directory)) {
      deployment.configureRunner("profiles.all.repositories = [\"*\"]");
      deployment.startRunner(deployment.token("enrol"));
      Repo app = Repo.app(directory.resolve("app"), "");
      disk.fill();

      Shell.Running review = deployment.begin("review", app.url(), "--json");
      Shell.eventually()
          .untilAsserted(() -> assertThat(review.err()).contains("the runner's disk is full"));
      assertThat(deployment.administer("runner", "list").out()).contains("disk full");
      disk.makeRoom();

      JsonNode job = review.await().json();
      assertThat(job.get("outcome").asString()).isEqualTo("passed");
      assertThat(job.get("attempt").asInt()).isLessThan(3);
    }
  }
}
