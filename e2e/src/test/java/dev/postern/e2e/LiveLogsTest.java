package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * A setup is followed while it runs: through the gateway if the policy allows, and otherwise at the
 * runner.
 */
@Tag("second-lane")
class LiveLogsTest {
  /** Prints numbered lines for as long as something listens on this port. */
  private static String setup(int port) {
    return """
    setup: |
      echo "the key is $API_KEY ..."; echo "$API_KEY" | fold -w 9 | while read -r part; do echo "$part"; sleep 0.7; done
      n=0; while node -e 'require("net").connect(%d, "127.0.0.1").on("connect", () => process.exit())' 2>/dev/null; do
        for i in 1 2 3 4 5 6 7 8 9 10; do n=$((n+1)); echo "line $n ..."; done; sleep 0.5
      done
      printf 'the end'
    """
        .formatted(port);
  }

  @TempDir Path directory;
  private Deployment deployment;
  private HttpServer running;

  private Shell.Running review(String policy) throws Exception {
    running =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Shell.freePort()), 0);
    running.start();
    deployment = new Deployment(directory, Map.of("API_KEY", "a-known-secret-value"));
    deployment.configureRunner(
        "policy = "
            + policy
            + "\nprofiles.all { repositories = [\"*\"], secrets.variables.API_KEY = { env = API_KEY } }");
    deployment.startRunner(deployment.token("enrol"));
    return deployment.begin(
        "review", Repo.app(directory.resolve("app"), setup(running.getAddress().getPort())).url());
  }

  @AfterEach
  void stop() throws IOException {
    running.stop(0);
    deployment.close();
  }

  private static void awaitOutput(Shell.Running command, String text) {
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(Files.readString(command.outFile())).as(command.err()).contains(text));
  }

  private Shell.Running onRunner(Object... arguments) throws IOException {
    return Postern.in(directory).start(arguments, "--data", deployment.runnerData());
  }

  @Test
  void aLogThatWouldBeReleasedIsFollowedInTheCommandAndOnItsPageAndIsAllInTheLedger()
      throws Exception {
    try (Shell.Running review = review("open");
        Browser browser = new Browser()) {
      String job = Deployment.awaitPhase(review, "setup");
      Shell.Running follower = deployment.begin("jobs", "logs", job, "setup", "--follow");
      awaitOutput(follower, "line 40 ");
      Page page = browser.newPage();
      page.navigate(deployment.url() + "/sign-in?next=/jobs/" + job);
      page.getByLabel("API token").fill(deployment.manager());
      Browser.button(page, "Sign in").click();
      Locator log = page.locator("pre.growing");
      log.evaluate(
          "log => { log.scrollTop = 60; getSelection().setBaseAndExtent(log.firstChild, 0, log.firstChild, 12); }");
      String selected = (String) page.evaluate("getSelection().toString()");
      int length = log.innerText().length();
      page.waitForFunction(
          "length => document.querySelector('pre.growing').innerText.length > length", length);
      assertThat(page.evaluate("getSelection().toString()"))
          .isEqualTo(selected)
          .asString()
          .hasSize(12);
      assertThat(log.evaluate("log => log.scrollTop")).isEqualTo(60);
      Browser.inspect(page, "job-live-log");

      running.stop(0);
      Shell.Result followed = follower.await();
      assertThat(review.await().exitCode()).isZero();

      assertThat(followed.exitCode()).isZero();
      assertThat(followed.out())
          .isEqualTo(deployment.call("jobs", "logs", job, "setup").out())
          .contains("the key is *** ...\n***\n", "the end")
          .doesNotContain("a-known", "ecret-val");
      byte[] whole = followed.out().getBytes(UTF_8);
      int covered = 0;
      for (JsonNode entry :
          onRunner("audit", "export").await().out().lines().map(Shell.JSON::readTree).toList()) {
        if (entry.path("kind").asString("").equals("live-log")
            && entry.get("event").asString().equals("released")) {
          byte[] part = Arrays.copyOfRange(whole, covered, covered + entry.get("size").asInt());
          assertThat(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(part)))
              .isEqualTo(entry.get("sha256").asString());
          covered += part.length;
        }
      }
      assertThat(covered).isGreaterThan(length);
      assertThat(
              deployment.call("audit", "reconcile", "--data", deployment.runnerData()).exitCode())
          .isZero();
    }
  }

  @Test
  void aLogThatWouldBeHeldIsFollowedOnlyAtTheRunnerAndTheGatewaySaysSo() throws Exception {
    try (Shell.Running review = review("standard")) {
      String job = Deployment.awaitPhase(review, "setup");
      Shell.Running outside = deployment.begin("jobs", "logs", job, "setup", "--follow");
      Shell.Running inside = onRunner("jobs", "logs", job, "setup", "--follow");
      awaitOutput(inside, "line 40 ");
      assertThat(deployment.get("/v1/jobs/" + job).get("liveLogs")).isEmpty();
      running.stop(0);

      assertThat(inside.await().out())
          .isEqualTo(onRunner("jobs", "logs", job, "setup").await().out())
          .contains("the key is *** ...\n***\n", "the end");
      Shell.Result refused = outside.await();
      assertThat(refused.out()).isEmpty();
      assertThat(refused.err()).contains("logs are held", "--namespace");
      assertThat(onRunner("audit", "export").await().out())
          .contains("admitted")
          .doesNotContain("live-log");
    }
  }
}
