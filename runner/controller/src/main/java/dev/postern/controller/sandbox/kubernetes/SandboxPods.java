package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Multimap;
import com.google.common.collect.MultimapBuilder;
import dev.postern.controller.admission.Dns;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.support.sandbox.SandboxLayout;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EmptyDirVolumeSourceBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.HostAlias;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.SeccompProfile;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Builds the sandbox pod without calling Kubernetes. It holds no secret, and of the job only its
 * services.
 */
record SandboxPods(
    KubernetesConfig config, String runner, String authority, List<OwnerReference> owners) {
  static final String AGENT = "agent";
  static final String APP = "app";
  static final String BROWSER = "browser";

  /** Names the resources of each service's container. */
  static final String SERVICE = "service";

  static final List<String> CONTAINERS = List.of(AGENT, APP, BROWSER);
  static final String RUNNER_LABEL = "postern.dev/runner";

  static final String PROFILE_LABEL = "postern.dev/profile";
  static final SandboxLayout LAYOUT = new SandboxLayout(Path.of("/postern"));
  private static final Path TEMPORARY = Path.of("/tmp");

  /** Lets the controller end the job in order, with its logs, before the kubelet ends the pod. */
  static final Duration GRACE = Duration.ofMinutes(2);

  /** Nothing in a sandbox that is being removed has anything to save. */
  static final long STOP_SECONDS = 1;

  private static final Map<String, String> NO_MESH_LABELS =
      Map.of("sidecar.istio.io/inject", "false", "istio.io/dataplane-mode", "none");
  private static final Map<String, String> NO_MESH_ANNOTATIONS =
      Map.of("linkerd.io/inject", "disabled", "consul.hashicorp.com/connect-inject", "false");

  /** A sidecar accepts every connection, so the agent would take a closed port for an open one. */
  private static final String PROBED_PORTS = "53," + ProxyLink.PROBE_PORT;

  /** The agent link has mutual TLS of its own, and the controller is outside the mesh. */
  private static final Map<String, String> MESH_ANNOTATIONS =
      Map.of(
          "traffic.sidecar.istio.io/excludeInboundPorts",
          "" + SandboxLayout.POD_PORT,
          "config.linkerd.io/skip-inbound-ports",
          "" + SandboxLayout.POD_PORT,
          "traffic.sidecar.istio.io/excludeOutboundPorts",
          PROBED_PORTS,
          "config.linkerd.io/skip-outbound-ports",
          PROBED_PORTS);

  Pod podFor(SandboxDriver.Request request, Instant now) {
    PodSettings settings = config.settingsOf(request.profile().name());
    Dns dns = request.profile().dns();
    Quantity small = new Quantity("16Mi");
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withName(request.name())
            .addToLabels(settings.mesh() ? Map.of() : NO_MESH_LABELS)
            .addToAnnotations(settings.mesh() ? MESH_ANNOTATIONS : NO_MESH_ANNOTATIONS)
            .addToLabels(settings.labels())
            .addToAnnotations(annotations(settings, !request.job().isEmpty()))
            .addToAnnotations(CloudIdentities.optOut(request.services().size()))
            // These come last, since the NetworkPolicies select by them.
            .addToLabels(config.labels())
            .addToLabels(RUNNER_LABEL, runner)
            .addToLabels(PROFILE_LABEL, request.profile().name())
            .addToLabels("app.kubernetes.io/component", "sandbox")
            .withOwnerReferences(owners)
            .endMetadata()
            .withNewSpecLike(settings.placement())
            .withRestartPolicy("Never")
            .withActiveDeadlineSeconds(
                Math.max(1, Duration.between(now, request.deadline()).plus(GRACE).toSeconds()))
            .withTerminationGracePeriodSeconds(STOP_SECONDS)
            .withAutomountServiceAccountToken(false)
            .withEnableServiceLinks(false)
            // The agent is the name server, and the egress proxy adds the search domains.
            .withDnsPolicy("None")
            .withNewDnsConfig()
            .withNameservers("127.0.0.1")
            .endDnsConfig()
            .withHostAliases(aliases(dns))
            .withImagePullSecrets(
                settings.pullSecrets().stream().map(LocalObjectReference::new).toList())
            .withNewSecurityContext()
            .withRunAsNonRoot(true)
            // For the agent's port 53. Pod Security allows this one, since it stays in the pod.
            .addNewSysctl("net.ipv4.ip_unprivileged_port_start", "0")
            .withRunAsUser(settings.user().orElse(null))
            .withRunAsGroup(settings.group().orElse(null))
            .withFsGroup(settings.storageClass().flatMap(_ -> settings.group()).orElse(null))
            .withNewSeccompProfile()
            .withType("RuntimeDefault")
            .endSeccompProfile()
            .endSecurityContext()
            .withContainers(agent(request, settings), app(request, settings), browser(settings))
            .withVolumes(
                workspace(settings),
                onDisk("agent", settings.workspaceSize()),
                onDisk("app-tmp", settings.workspaceSize()),
                onDisk("agent-tmp", new Quantity("1Gi")),
                onDisk("browser-tmp", new Quantity("2Gi")),
                onDisk("suite", new Quantity("1Gi")),
                onDisk("chromium", new Quantity("2Gi")),
                // The application's commands hold its secrets, which must not reach the node's
                // disk.
                inMemory("app-control", small),
                inMemory("browser-control", small),
                // Containers share /dev/shm unless they have their own.
                inMemory("app-shm", new Quantity("64Mi")),
                inMemory("browser-shm", new Quantity("64Mi")))
            .endSpec()
            .build();
    // The images are built together, so they have the controller's own architecture.
    Map<String, String> nodes =
        new TreeMap<>(
            Map.of(
                "kubernetes.io/arch", System.getProperty("os.arch").replace("aarch64", "arm64")));
    nodes.putAll(pod.getSpec().getNodeSelector());
    pod.getSpec().setNodeSelector(nodes);
    if (!request.services().isEmpty()) {
      new ServiceContainers(this, request).addTo(pod);
    }
    return pod;
  }

  /** Autoscalers are to leave a job alone, and to remove a node that has only idle pods. */
  static Map<String, String> annotations(PodSettings settings, boolean hasJob) {
    Map<String, String> all = new TreeMap<>();
    all.put("cluster-autoscaler.kubernetes.io/safe-to-evict", Boolean.toString(!hasJob));
    if (hasJob) {
      all.put("karpenter.sh/do-not-disrupt", "true");
    }
    all.putAll(settings.annotations());
    return all;
  }

  /** False for a container that an admission webhook has added. */
  static boolean isOwn(String container) {
    return CONTAINERS.contains(container) || container.matches(ServiceContainers.PREFIX + "\\d+");
  }

  static Stream<Container> ownContainers(PodSpec spec) {
    return Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream())
        .filter(container -> isOwn(container.getName()));
  }

  private static List<HostAlias> aliases(Dns dns) {
    Multimap<String, String> hosts = MultimapBuilder.treeKeys().arrayListValues().build();
    dns.aliases().forEach((host, address) -> hosts.put(address, host));
    // Both loopback addresses, since a dev server may bind either.
    dns.appHost()
        .ifPresent(
            host -> List.of("127.0.0.1", "::1").forEach(address -> hosts.put(address, host)));
    return hosts.keySet().stream()
        .map(address -> new HostAlias(List.copyOf(hosts.get(address)), address))
        .toList();
  }

  /** A claim of this kind is made with the pod and deleted with it. */
  private static Volume workspace(PodSettings settings) {
    return settings
        .storageClass()
        .map(storageClass ->
            new VolumeBuilder()
                .withName("workspace")
                .withNewEphemeral()
                .withNewVolumeClaimTemplate()
                .withNewSpec()
                .withAccessModes("ReadWriteOnce")
                .withStorageClassName(storageClass)
                .withNewResources()
                .addToRequests("storage", settings.workspaceSize())
                .endResources()
                .endSpec()
                .endVolumeClaimTemplate()
                .endEphemeral()
                .build())
        .orElse(onDisk("workspace", settings.workspaceSize()));
  }

  private Container agent(SandboxDriver.Request request, PodSettings settings) {
    return container(AGENT, config.agentImage(), settings)
        .withArgs("pod")
        .withEnv(
            variable(SandboxLayout.NAME_VARIABLE, request.name()),
            variable(SandboxLayout.ROOT_VARIABLE, LAYOUT.root().toString()),
            variable(SandboxLayout.AUTHORITY_VARIABLE, authority),
            variable("HOME", TEMPORARY.toString()))
        .addNewPort()
        .withName(AGENT)
        .withContainerPort(SandboxLayout.POD_PORT)
        .endPort()
        .withVolumeMounts(
            mount("agent", LAYOUT.agent(), false),
            mount("workspace", LAYOUT.workspace(), false),
            mount("app-control", LAYOUT.app(), false),
            mount("browser-control", LAYOUT.browser(), false),
            mount("suite", LAYOUT.suite(), false),
            mount("agent-tmp", TEMPORARY, false))
        .build();
  }

  private Container app(SandboxDriver.Request request, PodSettings settings) {
    return container(APP, requireNonNull(config.runtimeImages().get(request.runtime())), settings)
        .withCommand(shim(LAYOUT.app()))
        .withVolumeMounts(
            mount("workspace", LAYOUT.workspace(), false),
            mount("app-control", LAYOUT.app(), true),
            mount("suite", LAYOUT.suite(), true),
            mount("chromium", LAYOUT.chromiumCopy(), true),
            mount("app-tmp", TEMPORARY, false),
            mount("app-shm", Path.of("/dev/shm"), false))
        .build();
  }

  private Container browser(PodSettings settings) {
    return container(BROWSER, config.browserImage(), settings)
        .editSecurityContext()
        .withSeccompProfile(
            settings
                .seccompProfile()
                .map(file -> new SeccompProfile(file, "Localhost"))
                .orElse(null))
        .endSecurityContext()
        .withCommand(shim(LAYOUT.browser()))
        .withEnv(variable("HOME", TEMPORARY.toString()))
        .withVolumeMounts(
            mount("browser-control", LAYOUT.browser(), true),
            mount("chromium", LAYOUT.chromiumCopy(), false),
            mount("browser-tmp", TEMPORARY, false),
            mount("browser-shm", Path.of("/dev/shm"), false))
        .build();
  }

  ContainerBuilder container(String name, String image, PodSettings settings) {
    return new ContainerBuilder()
        .withName(name)
        .withImage(image)
        .withImagePullPolicy(config.pullPolicy())
        .withResources(settings.resources().get(name))
        .withNewSecurityContext()
        .withAllowPrivilegeEscalation(false)
        .withReadOnlyRootFilesystem(true)
        .withNewCapabilities()
        .withDrop("ALL")
        .endCapabilities()
        .endSecurityContext();
  }

  private static List<String> shim(Path directory) {
    return List.of("sh", "-c", SandboxLayout.BOOTSTRAP, "shim", directory.toString());
  }

  private static EnvVar variable(String name, String value) {
    return new EnvVar(name, value, null);
  }

  static VolumeMount mount(String volume, Path path, boolean readOnly) {
    return new VolumeMountBuilder()
        .withName(volume)
        .withMountPath(path.toString())
        .withReadOnly(readOnly)
        .build();
  }

  static Volume onDisk(String name, Quantity limit) {
    var source = new EmptyDirVolumeSourceBuilder().withSizeLimit(limit).build();
    return new VolumeBuilder().withName(name).withEmptyDir(source).build();
  }

  static Volume inMemory(String name, Quantity limit) {
    Volume volume = onDisk(name, limit);
    volume.getEmptyDir().setMedium("Memory");
    return volume;
  }
}
