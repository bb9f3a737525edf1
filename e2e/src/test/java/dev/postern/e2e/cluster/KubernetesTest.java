package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Generated;
import dev.postern.e2e.support.GitServer;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import dev.postern.e2e.support.Verdaccio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The whole product on a real cluster, installed with Helm. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(World.Shared.class)
class KubernetesTest {
  private World world;
  private Path directory;
  private GitServer git;
  private Verdaccio registry;
  private Installed installed;
  private String values;

  @BeforeAll
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void install(World shared) throws Exception {
    world = shared;
    world.start();
    directory = world.directory;
    git = world.git;
    registry = world.registry;
    installed = world.installed;
    values =
        """
        policy: { preset: open }
        sandbox:
          runtimes: { broken: "Not A Name", other: "registry.example/postern/runtime-node-22:%s" }
        profiles:
          shop:
            repositories: ["%s/*"]
            runtimes: [node-22, broken, other]
            git: { token: { secret: git, key: token } }
            registries: { npm: { url: "%s", token: { secret: npm, key: token } } }
        """
            .formatted(
                Shell.run(directory, Postern.BUILT, "--version").replace("postern ", ""),
                git.url(),
                registry.url());
    installed.installRunner(values);
  }

  @AfterEach
  void noPodIsLeft() throws IOException {
    installed.endCallers();
    Shell.eventually().untilAsserted(() -> assertThat(installed.sandboxes()).isEmpty());
  }

  @Test
  void aViteAppIsInstalledFromAPrivateRegistryAndChecked(@TempDir Path out) throws Exception {
    Repo app =
        Generated.vite(directory.resolve("git/vite"))
            .write("postern.yaml", Generated.VITE_REQUIREMENT)
            .commit();

    Shell.Result review =
        installed.begin("review", git.url() + "/vite/app", "--json", "--out", out).await();

    assertThat(review.exitCode()).as(review.toString()).isZero();
    assertThat(Postern.verdicts(review.json())).containsEntry("counter", "met");
    assertThat(review.json().get("commit").asString()).isEqualTo(app.git("rev-parse", "HEAD"));
    assertThat(review.json().get("isolation").asString()).isEqualTo("pod");
    assertThat(ImageIO.read(out.resolve("artifacts/after-click.png").toFile()).getWidth())
        .isEqualTo(1280);
    assertThat(registry.served()).anyMatch(path -> path.matches("/vite/-/vite-.*\\.tgz"));
  }

  @Test
  void theAppSeesNeitherTheGitTokenNorTheAgentsFiles() throws Exception {
    Shell.Running review =
        world.review(
            "boundary", "setup: git rev-parse HEAD && until [ -e /tmp/go ]; do sleep 0.1; done");
    Deployment.awaitPhase(review, "setup");
    String pod = installed.sandboxes().getFirst();
    installed.kubectl(
        "exec",
        pod,
        "--container=agent",
        "--",
        "sh",
        "-c",
        "echo planted-in-agent | tee /postern/agent/canary /tmp/canary /dev/shm/canary");
    // The words are spelt in halves, or the search would find its own command line.
    String search =
        """
        find /postern /tmp /dev/shm /etc /home /run /proc/[0-9]*/environ /proc/[0-9]*/cmdline -type f 2>/dev/null |
          xargs grep -lsF -e "$1$2" -e "$3$4"; ls /postern; cat /proc/[0-9]*/comm | sort -u\
        """;
    Function<String, Object[]> in =
        container ->
            new Object[] {
              "exec",
              pod,
              "--container=" + container,
              "--",
              "sh",
              "-c",
              search,
              "sh",
              world.gitToken.substring(0, 9),
              world.gitToken.substring(9),
              "planted-",
              "in-agent"
            };

    assertThat(installed.kubectl(in.apply("agent")).lines())
        .contains("/postern/agent/canary", "agent", "java");
    assertThat(installed.kubectl(in.apply("app")).lines())
        .contains("app", "workspace")
        .doesNotContain("agent", "browser", "java")
        .noneMatch(line -> line.startsWith("/"));
    assertThat(installed.kubectl(in.apply("browser")).lines())
        .contains("browser")
        .doesNotContain("agent", "workspace", "java")
        .noneMatch(line -> line.startsWith("/"));
    assertThat(
            installed.kubectl(
                "exec",
                pod,
                "--container=app",
                "--",
                "sh",
                "-c",
                "touch /postern/app/forged 2>&1 || true"))
        .contains("Read-only");
    assertThat(installed.kubectl("get", "pods,configmaps", "--output=yaml"))
        .doesNotContain(world.gitToken, registry.token());

    installed.kubectl("exec", pod, "--container=app", "--", "touch", "/tmp/go");
    assertThat(review.await().json().get("outcome").asString()).isEqualTo("passed");
  }

  @Test
  void aRestartedControllerAdoptsThePodAndStillMasks(@TempDir Path out) throws Exception {
    Shell.Running review =
        world.review(
            "restart",
            "setup: echo ran; cat ~/.npmrc; until [ -e /tmp/go ]; do sleep 0.1; done",
            "--out",
            out);
    Deployment.awaitPhase(review, "setup");
    List<String> before = installed.sandboxes();

    installed.restartController();

    assertThat(installed.sandboxes()).isEqualTo(before);
    installed.kubectl("exec", before.getFirst(), "--container=app", "--", "touch", "/tmp/go");
    JsonNode result = review.await().json();
    assertThat(result.get("outcome").asString()).isEqualTo("passed");
    assertThat(result.get("attempt").asInt()).isEqualTo(1);
    assertThat(Files.readAllLines(out.resolve("artifacts/setup.log")))
        .containsOnlyOnce("ran")
        .anyMatch(line -> line.endsWith("_authToken=***"));
  }

  @Test
  void aDeletedPodMeansANewAttemptAndCancellingRemovesIt() throws Exception {
    Shell.Running review = world.review("deleted", "setup: sleep 600");
    String id = Deployment.awaitPhase(review, "setup");

    installed.kubectl("delete", installed.sandboxes().getFirst());

    Shell.eventually()
        .untilAsserted(() -> assertThat(review.err()).containsSubsequence("attempt 2", "  setup"));
    installed.begin("jobs", "cancel", id).await();
    Shell.Result result = review.await();
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(Postern.failure(result.json())).isEqualTo("setup cancelled");
  }

  @Test
  void aCheckoutThatAsksForAnotherRuntimeGetsAnotherPod() throws Exception {
    JsonNode result = world.review("other", "runtime: other").await().json();

    assertThat(result.get("outcome").asString()).isEqualTo("passed");
    assertThat(result.get("phases").findValuesAsString("name"))
        .startsWith("provision", "provision", "checkout");
  }

  @Test
  void anImageThatCannotBePulledIsNamed() throws Exception {
    JsonNode result = world.review("broken", "runtime: broken").await().json();

    assertThat(Postern.failure(result)).isEqualTo("provision image-unavailable");
    assertThat(result.at("/failure/message").asString()).contains("Not A Name");
  }

  @Test
  void anUpgradeWithTheSpentTokenKeepsTheRunnersIdentity() throws Exception {
    installed.installRunner(values + "capacity: 3\n");

    List<String> connections =
        installed
            .run("kubectl", "--namespace", installed.gatewayNamespace, "logs", "deploy/gateway")
            .lines()
            .filter(line -> line.contains(" connected, "))
            .toList();
    assertThat(connections.getLast()).contains("room for 3");
    assertThat(
            connections.stream()
                .map(line -> line.replaceFirst(".*Runner (\\w+) .*", "$1"))
                .distinct())
        .hasSize(1);
  }
}
