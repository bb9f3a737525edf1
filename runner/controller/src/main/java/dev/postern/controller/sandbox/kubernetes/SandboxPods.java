package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.postern.controller.admission.Dns;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.support.sandbox.SandboxLayout;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.HostAlias;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the sandbox pod without calling Kubernetes. It holds nothing of the job, and no secret.
 */
record SandboxPods(
    KubernetesConfig config, String runner, String authority, List<OwnerReference> owners) {
  static final String AGENT = "agent";
  static final String APP = "app";
  static final String BROWSER = "browser";
  static final List<String> CONTAINERS = List.of(AGENT, APP, BROWSER);
  static final String RUNNER_LABEL = "postern.dev/runner";

  static final String PROFILE_LABEL = "postern.dev/profile";
  private static final SandboxLayout LAYOUT = new SandboxLayout(Path.of("/postern"));
  private static final Path TEMPORARY = Path.of("/tmp");

  /** Lets the controller end the job in order, with its logs, before the kubelet ends the pod. */
  static final Duration GRACE = Duration.ofMinutes(2);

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
    PodSettings compute = config.computeOf(request.profile().name());
    Dns dns = request.profile().dns();
    Quantity small = new Quantity("16Mi");
    return new PodBuilder()
        .withNewMetadata()
        .withName(request.name())
        .addToLabels(compute.mesh() ? Map.of() : NO_MESH_LABELS)
        .addToAnnotations(compute.mesh() ? MESH_ANNOTATIONS : NO_MESH_ANNOTATIONS)
        .addToLabels(compute.labels())
        .addToAnnotations(compute.annotations())
        .addToAnnotations(CloudIdentities.OPT_OUT)
        // These come last, since the NetworkPolicies select by them.
        .addToLabels(config.labels())
        .addToLabels(RUNNER_LABEL, runner)
        .addToLabels(PROFILE_LABEL, request.profile().name())
        .addToLabels("app.kubernetes.io/component", "sandbox")
        .withOwnerReferences(owners)
        .endMetadata()
        .withNewSpecLike(compute.placement())
        .withRestartPolicy("Never")
        .withActiveDeadlineSeconds(
            Math.max(1, Duration.between(now, request.deadline()).plus(GRACE).toSeconds()))
        .withTerminationGracePeriodSeconds(1L)
        .withAutomountServiceAccountToken(false)
        .withEnableServiceLinks(false)
        // The agent is the name server, and the egress proxy adds the search domains.
        .withDnsPolicy("None")
        .withNewDnsConfig()
        .withNameservers("127.0.0.1")
        .endDnsConfig()
        .withHostAliases(aliases(dns))
        .withImagePullSecrets(
            compute.pullSecrets().stream().map(LocalObjectReference::new).toList())
        .withNewSecurityContext()
        .withRunAsNonRoot(true)
        // For the agent's port 53. Pod Security allows this one, since it stays in the pod.
        .addNewSysctl("net.ipv4.ip_unprivileged_port_start", "0")
        .withRunAsUser(compute.user().orElse(null))
        .withRunAsGroup(compute.group().orElse(null))
        .withFsGroup(compute.storageClass().flatMap(_ -> compute.group()).orElse(null))
        .withNewSeccompProfile()
        .withType("RuntimeDefault")
        .endSeccompProfile()
        .endSecurityContext()
        .withContainers(agent(request, compute), app(request, compute), browser(compute))
        .withVolumes(
            workspace(compute),
            onDisk("agent", compute.workspaceSize()),
            onDisk("app-tmp", compute.workspaceSize()),
            onDisk("agent-tmp", new Quantity("1Gi")),
            onDisk("browser-tmp", new Quantity("2Gi")),
            // The application's commands hold its secrets, which must not reach the node's disk.
            inMemory("app-control", small),
            inMemory("browser-control", small),
            // Containers share /dev/shm unless they have their own.
            inMemory("app-shm", new Quantity("64Mi")),
            inMemory("browser-shm", new Quantity("64Mi")))
        .endSpec()
        .build();
  }

  private static List<HostAlias> aliases(Dns dns) {
    // Both loopback addresses, since a dev server may bind either.
    return Stream.concat(
            dns.aliases().entrySet().stream(),
            dns.appHost().stream()
                .flatMap(host -> Stream.of(Map.entry(host, "127.0.0.1"), Map.entry(host, "::1"))))
        .collect(
            Collectors.groupingBy(
                Map.Entry::getValue,
                TreeMap::new,
                Collectors.mapping(Map.Entry::getKey, Collectors.toList())))
        .entrySet()
        .stream()
        .map(each -> new HostAlias(each.getValue(), each.getKey()))
        .toList();
  }

  /** A claim of this kind is made with the pod and deleted with it. */
  private static Volume workspace(PodSettings compute) {
    return compute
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
                .addToRequests("storage", compute.workspaceSize())
                .endResources()
                .endSpec()
                .endVolumeClaimTemplate()
                .endEphemeral()
                .build())
        .orElse(onDisk("workspace", compute.workspaceSize()));
  }

  private Container agent(SandboxDriver.Request request, PodSettings compute) {
    return container(AGENT, config.agentImage(), compute)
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
            mount("agent-tmp", TEMPORARY, false))
        .build();
  }

  private Container app(SandboxDriver.Request request, PodSettings compute) {
    return container(APP, requireNonNull(config.runtimeImages().get(request.runtime())), compute)
        .withCommand(shim(LAYOUT.app()))
        .withVolumeMounts(
            mount("workspace", LAYOUT.workspace(), false),
            mount("app-control", LAYOUT.app(), true),
            mount("app-tmp", TEMPORARY, false),
            mount("app-shm", Path.of("/dev/shm"), false))
        .build();
  }

  private Container browser(PodSettings compute) {
    return container(BROWSER, config.browserImage(), compute)
        .editSecurityContext()
        .withSeccompProfile(
            compute
                .seccompProfile()
                .map(file -> new SeccompProfile(file, "Localhost"))
                .orElse(null))
        .endSecurityContext()
        .withCommand(shim(LAYOUT.browser()))
        .withEnv(variable("HOME", TEMPORARY.toString()))
        .withVolumeMounts(
            mount("browser-control", LAYOUT.browser(), true),
            mount("browser-tmp", TEMPORARY, false),
            mount("browser-shm", Path.of("/dev/shm"), false))
        .build();
  }

  private ContainerBuilder container(String name, String image, PodSettings compute) {
    return new ContainerBuilder()
        .withName(name)
        .withImage(image)
        .withImagePullPolicy(config.pullPolicy())
        .withResources(compute.resources().get(name))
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

  private static VolumeMount mount(String volume, Path path, boolean readOnly) {
    return new VolumeMountBuilder()
        .withName(volume)
        .withMountPath(path.toString())
        .withReadOnly(readOnly)
        .build();
  }

  private static Volume onDisk(String name, Quantity limit) {
    return new VolumeBuilder()
        .withName(name)
        .withNewEmptyDir()
        .withSizeLimit(limit)
        .endEmptyDir()
        .build();
  }

  private static Volume inMemory(String name, Quantity limit) {
    return new VolumeBuilder(onDisk(name, limit))
        .editEmptyDir()
        .withMedium("Memory")
        .endEmptyDir()
        .build();
  }
}
