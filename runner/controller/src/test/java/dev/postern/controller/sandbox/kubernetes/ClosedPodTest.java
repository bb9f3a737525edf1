package dev.postern.controller.sandbox.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.agent.Egress;
import dev.postern.support.job.JobFailure;
import dev.postern.support.pki.Keys;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ClosedPodTest {
  private static Optional<String> injected(String container) {
    return CloudIdentities.injected(
        new KubernetesSerialization()
            .unmarshal(
                "volumes: [{name: t, projected: {sources: [serviceAccountToken: {path: token}]}}, {name: ca, projected: {sources: [configMap: {name: ca}]}}]\ncontainers: ["
                    + container
                    + "]",
                PodSpec.class));
  }

  @Test
  void thePodOptsOutOfCloudIdentitiesWhateverTheProfileSays() {
    Pod pod =
        Fixtures.of(
                "profiles.p.sandbox.annotations { \"eks.amazonaws.com/skip-containers\" = none }")
            .pod();

    assertThat(pod.getMetadata().getAnnotations())
        .containsEntry("eks.amazonaws.com/skip-containers", "agent,app,browser")
        .containsEntry("azure.workload.identity/skip-containers", "agent;app;browser");
    assertThat(CloudIdentities.injected(pod.getSpec())).isEmpty();
  }

  @Test
  void onlyCredentialsInTheSandboxsOwnContainersCount() {
    assertThat(injected("{name: browser, volumeMounts: [name: t]}")).isPresent();
    assertThat(injected("{name: app, env: [name: AWS_CONTAINER_CREDENTIALS_FULL_URI]}"))
        .isPresent();
    assertThat(
            injected(
                "{name: mesh, volumeMounts: [name: t]}, {name: app, volumeMounts: [name: ca]}"))
        .isEmpty();
  }

  private static Egress egress(String settings) throws JobFailure {
    Fixtures fixtures = Fixtures.of("profiles.p.dns.nameservers = [10.20.0.53]\n" + settings);
    return new ProxyLink(
            fixtures.config(), Keys.generate().getPrivate(), List.of("10.96.0.10", "127.0.0.53"))
        .egress(fixtures.request("a"), "");
  }

  @Test
  void aProfileKeepsToOnePackageGatewayWhateverTheOrderOfDns() {
    List<String> pods = List.of("10.0.0.1", "10.0.0.2", "fd00::3");
    assertThat(ProxyLink.gateways("shop", pods, "10.96.0.9"))
        .isEqualTo(ProxyLink.gateways("shop", pods.reversed(), "10.96.0.9"))
        .contains("[fd00::3]:3130")
        .endsWith("10.96.0.9:3130");
  }

  @Test
  void aJobWaitsForAllThatTheOperatorHasNotOpenedToBeClosed() throws JobFailure {
    assertThat(egress("").getProbe()).isEqualTo("127.0.0.1:3129");
    assertThat(egress("").getNameServersList()).containsExactly("10.96.0.10:53", "10.20.0.53:53");
    assertThat(
            egress("profiles.p.egress.services = [{ address = 10.20.0.53, ports = [53] }]")
                .getNameServersList())
        .isEmpty();
    assertThat(egress("kubernetes.networkPolicy = false").getProbe()).isEmpty();
  }

  @Test
  void aServiceCannotOpenEveryName() {
    assertThatThrownBy(() ->
            Fixtures.of(
                "profiles.p.egress.services = [{ address = 10.1.1.1, ports = [1], names = [\"*\"] }]"))
        .hasMessageContaining("\"*\", which is not a host name");
  }
}
