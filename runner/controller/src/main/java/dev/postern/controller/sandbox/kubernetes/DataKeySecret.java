package dev.postern.controller.sandbox.kubernetes;

import dev.postern.support.Ids;
import dev.postern.support.storage.KeyFiles;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * The Secret with the key for data at rest. A chart makes it empty, because Helm keeps whatever it
 * renders, and the pod's first start fills it.
 */
public final class DataKeySecret {
  private static final String KEY = "key";

  private DataKeySecret() {}

  /** Does nothing if it has a key. {@code data} is the directory that the key is for. */
  public static void fill(String name, Path data) throws IOException {
    try (KubernetesClient client = new KubernetesClientBuilder().build()) {
      Secret secret = client.secrets().withName(name).get();
      if (secret == null) {
        throw new IOException(
            "the Secret "
                + name
                + " does not exist; restore it, or run helm upgrade if it never held a key");
      }
      if (secret.getData() != null && secret.getData().containsKey(KEY)) {
        return;
      }
      if (KeyFiles.dependsOnDataKey(data)) {
        throw new IOException(
            "the volume is encrypted, and the Secret "
                + name
                + " has lost its key; restore the Secret, or delete the volume to start afresh");
      }
      // Immutable, so that no later replacement by the chart's empty one can take the key away.
      Map<String, Object> change =
          Map.of(
              "metadata", Map.of("resourceVersion", secret.getMetadata().getResourceVersion()),
              "stringData", Map.of(KEY, Ids.secret()),
              "immutable", true);
      String json = client.getKubernetesSerialization().asJson(change);
      client.secrets().withName(name).patch(PatchContext.of(PatchType.JSON_MERGE), json);
    } catch (KubernetesClientException e) {
      throw new IOException("cannot use the Secret " + name + ": " + KubernetesDriver.describe(e));
    }
  }
}
