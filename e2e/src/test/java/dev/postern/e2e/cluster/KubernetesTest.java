package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A job's life in a pod. */
class KubernetesTest extends OnCluster {
  @Test
  @Tag("long")
  void aViteAppIsInstalledFromAPrivateRegistryAndChecked(@TempDir Path out) throws Exception {
    Repo app =
        GeneratedApps.vite(fixture.directory.resolve("git/shop/vite"))
            .write("postern.yaml", GeneratedApps.VITE_REQUIREMENT)
            .commit();

    JsonNode result = passed(fixture.begin("shop/vite/app", "--out", out));

    assertThat(Postern.verdicts(result)).containsEntry("counter", "met");
    assertThat(result.get("commit").asString()).isEqualTo(app.git("rev-parse", "HEAD"));
    assertThat(result.get("isolation").asString()).isEqualTo("pod");
    assertThat(ImageIO.read(out.resolve("artifacts/after-click.png").toFile()).getWidth())
        .isEqualTo(1280);
    assertThat(fixture.network.registry.served())
        .anyMatch(path -> path.matches("/vite/-/vite-.*\\.tgz"));
  }

  @Test
  void theAppSeesNeitherTheTokensNorTheAgentsFiles() throws Exception {
    Shell.Running review = fixture.review("shop/boundary", "setup: " + WAIT);
    String pod = podOf(review);
    String token = fixture.network.gitToken;
    sh(
        pod,
        "agent",
        "echo planted-in-agent | tee /postern/agent/canary /tmp/canary /dev/shm/canary");
    // The words are spelt in halves, or the search would find its own command line.
    String search =
        """
        files=$(find /postern /tmp /dev/shm /etc /home /run /proc/[0-9]*/environ /proc/[0-9]*/cmdline -type f 2>/dev/null)
        grep -lsF -e "$1$2" -e "$3$4" -e "$5$6" -e "$7$8" $files; ls /postern; cat /proc/[0-9]*/comm | sort -u\
        """;
    List<String> words =
        List.of(
            token.substring(0, 9),
            token.substring(9),
            "planted-",
            "in-agent",
            "BEGIN PRIVATE",
            " KEY",
            fixture.network.registry.token().substring(0, 60),
            fixture.network.registry.token().substring(60));

    assertThat(sh(pod, "agent", search, words).lines())
        .contains("/postern/agent/canary", "agent", "java");
    assertThat(sh(pod, "app", search, words).lines())
        .contains("app", "workspace")
        .doesNotContain("agent", "browser", "java")
        .noneMatch(line -> line.startsWith("/"));
    assertThat(sh(pod, "browser", search, words).lines())
        .contains("browser")
        .doesNotContain("agent", "workspace", "java")
        .noneMatch(line -> line.startsWith("/"));
    assertThat(sh(pod, "app", "touch /postern/app/forged 2>&1 || true")).contains("Read-only");
    assertThat(installation.kubectl("get", "pods,configmaps", "--all-namespaces", "--output=yaml"))
        .doesNotContain(token, fixture.network.registry.token(), fixture.network.apiKey);
    release(pod);
    passed(review);
  }

  @Test
  void anUpgradeKeepsTheRunningJobItsMaskingAndTheRunnersIdentity(@TempDir Path out)
      throws Exception {
    Shell.Running review =
        fixture.review("shop/upgrade", "setup: echo ran; echo key=$API_KEY; " + WAIT, "--out", out);
    String pod = podOf(review);

    installation.installRunner(fixture.values + "capacity: 9\n");

    release(pod);
    assertThat(passed(review).get("attempt").asInt()).isEqualTo(1);
    assertThat(Files.readAllLines(out.resolve("artifacts/setup.log")))
        .containsOnlyOnce("ran")
        .anyMatch(line -> line.equals("key=***"));
    List<String> connections =
        installation
            .run("kubectl", "--namespace", installation.gatewayNamespace, "logs", "deploy/gateway")
            .lines()
            .map(line -> Shell.JSON.readTree(line).get("message").asString())
            .filter(line -> line.contains("/default connected, "))
            .toList();
    assertThat(connections.getLast()).contains("room for 9");
    assertThat(
            connections.stream().map(line -> line.replaceFirst("Runner (\\w+).*", "$1")).distinct())
        .hasSize(1);
  }

  @Test
  void aDeletedPodMeansANewAttemptAndCancellingRemovesIt() throws Exception {
    Shell.Running review = fixture.review("shop/deleted", "setup: sleep 600");
    installation.inSandboxes("delete", "pod", podOf(review));
    Shell.eventually()
        .untilAsserted(() -> assertThat(review.err()).containsSubsequence("attempt 2", "  setup"));

    installation.begin("jobs", "cancel", Deployment.awaitPhase(review, "setup")).await();

    assertThat(failure(review)).startsWith("setup cancelled");
  }

  @Test
  @Tag("long")
  void aJobWhoseLifetimePassesWhileTheControllerIsDownLeavesNothing() throws Exception {
    Shell.Running review = fixture.review("shop/outlived", "setup: sleep 600", "--timeout=25s");
    var _ = podOf(review);
    installation.kubectl("scale", "deploy/runner", "--replicas=0");
    Thread.sleep(Duration.ofSeconds(25));
    installation.kubectl("scale", "deploy/runner", "--replicas=1");

    assertThat(failure(review)).startsWith("setup timeout");
  }

  @Test
  @Tag("long")
  void aRunnerIsDrainedUninstalledTestedAndDecommissioned() throws Exception {
    installation.secret("spare", Map.of("token", installation.token("enrol", "--pool=spare")));
    String[] release = {"--release", "spare-runner"};
    installation.installRunner(
        "spare-runner", fixture.values, "--set=enrolment.existingSecret=spare");
    Shell.Running first = fixture.review("shop/spare", "setup: " + WAIT, "--pool=spare");
    String pod = podOf(first);

    assertThat(installation.onRunner("", "runner", "drain", "--timeout=1s", release).err())
        .contains("jobs still running: 1");
    release(pod);
    passed(first);
    Shell.Running second = fixture.begin("shop/spare", "--pool=spare");
    Shell.eventually()
        .untilAsserted(() -> assertThat(second.err()).contains("Queued for a free runner"));
    installation.onRunner("", "runner", "resume", release);
    var _ = podOf(second);
    installation.run(
        "helm", "uninstall", "spare-runner", "--namespace", installation.runnerNamespace, "--wait");
    Shell.eventually().untilAsserted(() -> assertThat(installation.sandboxes()).isEmpty());

    installation.begin("jobs", "cancel", Deployment.awaitPhase(second, "setup")).await();
    String onePlainProfile = fixture.values.replaceFirst("(?s)\n  shop:.*", "\n");
    installation.installRunner(
        "spare-runner",
        onePlainProfile.replace("shop/checked", "shop/spare"),
        "--set=enrolment.existingSecret=spare");
    assertThat(
            installation.run(
                "helm",
                "test",
                "spare-runner",
                "--namespace",
                installation.runnerNamespace,
                "--logs"))
        .contains("shop/spare can be read", "No check failed");
    assertThat(installation.onRunner("", "runner", "decommission", release).out())
        .contains("is decommissioned");
    installation.run(
        "helm", "uninstall", "spare-runner", "--namespace", installation.runnerNamespace, "--wait");
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(installation.kubectl("get", "pods")).doesNotContain("spare-runner-doctor"));
  }
}
