package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backups and lost volumes, through the commands, while both servers run. */
class BackupTest {
  private static final Map<String, String> KEY = Map.of("POSTERN_BACKUP_KEY", "b".repeat(32));

  @TempDir Path directory;
  private Deployment deployment;
  private Repo app;

  @BeforeEach
  void start() throws Exception {
    deployment = new Deployment(directory, KEY);
    deployment.configureRunner("profiles.all.repositories = [\"*\"]");
    deployment.startRunner(deployment.token("enrol"));
    app = Repo.app(directory.resolve("app"), "setup: echo installed");
  }

  @AfterEach
  void stop() throws IOException {
    deployment.close();
  }

  private Shell.Result on(Path data, Object... arguments) throws Exception {
    return new Postern(Postern.BUILT, directory, KEY).run(arguments, "--data", data);
  }

  @CanIgnoreReturnValue
  private String onRunner(Object... arguments) throws Exception {
    Shell.Result result = on(deployment.runnerData(), arguments);
    assertThat(result.exitCode()).as(result.toString()).isZero();
    return result.out();
  }

  private String review() throws Exception {
    return deployment.call("review", app.url(), "--json").json().get("id").asString();
  }

  private void awaitAll(String job, String decision) {
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(deployment.get("/v1/jobs/" + job).findValuesAsString("decision"))
                .containsOnly(decision));
  }

  private void awaitQueued(String item) {
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(onRunner("approvals", "list", "--json")).contains(item, "acme/"));
  }

  private String artifactOf(String job, int index) throws Exception {
    return deployment.get("/v1/jobs/" + job).at("/artifacts/" + index + "/id").asString();
  }

  @Test
  void eachSideComesBackFromAnOlderBackupAndSaysWhatWasLost() throws Exception {
    String early = review();
    String second = review();
    assertThat(on(deployment.gatewayData(), "gateway", "backup", "--out", "gateway.backup").err())
        .contains("2 jobs, 1 runner");
    onRunner("runner", "backup", "--out", "runner.backup");
    assertThat(on(deployment.runnerData(), "runner", "restore", "runner.backup", "--replace").err())
        .contains("stop it first");
    assertThat(
            on(deployment.gatewayData(), "gateway", "restore", "gateway.backup", "--replace").err())
        .contains("stop it first");
    onRunner("approvals", "approve", "--job", early, "--reason", "read");
    awaitAll(early, "released");

    String forgotten = review();
    assertThat(onRunner("approvals", "list", "--all", "--json")).contains(forgotten);
    deployment.gateway().kill();
    Shell.run(directory, "rm", "-r", deployment.gatewayData());
    assertThat(on(deployment.gatewayData(), "gateway", "restore", "gateway.backup").out())
        .contains("Restored 2 jobs");
    deployment.startGateway();
    awaitAll(early, "released");
    assertThat(deployment.call("jobs", "logs", early, "setup").out())
        .as("sent again")
        .contains("installed");
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(onRunner("approvals", "list", "--all", "--json"))
                .contains(second)
                .doesNotContain(forgotten));

    String asked = artifactOf(second, 0);
    assertThat(deployment.call("jobs", "request", second, asked, "--reason", "why").exitCode())
        .isZero();
    awaitQueued(asked);
    String late = review();
    Files.writeString(directory.resolve("output"), deployment.runner().stop().out());
    assertThat(
            on(
                    directory.resolve("whole"),
                    "runner",
                    "restore",
                    "runner.backup",
                    "--ledger",
                    "output")
                .out())
        .contains("from after the backup");
    assertThat(on(directory.resolve("whole"), "audit", "verify", "--checkpoint", "output").out())
        .contains("records a restore", "intact");
    assertThat(on(directory.resolve("whole"), "runner", "backup", "--out", "whole.backup").err())
        .as("what was approved after the backup is not held again")
        .contains(deployment.get("/v1/jobs/" + second).get("artifacts").size() + " held items");
    Shell.run(directory, "rm", "-r", deployment.runnerData());
    onRunner("runner", "restore", "runner.backup");
    deployment.startRunner("");
    awaitAll(late, "expired");
    awaitQueued(asked);
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(onRunner("approvals", "list", "--all", "--json"))
                .as("what the gateway has as decided")
                .doesNotContain(early));
    Shell.Result verified = on(deployment.runnerData(), "audit", "verify");
    assertThat(verified.exitCode()).isOne();
    assertThat(verified.out()).contains("records a restore", "records a loss");
    onRunner(
        "audit",
        "verify",
        "--known-loss",
        verified.out().replaceFirst("(?s).*--known-loss (\\d+).*", "$1"));
    assertThat(onRunner("runner", "status")).contains("has lost entries");

    deployment.runner().kill();
    String runner =
        deployment
            .administer("runner", "list")
            .out()
            .lines()
            .toList()
            .getLast()
            .replaceFirst(" .*", "");
    awaitAll(second, "held");
    assertThat(deployment.administer("runner", "retire", runner).out()).contains("is retired");
    awaitAll(second, "expired");
    String token =
        deployment.administer("token", "list", "--json").json().at("/tokens/0/id").asString();
    assertThat(deployment.administer("token", "revoke", token).exitCode()).isZero();
    assertThat(deployment.call("jobs", "list").err()).contains("401");
  }
}
