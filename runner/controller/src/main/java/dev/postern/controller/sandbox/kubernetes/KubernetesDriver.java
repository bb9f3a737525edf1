package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Isolation;
import dev.postern.support.Causes;
import dev.postern.support.Signal;
import dev.postern.support.job.JobFailure;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Pem;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/** One pod for each sandbox. An informer follows them, and lists again when its watch expires. */
final class KubernetesDriver implements SandboxDriver {
  private static final int CONFLICT = 409;

  private final KubernetesClient client;
  private final String namespace;
  private final SandboxPods pods;
  private final InstantSource clock;
  private final Signal changes = new Signal();
  private final SharedIndexInformer<Pod> informer;

  private KubernetesDriver(
      KubernetesClient client, String namespace, SandboxPods pods, InstantSource clock) {
    this.client = client;
    this.namespace = namespace;
    this.pods = pods;
    this.clock = clock;
    informer =
        client
            .pods()
            .inNamespace(namespace)
            .withLabel(SandboxPods.RUNNER_LABEL, pods.runner())
            .inform(new AnyChange(changes));
  }

  static KubernetesDriver connect(
      KubernetesConfig config, CertificateAuthority authority, InstantSource clock)
      throws IOException {
    KubernetesClient client = new KubernetesClientBuilder().build();
    try {
      String namespace =
          config.namespace().orElse(requireNonNullElse(client.getNamespace(), "default"));
      List<OwnerReference> owners =
          config
              .owner()
              .map(name ->
                  owner(client.configMaps().inNamespace(namespace).withName(name).require()))
              .stream()
              .toList();
      return new KubernetesDriver(
          client,
          namespace,
          new SandboxPods(
              config,
              authority.fingerprint().substring(0, 16),
              Pem.of(authority.certificate()),
              owners),
          clock);
    } catch (KubernetesClientException e) {
      client.close();
      throw new IOException("cannot use the Kubernetes API: " + describe(e));
    }
  }

  private static OwnerReference owner(ConfigMap owner) {
    return new OwnerReferenceBuilder()
        .withApiVersion("v1")
        .withKind("ConfigMap")
        .withName(owner.getMetadata().getName())
        .withUid(owner.getMetadata().getUid())
        .build();
  }

  @Override
  public Isolation isolation() {
    return Isolation.ISOLATION_POD;
  }

  @Override
  public void create(Request request) throws JobFailure {
    try {
      client.pods().inNamespace(namespace).resource(pods.podFor(request)).create();
    } catch (KubernetesClientException e) {
      if (e.getCode() != CONFLICT) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
            "Kubernetes did not create the sandbox's pod: " + describe(e));
      }
    }
  }

  @Override
  public State observe(String name) {
    Pod pod = informer.getStore().getByKey(namespace + "/" + name);
    try {
      // The informer may not have heard of a new pod yet, so only the API can say that it is gone.
      pod = pod != null ? pod : client.pods().inNamespace(namespace).withName(name).get();
    } catch (KubernetesClientException e) {
      return new State.Starting(describe(e));
    }
    return pod == null
        ? new State.Lost("The sandbox's pod was deleted.")
        : PodStates.of(
            pod,
            Duration.between(
                Instant.parse(pod.getMetadata().getCreationTimestamp()), clock.instant()),
            pods.config().startTimeout());
  }

  @Override
  public Signal changes() {
    return changes;
  }

  @Override
  public void remove(String name) throws IOException {
    try {
      client.pods().inNamespace(namespace).withName(name).delete();
    } catch (KubernetesClientException e) {
      throw new IOException(describe(e));
    }
  }

  @Override
  public List<String> names() {
    return informer.getStore().list().stream()
        .filter(pod -> !pod.isMarkedForDeletion())
        .map(pod -> pod.getMetadata().getName())
        .toList();
  }

  @Override
  public void close() {
    informer.close();
    client.close();
  }

  static String describe(KubernetesClientException error) {
    return error.getStatus() != null && error.getStatus().getMessage() != null
        ? error.getStatus().getMessage()
        : Causes.of(error);
  }

  private record AnyChange(Signal changes) implements ResourceEventHandler<Pod> {
    @Override
    public void onAdd(Pod pod) {
      changes.raise();
    }

    @Override
    public void onUpdate(Pod before, Pod after) {
      changes.raise();
    }

    @Override
    public void onDelete(Pod pod, boolean finalStateUnknown) {
      changes.raise();
    }
  }
}
