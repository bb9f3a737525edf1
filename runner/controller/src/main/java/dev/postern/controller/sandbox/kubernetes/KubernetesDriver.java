package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.proto.Check;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Isolation;
import dev.postern.proto.Request;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.ServiceStatus;
import dev.postern.support.ErrorText;
import dev.postern.support.Signal;
import dev.postern.support.job.Checks;
import dev.postern.support.job.JobFailure;
import dev.postern.support.network.ResolvConf;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Pem;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.LogWatch;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pod for each sandbox. An informer follows them, and lists again when its watch expires. */
final class KubernetesDriver implements SandboxDriver {
  private static final Logger LOG = LoggerFactory.getLogger(KubernetesDriver.class);

  private record Permission(String verb, String resource) {}

  private static final List<Permission> POD_PERMISSIONS =
      Stream.of("create", "get", "list", "watch", "patch", "delete")
          .map(verb -> new Permission(verb, "pods"))
          .toList();
  private static final List<Permission> SERVICE_PERMISSIONS =
      List.of(new Permission("create", "secrets"), new Permission("get", "pods/log"));

  /** How long the kubelet may take to say why it killed a container. */
  private static final Duration STATUS_LAG = Duration.ofSeconds(5);

  private final KubernetesClient client;
  private final String namespace;
  private final SandboxPods pods;
  private final ProxyLink proxy;
  private final InstantSource clock;
  private final Signal changes = new Signal();
  private final SharedIndexInformer<Pod> informer;

  private KubernetesDriver(
      KubernetesClient client,
      String namespace,
      SandboxPods pods,
      ProxyLink proxy,
      InstantSource clock) {
    this.client = client;
    this.namespace = namespace;
    this.pods = pods;
    this.proxy = proxy;
    this.clock = clock;
    informer =
        client
            .pods()
            .inNamespace(namespace)
            .withLabel(SandboxPods.RUNNER_LABEL, pods.runner())
            .inform(new AnyChange(changes));
  }

