package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.ChangingShop;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Repo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * What "changes" adds to a later push, for docs/performance.md. -Dstacks=PATTERN and -Drounds=N
 * narrow it.
 */
@Tag("bench")
@Timeout(value = 1, unit = TimeUnit.HOURS)
class ChangeCostTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 7);

  @TempDir Path directory;

  @Test
  void aLaterPushBesideTheSameReviewWithoutChanges() throws Exception {
    StringBuilder table =
        new StringBuilder(
            "| Application | Without | With | Ratio | Phases with |\n" + "|---".repeat(5) + "|\n");
    try (Deployment deployment = new Deployment(directory.resolve("deployment"))) {
      deployment.configureRunner(
          "policy = open\nprofiles.all { repositories = [\"*\"], registries.npm.url = \"%s\" }"
              .formatted(GeneratedApps.npmRegistry()));
      deployment.startRunner(deployment.token("enrol"));
      for (String name : List.of("vite-react", "next", "express")) {
        if (name.matches(System.getProperty("stacks", ".*"))) {
          table.append(measure(Stack.named(name), deployment));
        }
      }
    }
    Benchmarks.report("change-cost", table);
  }

  private String measure(Stack stack, Deployment deployment) throws Exception {
    Repo app =
        Repo.at(stack.generate(directory.resolve(stack.name())))
            .write(
                "postern.yaml", Files.readString(Benchmarks.RESOURCES.resolve("requirements.yaml")))
            .commit();
    deployment.call("review", app.url());
    app.git("checkout", "--quiet", "-b", "work");
    Path page = app.path().resolve(Markup.of(stack).file());
    List<Double> without = new ArrayList<>();
    List<Double> with = new ArrayList<>();
    JsonNode last = null;
    // The first push runs the base, and is not counted.
    for (int round = 0; round <= ROUNDS; round++) {
      Files.writeString(
          page,
          Files.readString(page)
              .replaceFirst("(?s)<button.*?</button>", "<div><p>Push " + round + "</p>$0</div>"));
      app.commit();
      without.add(seconds(push(app, deployment, "--no-changes")));
      last = push(app, deployment, "--changes");
      with.add(seconds(last));
      assertThat(ChangingShop.changes(last)).anyMatch(change -> change.endsWith("look"));
    }
    double plain = Benchmarks.percentile(without.subList(1, ROUNDS + 1), 0.5);
    double compared = Benchmarks.percentile(with.subList(1, ROUNDS + 1), 0.5);
    return String.format(
        Locale.ROOT,
        "| %s | %.2f s | %.2f s | %.2f | %s |\n",
        stack.name(),
        plain,
        compared,
        compared / plain,
        Benchmarks.phases(last));
  }

  private static JsonNode push(Repo app, Deployment deployment, String option) throws Exception {
    JsonNode job =
        deployment
            .call("review", app.url(), "--ref", "work", "--base", "main", option, "--json")
            .json();
    assertThat(job.get("outcome").asString()).as(job.toString()).isEqualTo("passed");
    return job;
  }

  private static double seconds(JsonNode job) {
    return Duration.between(
                Instant.parse(job.get("createdAt").asString()),
                Instant.parse(job.get("finishedAt").asString()))
            .toMillis()
        / 1000.0;
  }
}
