package dev.postern.controller.sandbox.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.support.pki.CertificateAuthority;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.PodListBuilder;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.api.model.WatchEventBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.EnableKubernetesMockClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Against fabric8's fake API server, since a real one cannot be made to expire a watch on cue. */
@EnableKubernetesMockClient(https = false)
class ExpiredWatchTest {
  KubernetesMockServer fakeServer;
  KubernetesClient client;

  private static Pod pod(String name, String version, String phase) {
    return new PodBuilder()
        .withNewMetadata()
        .withName(name)
        .withNamespace("test")
        .withResourceVersion(version)
        .withCreationTimestamp(Fixtures.NOW.toString())
        .endMetadata()
        .withNewSpec()
        .endSpec()
        .withNewStatus()
        .withPhase(phase)
        .withReason("Test")
        .endStatus()
        .build();
  }

  private static PodList list(String version, Pod... pods) {
    return new PodListBuilder()
        .withNewMetadata()
        .withResourceVersion(version)
        .endMetadata()
        .withItems(pods)
        .build();
  }

  @Test
  void whatChangedWhileTheWatchWasAwayIsSeenOnce() throws Exception {
    var authority = CertificateAuthority.create("test", InstantSource.system());
    String selector =
        "labelSelector=postern.dev%2Frunner%3D" + authority.fingerprint().substring(0, 16);
    String pods = "/api/v1/namespaces/test/pods?";
    UnaryOperator<String> watch =
        version ->
            pods
                + "allowWatchBookmarks=true&"
                + selector
                + "&resourceVersion="
                + version
                + "&timeoutSeconds=600&watch=true";
    fakeServer
        .expect()
        .withPath(pods + selector + "&resourceVersion=0")
        .andReturn(
            200,
            list(
                "3",
                pod("same", "1", "Pending"),
                pod("fails", "2", "Pending"),
                pod("goes", "3", "Pending")))
        .once();
    fakeServer
        .expect()
        .withPath(watch.apply("3"))
        .andUpgradeToWebSocket()
        .open()
        .waitFor(100)
        .andEmit(
            new WatchEventBuilder()
                .withType("ERROR")
                .withObject(new StatusBuilder().withCode(410).withMessage("too old").build())
                .build())
        .done()
        .once();
    fakeServer
        .expect()
        .withPath(pods + selector)
        .andReturn(
            200,
            list(
                "9",
                pod("same", "1", "Pending"),
                pod("fails", "7", "Failed"),
                pod("comes", "8", "Pending")))
        .once();
    fakeServer
        .expect()
        .withPath(watch.apply("9"))
        .andUpgradeToWebSocket()
        .open()
        .waitFor(100)
        .andEmit(new WatchEvent(pod("last", "10", "Pending"), "ADDED"))
        .done()
        .once();

    try (KubernetesDriver driver =
        KubernetesDriver.connect(
            client, Fixtures.of("").config(), authority, InstantSource.fixed(Fixtures.NOW))) {
      Awaitility.await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(() ->
              assertThat(driver.names())
                  .containsExactlyInAnyOrder("same", "fails", "comes", "last"));
      assertThat(driver.observe("fails"))
          .isEqualTo(new State.Lost("The sandbox's pod failed: Test"));
      assertThat(driver.observe("goes"))
          .isEqualTo(new State.Lost("The sandbox's pod was deleted."));
      Awaitility.await()
          .untilAsserted(() ->
              assertThat(driver.changes().count())
                  .as("three at first, three missed, and the last")
                  .isEqualTo(7));
    }
  }
}
