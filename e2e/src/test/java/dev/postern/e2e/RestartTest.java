package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Jobs outlive connections and processes. */
class RestartTest {
  @TempDir Path directory;
  private Deployment deployment;

  @BeforeEach
  void start() throws Exception {
    deployment = new Deployment(directory.resolve("deployment"));
    deployment.configureRunner(
        "policy = open\nlocal.isolation = none\nprofiles.all.repositories = [\"file://"
            + directory
            + "/*\"]");
  }

  @AfterEach
  void stop() throws IOException {
    deployment.close();
  }

  private Shell.Running reviewThatWaits() throws Exception {
    String setup =
        "setup: echo run >> %1$s/runs; until [ -e %1$s/go ]; do sleep 0.1; done"
            .formatted(directory);
    return deployment.begin("review", Repo.app(directory.resolve("app"), setup).url(), "--json");
  }

  @Test
  @Tag("long")
  void aJobSurvivesTheGatewayBeingKilledWhileQueuedAndWhileRunning() throws Exception {
    Shell.Running review = reviewThatWaits();
    Shell.eventually().until(() -> review.err().contains("no runner of the pool"));
    deployment.gateway().kill();
    deployment.startGateway();
    deployment.startRunner(deployment.token("enrol"));
    Deployment.awaitPhase(review, "setup");

    deployment.gateway().kill();
    Files.createFile(directory.resolve("go"));
    Shell.eventually().until(() -> deployment.runner().err().contains("ended: passed"));
    // The result now exists only in the outbox, which must itself survive.
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(deployment.runnerData().resolve("sandboxes")).isEmptyDirectory());
    deployment.runner().kill();
    deployment.startGateway();
    deployment.startRunner("");

    JsonNode result = review.await().json();
    assertThat(result.get("outcome").asString()).isEqualTo("passed");
    assertThat(result.get("artifacts").findValuesAsString("name"))
        .doesNotHaveDuplicates()
        .contains("setup.log", "home.png");
    assertThat(directory.resolve("runs")).hasContent("run");
    assertThat(deployment.call("audit", "reconcile", "--data", deployment.runnerData()).out())
        .isEqualTo("Jobs compared: 1. Differences: 0.\n");
  }

  @Test
  void aKilledRunnersJobGetsANewAttempt() throws Exception {
    deployment.startRunner(deployment.token("enrol"));
    Shell.Running review = reviewThatWaits();
    Shell.eventually().until(() -> Files.exists(directory.resolve("runs")));

    deployment.runner().kill();
    Files.createFile(directory.resolve("go"));
    deployment.startRunner("");

    JsonNode result = review.await().json();
    assertThat(result.get("outcome").asString()).isEqualTo("passed");
    assertThat(result.get("attempt").asInt()).isEqualTo(2);
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(deployment.runnerData().resolve("sandboxes")).isEmptyDirectory());
  }

  @Test
  void aRunnerWithNoTokenOrAWrongOneExitsAndSaysHowToEnrol() throws Exception {
    Shell.Result none = deployment.launchRunner("").await();
    Shell.Result wrong =
        deployment
            .launchRunner(deployment.token("enrol").replaceFirst("pse_.{8}", "pse_00000000"))
            .await();

    assertThat(none.exitCode()).isEqualTo(64);
    assertThat(wrong.exitCode()).isEqualTo(2);
    assertThat(List.of(none.err(), wrong.err()))
        .allMatch(message -> message.contains("gateway token create"));
  }
}
