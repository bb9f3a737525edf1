package dev.postern.e2e.bench;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The reviews of docs/performance.md, through a gateway and a local runner. */
@Tag("bench")
@Timeout(value = 2, unit = TimeUnit.HOURS)
class LocalSpeedTest {
  @TempDir Path directory;

  @Test
  void aReviewBesideItsBaselines() throws Exception {
    String npm = GeneratedApps.npmRegistry().replaceFirst("/$", "");
    try (var deployment = new Deployment(directory.resolve("deployment"), Baselines.runtimes())) {
      deployment.configureRunnerWithDefaults(
          """
          policy = open
          profiles.all { repositories = ["*"], registries { npm.url = "%s", maven.url = "%s" } }
          """
              .formatted(npm, System.getProperty("postern.mavenRepository")));
      deployment.startRunner(deployment.token("enrol"));
      var speed =
          new ReviewSpeed(
              "local-speed",
              new LocalRunner(deployment),
              new JobTimer(deployment.url(), deployment.token("api")),
              directory.resolve("git"),
              path -> "file://" + path);
      speed.alsoPush("later push, by the command", git -> byCommand(deployment, git));
      speed.run(npm, directory.resolve("baselines"));
    }
  }

  private static JobTimer.Timing byCommand(Deployment deployment, Map<String, String> git)
      throws Exception {
    long began = System.nanoTime();
    Shell.Result review =
        deployment.call(
            "review",
            git.get("url"),
            List.of("ref", "commit", "base").stream()
                .map(key -> "--" + key + "=" + git.get(key))
                .toList(),
            "--json");
    return new JobTimer.Timing(Double.NaN, (System.nanoTime() - began) / 1e9, review.json());
  }

  private record LocalRunner(Deployment deployment) implements ReviewSpeed.Runner {
    @Override
    public String log() throws IOException {
      return deployment.runner().err();
    }

    @Override
    public List<String> sandboxes() throws IOException {
      return List.of(deployment.runnerData().resolve("sandboxes").toFile().list());
    }
  }
}
