package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.support.sandbox.SandboxLayout;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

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

  private static final SandboxLayout LAYOUT = new SandboxLayout(Path.of("/postern"));
  private static final Path TEMPORARY = Path.of("/tmp");

  /** Lets the controller end the job in order, with its logs, before the kubelet ends the pod. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  Pod podFor(SandboxDriver.Request request) {
    Quantity small = new Quantity("16Mi");
    return new PodBuilder()
        .withNewMetadata()
        .withName(request.name())
        .addToLabels(config.labels())
        .addToLabels(RUNNER_LABEL, runner)
        .addToLabels("app.kubernetes.io/component", "sandbox")
        .addToLabels("sidecar.istio.io/inject", "false")
        .addToAnnotations("linkerd.io/inject", "disabled")
        .withOwnerReferences(owners)
        .endMetadata()
        .withNewSpec()
        .withRestartPolicy("Never")
        .withActiveDeadlineSeconds(request.lifetime().plus(GRACE).toSeconds())
        .withTerminationGracePeriodSeconds(1L)
        .withAutomountServiceAccountToken(false)
        .withEnableServiceLinks(false)
        .withImagePullSecrets(config.pullSecrets().stream().map(LocalObjectReference::new).toList())
        .withNewSecurityContext()
        .withRunAsNonRoot(true)
        .withRunAsUser(config.user().orElse(null))
        .withRunAsGroup(config.user().orElse(null))
        .withNewSeccompProfile()
        .withType("RuntimeDefault")
        .endSeccompProfile()
        .endSecurityContext()
        .withContainers(agent(request), app(request), browser())
        .withVolumes(
            onDisk("workspace", config.workspaceSize()),
            onDisk("agent", config.workspaceSize()),
            onDisk("app-tmp", config.workspaceSize()),
            onDisk("agent-tmp", new Quantity("1Gi")),
            onDisk("browser-tmp", new Quantity("2Gi")),
            // The application's commands hold its secrets, which must not reach the node's disk.
            inMemory("app-control", small),
            inMemory("browser-control", small),
            // Containers share /dev/shm unless they have their own.
            inMemory("app-shm", new Quantity("64Mi")))
        .endSpec()
        .build();
  }

  private Container agent(SandboxDriver.Request request) {
    return container(AGENT, config.agentImage())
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

  private Container app(SandboxDriver.Request request) {
    return container(APP, requireNonNull(config.runtimeImages().get(request.runtime())))
        .withCommand(shim(LAYOUT.app()))
        .withVolumeMounts(
            mount("workspace", LAYOUT.workspace(), false),
            mount("app-control", LAYOUT.app(), true),
            mount("app-tmp", TEMPORARY, false),
            mount("app-shm", Path.of("/dev/shm"), false))
        .build();
  }

  private Container browser() {
    return container(BROWSER, config.browserImage())
        .withCommand(shim(LAYOUT.browser()))
        .withEnv(variable("HOME", TEMPORARY.toString()))
        .withVolumeMounts(
            mount("browser-control", LAYOUT.browser(), true),
            mount("browser-tmp", TEMPORARY, false))
        .build();
  }

  private ContainerBuilder container(String name, String image) {
    return new ContainerBuilder()
        .withName(name)
        .withImage(image)
        .withImagePullPolicy(config.pullPolicy())
        .withResources(config.resources().get(name))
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
