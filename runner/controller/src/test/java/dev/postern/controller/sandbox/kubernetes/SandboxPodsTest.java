package dev.postern.controller.sandbox.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxPodsTest {
  @Test
  void aProfileGoesOverTheRunnersSettingsKeyByKey() {
    Pod pod =
        Fixtures.of(
                """
                kubernetes.resources.app { requests.cpu = 1, limits.memory = 1Gi }
                kubernetes.sandbox { nodeSelector.pool = a, priorityClassName = low, tolerations = [{ key = k, operator = Exists }] }
                profiles.p.resources.app.limits.memory = 8Gi
                profiles.p.sandbox { nodeSelector.disk = ssd, runtimeClassName = gvisor, serviceAccountName = shop, storageClass = fast, seccompProfile = c.json
                  labels { team = shop, own = mine, "app.kubernetes.io/component" = other }, affinity.nodeAffinity {} }
                """)
            .pod();
    PodSpec spec = pod.getSpec();
    assertThat(spec.getNodeSelector())
        .containsAllEntriesOf(Map.of("pool", "a", "disk", "ssd"))
        .hasSize(3);
    assertThat(
            List.of(
                spec.getPriorityClassName(),
                spec.getRuntimeClassName(),
                spec.getServiceAccountName(),
                spec.getTolerations().getFirst().getKey()))
        .containsExactly("low", "gvisor", "shop", "k");
    assertThat(spec.getAffinity().getNodeAffinity()).isNotNull();
    assertThat(spec.getAutomountServiceAccountToken()).isFalse();
    assertThat(spec.getContainers().get(1).getResources().getRequests().get("cpu"))
        .hasToString("1");
    assertThat(spec.getContainers().get(1).getResources().getLimits().get("memory"))
        .hasToString("8Gi");
    assertThat(spec.getContainers())
        .filteredOn(each -> each.getSecurityContext().getSeccompProfile() != null)
        .extracting(Container::getName)
        .containsExactly("browser");
    assertThat(
            spec.getVolumes()
                .getFirst()
                .getEphemeral()
                .getVolumeClaimTemplate()
                .getSpec()
                .getStorageClassName())
        .isEqualTo("fast");
    assertThat(pod.getMetadata().getLabels())
        .as("no label can take a pod out of its NetworkPolicy")
        .containsEntry("team", "shop")
        .containsEntry("own", "runner")
        .containsEntry("app.kubernetes.io/component", "sandbox");
  }

  @Test
  void noContainerCanBeRoot() {
    var pod = Fixtures.of("").pod().getSpec();

    assertThat(pod.getSecurityContext().getRunAsNonRoot()).isTrue();
    assertThat(pod.getContainers())
        .allSatisfy(
            container -> assertThat(container.getSecurityContext().getRunAsNonRoot()).isNull());
    assertThatThrownBy(() -> Fixtures.of("profiles.p.sandbox.runAsUser = 0"))
        .hasMessageContaining("runAsUser");
  }

  @Test
  void aMeshIsKeptOutUnlessTheProfileAsks() {
    assertThat(Fixtures.of("").pod().getMetadata().getLabels())
        .containsEntry("sidecar.istio.io/inject", "false");
    assertThat(Fixtures.of("profiles.p.sandbox.mesh = true").pod().getMetadata().getLabels())
        .doesNotContainKey("sidecar.istio.io/inject");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          profiles.p.sandbox.tolerations = yes        | line 3: tolerations is not as a Kubernetes pod has it
          profiles.p.sandbox.nodeSelecter {}          | did you mean "nodeSelector"
          profiles.p.dns.nameservers = [dns.example]  | "dns.example", which is not an IP address
          profiles.p.egress.privateRanges = ["10/8"]  | not an address range
          profiles.p.egress.hosts = ["https://a.b"]   | no scheme or path
          profiles.p.git.sshKey.file = key            | needs knownHosts
          profiles.Shop_1.repositories = ["*"]        | part of Kubernetes names
          """)
  void aMistakeIsNamed(String line, String message) {
    assertThatThrownBy(() -> Fixtures.of(line)).hasMessageContaining(message);
  }

  @Test
  void anEmptyNameMeansNone() {
    assertThat(
            Fixtures.of("kubernetes.sandbox.runtimeClassName = \"\"")
                .pod()
                .getSpec()
                .getRuntimeClassName())
        .isNull();
  }

  @Test
  void onlyAPodWithAJobHoldsItsNodeAndEachSelectsTheImagesArchitecture() {
    Fixtures fixtures = Fixtures.of("kubernetes.sandbox.nodeSelector.pool = reviews");
    Pod busy =
        new SandboxPods(fixtures.config(), "runner", "ca", List.of())
            .podFor(fixtures.request("a").forJob("job"), Fixtures.NOW);
    String evictable = "cluster-autoscaler.kubernetes.io/safe-to-evict";

    assertThat(busy.getMetadata().getAnnotations())
        .containsEntry(evictable, "false")
        .containsEntry("karpenter.sh/do-not-disrupt", "true");
    assertThat(fixtures.pod().getMetadata().getAnnotations())
        .containsEntry(evictable, "true")
        .doesNotContainKey("karpenter.sh/do-not-disrupt");
    assertThat(busy.getSpec().getNodeSelector())
        .containsEntry("pool", "reviews")
        .extractingByKey("kubernetes.io/arch")
        .isIn("amd64", "arm64");
  }
}
