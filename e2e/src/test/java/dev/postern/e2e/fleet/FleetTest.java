package dev.postern.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Balancer;
import dev.postern.e2e.support.Daemon;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Faults of networks and processes, against two gateways and real controllers with fake sandboxes.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("fleet")
class FleetTest {
  private static final String URL = "https://git.example/a";

  private Fleet fleet;

  @BeforeAll
  void start(@TempDir Path directory) throws Exception {
    fleet = new Fleet(directory, "127.0.0.1", "1s", "15s", "256m");
  }

  @AfterAll
  void stop() throws IOException {
    fleet.close();
  }

  private Daemon connected(String gateway, String pool) throws Exception {
    Daemon runner = fleet.addRunner(gateway, pool);
    Shell.eventually().until(() -> runner.log().contains("Connected to the gateway"));
    return runner;
  }

  /** A balancer of this test's own, in front of the fleet's. */
  private Balancer inFront() throws IOException {
    return new Balancer(
        "127.0.0.1", List.of(Integer.valueOf(fleet.balancer.address().replaceFirst(".*:", ""))));
  }

  @Test
  @Order(1)
  void aShortRunOfChaosLosesNothing() throws Exception {
    for (int index = 0; index < 3; index++) {
      fleet.addRunner(fleet.balancer.address(), "default");
    }
    fleet.awaitRunners();
    List<String> ids = new FaultInjector(fleet, 1).run(150, Duration.ofSeconds(1), List::of);

    assertThat(new Audit(fleet).check(ids, "", () -> 0).values()).containsOnly(0);
  }

  @Test
  @Tag("long")
  void aBalancerFindsNothingIdleAndACutOfferRunsOnce() throws Exception {
    try (Balancer balancer = inFront();
        Daemon runner = connected(balancer.address(), "idle")) {
      balancer.resetWhenIdleFor(Duration.ofSeconds(3));
      var _ = fleet.finished(fleet.submit("idle", URL, "1-0", ""));
      Thread.sleep(Duration.ofSeconds(5));
      assertThat(balancer.resets).hasValue(0);
      assertThat(runner.log()).containsOnlyOnce("Connected to the gateway");

      balancer.cutAtNextLargeAnswer(500);
      JsonNode job = fleet.finished(fleet.submit("idle", URL + "a".repeat(1000), "1-0", ""));

      assertThat(balancer.resets).hasValue(1);
      assertThat(job.get("attempt").asInt()).isEqualTo(1);
      assertThat(runner.log())
          .containsOnlyOnce(job.get("id").asString() + " attempt 1 is admitted");
    }
  }

  @Test
  @Tag("long")
  void theJobsOfARunnerThatGoesSilentEndOnceAtAnother() throws Exception {
    try (Balancer balancer = inFront();
        Daemon silent = connected(balancer.address(), "pair");
        Daemon _ = connected(fleet.balancer.address(), "pair")) {
      List<String> ids = new ArrayList<>();
      while (ids.size() < 10) {
        ids.add(fleet.submit("pair", URL, "1-2000", ""));
      }
      Shell.eventually().until(() -> silent.log().contains("is admitted"));
      balancer.stall(Duration.ofHours(1));

      List<JsonNode> jobs = ids.stream().map(fleet::finished).toList();
      balancer.stall(Duration.ZERO);
      Shell.eventually().until(() -> silent.log().split("Connected to the gateway", -1).length > 2);

      assertThat(jobs)
          .allMatch(job -> job.get("outcome").asString().equals("passed"))
          .anyMatch(job -> job.get("attempt").asInt() == 2);
      assertThat(ids.stream().map(fleet::finished))
          .as("late results change nothing")
          .containsExactlyElementsOf(jobs);
      assertThat(ids).allMatch(id -> fleet.announced.get(id).size() == 1);
    }
  }

  @Test
  @Tag("long")
  void anUploadResumesAfterItsGatewaySaysGoAway() throws Exception {
    fleet.gateways.getLast().kill();
    try (Balancer balancer = inFront();
        Daemon _ = connected(balancer.address(), "upload")) {
      balancer.throttle(Duration.ofMillis(3));
      String id = fleet.submit("upload", URL, "1000000-0", "");
      Shell.eventually().until(() -> balancer.sent.get() > 7_000_000);
      fleet.gateways.getFirst().stop();
      fleet.gateways.getFirst().revive();

      JsonNode artifact = fleet.finished(id).at("/artifacts/0");

      assertThat(
              HexFormat.of()
                  .formatHex(
                      MessageDigest.getInstance("SHA-256").digest(fleet.download(id, "setup.log"))))
          .isEqualTo(artifact.get("sha256").asString());
      assertThat(balancer.sent.get())
          .as("what had arrived was not sent again")
          .isBetween(artifact.get("size").asLong(), artifact.get("size").asLong() + 4_000_000);
    } finally {
      fleet.gateways.getLast().revive();
    }
  }
}