  static KubernetesDriver connect(
      KubernetesClient client,
      KubernetesConfig config,
      CertificateAuthority authority,
      InstantSource clock)
      throws IOException {
    try {
      // The ConfigMap comes second, since the proxy's pods wait for it alone.
      config
          .proxySecret()
          .ifPresent(name -> ProxyLink.publishKey(client, name, authority.keys().getPrivate()));
      config
          .proxyConfigMap()
          .ifPresent(name -> ProxyLink.publish(client, name, authority.certificate()));
      String namespace =
          config.namespace().orElse(requireNonNullElse(client.getNamespace(), "default"));
      var configMaps = client.configMaps().inNamespace(namespace);
      List<OwnerReference> owners =
          config.owner().stream().map(name -> owner(configMaps.withName(name).require())).toList();
      String runner = authority.fingerprint().substring(0, 16);
      var pods = new SandboxPods(config, runner, Pem.of(authority.certificate()), owners);
      var proxy =
          new ProxyLink(config, authority.keys().getPrivate(), ResolvConf.read().nameservers());
      return new KubernetesDriver(client, namespace, pods, proxy, clock);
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
        // Without it, kubectl drain refuses the pod.
        .withController(true)
        .build();
  }

  @Override
  public Isolation isolation() {
    return Isolation.ISOLATION_POD;
  }

  @Override
  public Assignment equip(Assignment assignment, Request request) throws JobFailure {
    return assignment.toBuilder()
        .setEgress(proxy.egress(request, assignment.getGit().getUrl()))
        .setPackages(proxy.packages(request, assignment))
        .setBrowserSandbox(
            pods.config().settingsOf(request.profile().name()).seccompProfile().isPresent())
        .build();
  }

  @Override
  public Optional<Waiting> create(Request request) throws JobFailure {
    try {
      createPod(request);
      return Optional.empty();
    } catch (KubernetesClientException e) {
      return CreateErrors.classify(
          e.getCode(),
          describe(e),
          Duration.between(request.askedAt(), clock.instant()),
          pods.config().settingsOf(request.profile().name()));
    }
  }

  /** Nothing reads the services' Secret before the agent has the job, so it may come second. */
  private void createPod(Request request) {
    var resource =
        client.pods().inNamespace(namespace).resource(pods.podFor(request, clock.instant()));
    if (request.services().isEmpty()) {
      resource.create();
      return;
    }
    Pod pod = Optional.ofNullable(resource.get()).orElseGet(resource::create);
    Secret secret = new ServiceContainers(pods, request).secretOf(pod);
    client.secrets().inNamespace(namespace).resource(secret).create();
  }

  @Override
  public void protectFromEviction(String name) {
    Thread.startVirtualThread(() -> {
      try {
        var pod = client.pods().inNamespace(namespace).withName(name);
        String profile =
            known(name)
                .orElseGet(pod::require)
                .getMetadata()
                .getLabels()
                .getOrDefault(SandboxPods.PROFILE_LABEL, "");
        var change =
            Map.of(
                "metadata",
                Map.of(
                    "annotations",
                    SandboxPods.annotations(pods.config().settingsOf(profile), true)));
        pod.patch(
            PatchContext.of(PatchType.JSON_MERGE),
            client.getKubernetesSerialization().asJson(change));
      } catch (KubernetesClientException e) {
        LOG.warn("An autoscaler may evict the pod {} during its job: {}", name, describe(e));
      }
    });
  }

  @Override
  public ServiceStatus serviceStatus(String name, int index) {
    return known(name)
        .map(pod -> PodStates.ofService(pod, ServiceContainers.nameOf(index)))
        .orElse(ServiceStatus.getDefaultInstance());
  }

  @Override
  public InputStream serviceLog(String name, int index) throws IOException {
    try {
      LogWatch watch =
          client
              .pods()
              .inNamespace(namespace)
              .withName(name)
              .inContainer(ServiceContainers.nameOf(index))
              .withReadyWaitTimeout(0)
              .watchLog();
      return new FilterInputStream(watch.getOutput()) {
        @Override
        public void close() {
          watch.close();
        }
      };
    } catch (KubernetesClientException e) {
      throw new IOException(describe(e));
    }
  }

  @Override
  public State observe(String name) {
    try {
      // The informer may not have heard of a new pod yet, so only the API can say that it is gone.
      return known(name)
          .or(() -> Optional.ofNullable(client.pods().inNamespace(namespace).withName(name).get()))
          .map(this::stateOf)
          .orElse(new State.Lost("The sandbox's pod was deleted."));
    } catch (KubernetesClientException e) {
      return e.getCode() == CreateErrors.FORBIDDEN
          ? new State.Failed(FailureClass.FAILURE_CLASS_KUBERNETES_FORBIDDEN, describe(e))
          : new State.Starting(Waiting.WAITING_CLUSTER);
    }
  }

  private State stateOf(Pod pod) {
    String profile = pod.getMetadata().getLabels().getOrDefault(SandboxPods.PROFILE_LABEL, "");
    return PodStates.of(pod, clock.instant(), pods.config().settingsOf(profile));
  }

  @Override
  public Optional<JobFailure> causeOf(String name, Finished finished) throws InterruptedException {
    long start = System.nanoTime();
    for (long seen = changes.count();
        finished.getKilled()
            && System.nanoTime() - start < STATUS_LAG.toNanos()
            && known(name)
                .filter(pod -> !pod.isMarkedForDeletion() && PodStates.ended(pod).isEmpty())
                .isPresent();
        seen = changes.count()) {
      changes.await(seen, Duration.ofMillis(250));
    }
    return known(name).flatMap(pod -> PodStates.outOfMemoryFailure(pod, finished));
  }

  private Optional<Pod> known(String name) {
    return Optional.ofNullable(informer.getStore().getByKey(namespace + "/" + name));
  }

  @Override
  public Signal changes() {
    return changes;
  }

  @Override
  public void remove(String name) throws IOException {
    try {
      client
          .pods()
          .inNamespace(namespace)
          .withName(name)
          .withGracePeriod(SandboxPods.STOP_SECONDS)
          .delete();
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
  public List<Check> check(boolean runsImages) {
    try {
      List<String> missing =
          Stream.concat(
                  POD_PERMISSIONS.stream(), SERVICE_PERMISSIONS.stream().filter(_ -> runsImages))
              .filter(permission -> !isAllowed(permission))
              .map(permission -> permission.verb() + " " + permission.resource())
              .toList();
      if (missing.isEmpty()) {
        return List.of(Checks.ok("rbac", "The controller may manage pods in " + namespace + "."));
      }
      String problem =
          "The controller may not " + String.join(", ", missing) + " in " + namespace + ".";
      return List.of(
          Checks.failed(
              "rbac", new JobFailure(FailureClass.FAILURE_CLASS_KUBERNETES_FORBIDDEN, problem)));
    } catch (KubernetesClientException e) {
      return List.of(
          Checks.failed("rbac", describe(e), "Let the controller reach the Kubernetes API."));
    }
  }

  private boolean isAllowed(Permission permission) {
    var reviews = client.authorization().v1().selfSubjectAccessReview();
    var review =
        KubernetesIdentities.accessReview(namespace, permission.verb(), permission.resource());
    return reviews.create(review).getStatus().getAllowed();
  }

  @Override
  public void close() {
    informer.close();
    client.close();
  }

  static String describe(KubernetesClientException error) {
    return error.getStatus() != null && error.getStatus().getMessage() != null
        ? error.getStatus().getMessage()
        : ErrorText.of(error);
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
