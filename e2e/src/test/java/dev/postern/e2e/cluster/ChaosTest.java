package dev.postern.e2e.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.fleet.Audit;
import dev.postern.e2e.fleet.FaultInjector;
import dev.postern.e2e.fleet.Fleet;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/**
 * The long run, and a controller's death at chosen moments, with a runner of real pods in a fleet
 * of its own.
 */
@Tag("long")
class ChaosTest extends OnCluster {
  private static final String RELEASE = "chaos-runner";

  private Fleet fleet;

  private void start(String name, String lease) throws Exception {
    fleet =
        new Fleet(
            fixture.directory.resolve(name), fixture.cluster.hostAddress(), "2s", lease, "1500m");
    installation.secret(
        name, Map.of("token", fleet.token(Map.of("kind", "enrol", "pool", "pods"))));
    installation.installRunner(
        RELEASE,
        fixture.values,
        "--set=enrolment.existingSecret=" + name,
        "--set=gateway=" + fleet.balancer.address(),
        "--set=capacity=1",
        "--set=tunnel.transport=grpc");
  }

  @AfterEach
  void stop() throws Exception {
    fleet.close();
    installation.removeRunner(RELEASE);
  }

  /** With SIGKILL. Its pod is then deleted, so that the kubelet's growing pauses play no part. */
  private void killController() throws Exception {
    installation.kubectl("wait", "deploy/" + RELEASE, "--for=jsonpath={.status.replicas}=1");
    String pod =
        installation.kubectl(
            "get",
            "pods",
            "--selector=app.kubernetes.io/component=controller,app.kubernetes.io/instance="
                + RELEASE,
            "--output=jsonpath={.items[0].metadata.name}");
    installation.kubectl(
        "wait",
        "pod",
        pod,
        "--for=jsonpath={.status.containerStatuses[0].started}=true",
        "--timeout=2m");
    int killed = 0;
    for (ProcessHandle process :
        ProcessHandle.allProcesses()
            .filter(each ->
                each.info().commandLine().orElse("").contains("runner serve --config /etc/postern"))
            .toList()) {
      if (Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1)
              .contains("HOSTNAME=" + pod + "\0")
          && process.destroyForcibly()) {
        killed++;
      }
    }
    assertThat(killed).isOne();
    installation.kubectl("delete", "pod", pod, "--grace-period=1");
  }

  @Test
  void aControllerKilledAfterCreationInSetupAndBeforeTheAcknowledgementRunsTheJobOnce()
      throws Exception {
    start("moments", "2m");
    var _ = fixture.app("shop/moments", "setup: echo ran >>count; cat count; " + WAIT);
    String id = fleet.submit("pods", CustomerNetwork.GIT + "/shop/moments", "", "");
    String pod = "postern-" + id + "-1";
    Callable<String> uid =
        () ->
            installation.inSandboxes(
                "get", "pod", pod, "--ignore-not-found", "--output=jsonpath={.metadata.uid}");
    String created = Shell.eventually().until(uid, found -> !found.isEmpty());
    killController();
    Shell.eventually()
        .until(() -> fleet.get("/v1/jobs/" + id).path("phase").asString("").equals("setup"));
    killController();
    installation.kubectl("rollout", "status", "deploy/" + RELEASE);
    assertThat(uid.call()).isEqualTo(created);
    fleet.balancer.stall(Duration.ofHours(1));
    release(pod);
    Shell.eventually().until(() -> installation.sandboxes().isEmpty());
    killController();
    fleet.balancer.stall(Duration.ZERO);

    JsonNode job = fleet.finished(id);
    assertThat(job.get("outcome").asString() + " " + job.get("attempt")).isEqualTo("passed 1");
    assertThat(new String(fleet.download(id, "setup.log"), UTF_8).lines()).containsOnlyOnce("ran");
  }

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void tenThousandJobsAndTwentyPodsLoseNothing() throws Exception {
    start("chaos", "45s");
    for (int index = 0; index < 3; index++) {
      fleet.addRunner(fleet.balancer.address(), "default");
    }
    fleet.awaitRunners();
    var _ = fixture.app("shop/storm", "setup: seq -f 'line %.0f' 5000");
    long seed = Long.getLong("seed", 1);
    System.out.println("Seed: " + seed);
    FaultInjector faults = new FaultInjector(fleet, seed);
    faults.add("kill the controller of the pods", this::killController);
    faults.add(
        "keep a controller away for longer than its lease",
        () -> fleet.keepARunnerAway(Duration.ofSeconds(55)));

    List<String> ids =
        faults.run(
            10_000,
            Duration.ofSeconds(12),
            () -> {
              List<String> real = new ArrayList<>();
              while (real.size() < 20) {
                real.add(fleet.submit("pods", CustomerNetwork.GIT + "/shop/storm", "", "5000"));
              }
              Shell.eventually()
                  .atMost(Duration.ofMinutes(30))
                  .until(() -> fleet.haveFinished(real));
              return real;
            });

    installation.kubectl("rollout", "status", "deploy/" + RELEASE);
    assertThat(
            new Audit(fleet)
                .check(
                    ids,
                    installation.onRunner("", "audit", "export", "--release", RELEASE).out(),
                    () -> installation.sandboxes().size())
                .values())
        .containsOnly(0);
  }
}
