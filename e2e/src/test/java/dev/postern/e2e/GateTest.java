package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What a security team does, with the postern command, on a runner that holds artifacts. */
class GateTest {
  private static final String HOLD =
      """
      findings = redacted
      rules = [{ name = pictures, when = "artifact.kind == 'screenshot'", action = hold }]
      """;

  @TempDir Path directory;
  private Deployment deployment;
  private Postern postern;
  private HttpServer webhook;
  private final List<String> notices = new CopyOnWriteArrayList<>();

  @BeforeEach
  void start() throws Exception {
    webhook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    webhook.createContext(
        "/",
        exchange -> {
          notices.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(notices.size() == 1 ? 503 : 204, -1);
          exchange.close();
        });
    webhook.start();
    postern = Postern.in(directory);
    deployment = new Deployment(directory);
    Files.writeString(directory.resolve("policy.conf"), HOLD);
    Files.writeString(
        directory.resolve("webhook"),
        "http://127.0.0.1:" + webhook.getAddress().getPort() + "/hook-secret\n");
    deployment.configureRunner(
        "policy = policy.conf\napprovals.webhook.file = webhook\nprofiles.all.repositories = [\"*\"]");
  }

  @AfterEach
  void stop() throws IOException {
    deployment.close();
    webhook.stop(0);
  }

  @CanIgnoreReturnValue
  private Shell.Result onRunner(Object... arguments) throws Exception {
    return postern.run(arguments, "--data", deployment.runnerData());
  }

  private String review() throws Exception {
    return deployment
        .call("review", Repo.app(directory.resolve("app"), "").url(), "--json")
        .json()
        .get("id")
        .asString();
  }

  private String screenshotOf(String job) throws Exception {
    return deployment
        .call("jobs", "artifacts", job)
        .out()
        .replaceFirst("(?s).* screenshot +(\\w+).*", "$1");
  }

  private void awaitRelease(String job) {
    Shell.eventually().untilAsserted(() -> assertThat(screenshotOf(job)).isEqualTo("released"));
  }

  @Test
  void anApprovalReachesTheJobAndTheLedgerShowsItAll() throws Exception {
    deployment.startRunner(deployment.token("enrol"));
    String job = review();
    JsonNode item = onRunner("approvals", "list", "--json").json().at("/items/0");
    String id = item.get("id").asString();
    Shell.eventually().until(() -> notices.size() == 2);
    assertThat(notices.getLast()).contains(job, "1 item waits").doesNotContain("home.png");

    assertThat(onRunner("approvals", "show", id, "--out", "seen.png").out())
        .contains("pictures: artifact.kind == 'screenshot'");
    assertThat(onRunner("approvals", "approve", id + "@" + "0".repeat(64), "--reason", "x").err())
        .contains("another digest");
    assertThat(screenshotOf(job)).isEqualTo("held");
    assertThat(
            onRunner(
                    "approvals",
                    "approve",
                    id + "@" + item.get("sha256").asString(),
                    "--reason",
                    "=nothing private")
                .out())
        .startsWith("Approved home.png");
    awaitRelease(job);
    deployment.call("jobs", "artifacts", job, "--out", "files");
    assertThat(directory.resolve("files/home.png"))
        .hasSameBinaryContentAs(directory.resolve("seen.png"));

    Files.writeString(directory.resolve("policy.conf"), "\nrules = oops");
    Shell.eventually().until(() -> deployment.runner().err().contains("policy.conf, line 2"));
    assertThat(deployment.runner().err())
        .contains("the last good one stays")
        .doesNotContain("hook-secret");
    assertThat(onRunner("policy", "replay", "strict").out())
        .containsPattern("screenshot home.png +hold, by the rule pictures +deny")
        .contains("2 of 8 decisions");
    assertThat(
            deployment
                .call("audit", "reconcile", "--download", "--data", deployment.runnerData())
                .out())
        .isEqualTo("Jobs compared: 1. Differences: 0.\n");
    assertThat(onRunner("audit", "export", "--format", "csv", "--since", "1h").out())
        .contains(",acme/api,", ",'=nothing private,");
    assertThat(onRunner("audit", "export", "--until", "2020-01-01").out()).isEmpty();

    assertThat(
            onRunner("audit", "verify", "--gateway-ca", deployment.gatewayData().resolve("ca.pem"))
                .out())
        .contains("Receipts that the gateway signed: 3. Unsigned: 0.");
    String ledger = onRunner("audit", "export").out();
    Path captured =
        Files.writeString(directory.resolve("siem.log"), deployment.runner().stop().out());
    assertThat(captured).content().contains(ledger.lines().toList());
    assertThat(onRunner("audit", "verify", "--checkpoint", captured).exitCode()).isZero();
    Files.writeString(
        directory.resolve("cut.jsonl"),
        ledger.replace("nothing private", "nothing").replaceFirst(".*\n$", ""));
    Shell.Result damaged =
        postern.run("audit", "verify", "--ledger", "cut.jsonl", "--checkpoint", captured);
    assertThat(damaged.out()).contains("was edited", "was truncated");
    assertThat(damaged.exitCode()).isEqualTo(1);
  }

