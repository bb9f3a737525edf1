package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A runner whose standard output and standard error are pipes that nobody reads. */
class UnreadOutputTest {
  /** More than a pipe holds. */
  private static final String LONG_NAME = "n".repeat(200_000);

  @Test
  void theRunnerGoesOnAndLaterPrintsEveryEntry(@TempDir Path directory) throws Exception {
    try (Deployment deployment = new Deployment(directory)) {
      // The policy enters the ledger, and the warning about its last rule enters the log.
      Files.writeString(
          directory.resolve("policy.conf"),
          "rules = [{ name = all, when = \"true\", action = deny }, { name = %s, when = \"true\", action = deny }]"
              .formatted(LONG_NAME));
      deployment.configureRunner("policy = policy.conf");
      var builder =
          new ProcessBuilder(
                  Postern.BUILT.toString(),
                  "runner",
                  "serve",
                  "--config",
                  deployment.runnerConfig().toString(),
                  "--data",
                  deployment.runnerData().toString())
              .directory(directory.toFile());
      builder.environment().put("POSTERN_ENROL_TOKEN", deployment.token("enrol"));
      Process unread = builder.start();
      try {
        Shell.Running review = deployment.begin("review", "file:///listed/by/no/profile", "--json");
        Shell.eventually().until(() -> !review.process().isAlive());
        assertThat(Postern.failure(review.await().json())).isEqualTo("provision not-admitted");

        // Through its handle, since Process.destroy would also close the pipes.
        unread.toHandle().destroy();
        Shell.eventually().until(() -> !unread.isAlive());
      } finally {
        unread.destroyForcibly();
      }

      deployment.startRunner("");
      List<Long> printed =
          deployment
              .runner()
              .stop()
              .out()
              .lines()
              .filter(line -> !line.contains("\"checkpoint\""))
              .map(line -> Shell.JSON.readTree(line).path("sequence").asLong())
              .toList();
      assertThat(printed)
          .hasSizeGreaterThan(1)
          .isEqualTo(LongStream.rangeClosed(1, printed.size()).boxed().toList());
    }
  }
}
