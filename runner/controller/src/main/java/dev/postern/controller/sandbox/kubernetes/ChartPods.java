package dev.postern.controller.sandbox.kubernetes;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What a chart's pod must do for itself, because Helm cannot. */
public final class ChartPods {
  private ChartPods() {}

  /**
   * A volume that named the missing key would make the pod wait too, but with warnings and ever
   * longer pauses.
   */
  public static void awaitData(String configMap) throws IOException, InterruptedException {
    try (KubernetesClient client = new KubernetesClientBuilder().build()) {
      while (client.configMaps().withName(configMap).require().getData().isEmpty()) {
        Thread.sleep(Duration.ofSeconds(1));
      }
    } catch (KubernetesClientException e) {
      throw new IOException(
          "cannot read the ConfigMap " + configMap + ": " + KubernetesDriver.describe(e));
    }
  }

  /** helm uninstall leaves a test's pod, and helm test --logs needs it to outlast the test. */
  public static void adopt(String pod, String deployment) throws IOException {
    try (KubernetesClient client = new KubernetesClientBuilder().build()) {
      String uid =
          client.apps().deployments().withName(deployment).require().getMetadata().getUid();
      var owner =
          Map.of("apiVersion", "apps/v1", "kind", "Deployment", "name", deployment, "uid", uid);
      String json =
          client
              .getKubernetesSerialization()
              .asJson(Map.of("metadata", Map.of("ownerReferences", List.of(owner))));
      client.pods().withName(pod).patch(PatchContext.of(PatchType.JSON_MERGE), json);
    } catch (KubernetesClientException e) {
      throw new IOException(
          "the pod " + pod + " will outlast helm uninstall: " + KubernetesDriver.describe(e));
    }
  }
}