  @Test
  void aFreezeEndsSandboxesAndHoldsBackEvenApprovedItemsAcrossARestart() throws Exception {
    deployment.startRunner(deployment.token("enrol"));
    String job = review();
    Shell.Running slow =
        deployment.begin(
            "review", Repo.app(directory.resolve("slow"), "setup: sleep 600").url(), "--json");
    Deployment.awaitPhase(slow, "setup");

    assertThat(onRunner("runner", "freeze", "--reason", "a drill").exitCode()).isZero();
    assertThat(deployment.runnerData().resolve("sandboxes")).isEmptyDirectory();
    assertThat(onRunner("approvals", "approve", "--job", job, "--reason", "fine").exitCode())
        .isZero();
    deployment.runner().kill();
    Shell.Running frozen = deployment.launchRunner("");
    Shell.eventually().until(() -> frozen.err().contains("The console is at"));
    assertThat(screenshotOf(job)).isEqualTo("held");
    assertThat(frozen.err()).contains("is frozen").doesNotContain("Connected");
    assertThat(slow.process().isAlive()).isTrue();

    assertThat(onRunner("runner", "thaw").exitCode()).isZero();
    awaitRelease(job);
    assertThat(Postern.failure(slow.await().json())).isEqualTo("setup runner-frozen");
    assertThat(onRunner("audit", "list").out())
        .containsSubsequence("frozen", "a drill", "released", "thawed", "receipt");
  }

  @Test
  @Tag("long")
  void onAFullDiskNothingLeavesAndAFreezeStillWorks() throws Exception {
    Path disk = Files.createDirectory(deployment.runnerData());
    assumeTrue(
        Shell.start(directory, Map.of(), "mount", "-t", "tmpfs", "-o", "size=64m", "full", disk)
                .await()
                .exitCode()
            == 0,
        "mounting a small disk needs root");
    try {
      deployment.startRunner(deployment.token("enrol"));
      String job = review();
      Shell.eventually().until(() -> notices.size() == 2);
      assertThat(Shell.start(disk, Map.of(), "sh", "-c", "cat /dev/zero > ballast").await().err())
          .contains("No space");

      Shell.Result refused = onRunner("approvals", "approve", "--job", job, "--reason", "fine");
      assertThat(refused.exitCode()).isEqualTo(2);
      assertThat(refused.err()).contains("disk is full");
      assertThat(onRunner("runner", "freeze").exitCode()).isZero();
      assertThat(screenshotOf(job)).isEqualTo("held");

      // The check behind /healthz runs every second, and logs when it fails.
      assertThat(deployment.runner().err()).doesNotContain("Could not use the database");

      Files.delete(disk.resolve("ballast"));
      assertThat(onRunner("runner", "thaw").exitCode()).isZero();
      assertThat(onRunner("approvals", "approve", "--job", job, "--reason", "fine").exitCode())
          .isZero();
      awaitRelease(job);
      assertThat(onRunner("audit", "verify").out()).contains("intact");
    } finally {
      Shell.run(directory, "umount", "--lazy", disk);
    }
  }
}
