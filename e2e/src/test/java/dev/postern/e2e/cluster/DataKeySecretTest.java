package dev.postern.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Shell;
import java.util.Base64;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The key for data at rest, under the charts' defaults. */
class DataKeySecretTest extends OnCluster {
  /** Names each file of the volume that has a private key, an owner's token or the data key. */
  private static final String SEARCH =
      "grep -rlF -e 'PRIVATE KEY' -e pso_ -e \"${POSTERN_DATA_KEY:?}\" /var/lib/postern; find /var/lib/postern -name secrets.key -size 32c";

  @Test
  void neitherAVolumeNorHelmHasAKey() throws Exception {
    String stored =
        installation.kubectl("get", "secret", "runner-data-key", "--output=jsonpath={.data.key}");

    assertThat(installation.kubectl("exec", "deploy/runner", "--", "sh", "-c", SEARCH)).isEmpty();
    assertThat(installation.inGateway("sh", "-c", SEARCH)).isEmpty();
    assertThat(
            installation.run(
                "helm", "get", "all", "runner", "--namespace", installation.runnerNamespace))
        .contains("runner-data-key")
        .doesNotContain(stored, new String(Base64.getDecoder().decode(stored), UTF_8));
    assertThat(installation.inGateway("sh", "-c", "ls /var/run/secrets 2>/dev/null || true"))
        .isEmpty();
  }

  @Test
  @Tag("long")
  void aLostKeyStopsTheRunnerUntilItIsRestored() throws Exception {
    String backup = installation.kubectl("get", "secret", "runner-data-key", "--output=yaml");
    try {
      installation.kubectl("delete", "secret", "runner-data-key");
      installation.kubectl("create", "secret", "generic", "runner-data-key");
      restart();
      Shell.eventually()
          .untilAsserted(() ->
              assertThat(installation.onRunner("", "runner", "status").err())
                  .contains("has lost its key"));
      assertThat(
              installation.kubectl("get", "secret", "runner-data-key", "--output=jsonpath={.data}"))
          .isEmpty();
    } finally {
      installation.kubectl("delete", "secret", "runner-data-key");
      installation.apply(installation.runnerNamespace, backup);
      restart();
    }
    installation.kubectl("rollout", "status", "deploy/runner", "--timeout=2m");
    assertThat(installation.onRunner("", "audit", "verify").out()).contains("intact");
  }

  /**
   * The old pod must go first: a kubelet keeps an immutable Secret for as long as any pod uses it.
   */
  private void restart() throws Exception {
    installation.kubectl("scale", "deploy/runner", "--replicas=0");
    Shell.eventually()
        .until(() ->
            installation
                .kubectl(
                    "get",
                    "pods",
                    "--selector=app.kubernetes.io/component=controller,app.kubernetes.io/instance=runner",
                    "--output=name")
                .isEmpty());
    installation.kubectl("scale", "deploy/runner", "--replicas=1");
  }
}
