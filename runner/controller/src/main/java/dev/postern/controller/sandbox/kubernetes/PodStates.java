package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.ServiceStatus;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a pod's status. Containers are found by name, since others may have been injected. */
final class PodStates {
  private static final Set<String> BAD_IMAGE = Set.of("InvalidImageName", "ErrImageNeverPull");
  private static final Set<String> FAILED_PULL = Set.of("ErrImagePull", "ImagePullBackOff");
  private static final Set<String> BAD_CONTAINER =
      Set.of("CreateContainerConfigError", "CreateContainerError", "RunContainerError");

  /** A registry's own refusals, which another pull would only repeat. */
  private static final Pattern REFUSED_PULL =
      Pattern.compile(
          "(?i): not found|manifest unknown|401 Unauthorized|403 Forbidden|authorization failed|access denied|authentication required");

  private static final Pattern OVER_DISK_LIMIT =
      Pattern.compile("exceeds the (total )?limit|exceeded its local ephemeral storage");

  private static final Pattern SERVICE_CONTAINER =
      Pattern.compile("Container (" + ServiceContainers.PREFIX + "\\d+)");

  private static final Pattern VOLUME_PROBLEM =
      Pattern.compile("(?i)persistent ?volume|volume node|ephemeral volume|free storage");

  /** Long enough for the kubelet's first two retries. */
  private static final Duration PULL_TIMEOUT = Duration.ofSeconds(60);

  private static final int SIGKILLED = 137;

  private PodStates() {}

  static State of(Pod pod, Instant now, PodSettings settings) {
    PodStatus status = statusOf(pod);
    if (pod.isMarkedForDeletion()) {
      return new State.Lost("The sandbox's pod was deleted.");
    }
    Optional<String> injected = CloudIdentities.injected(pod.getSpec());
    if (injected.isPresent()) {
      return new State.Failed(
          FailureClass.FAILURE_CLASS_POD_REJECTED,
          "An admission webhook gave "
              + injected.get()
              + ". Take the role off the sandbox's service account, or exclude these pods from the webhook.");
    }
    if ("Evicted".equals(status.getReason())
        && OVER_DISK_LIMIT.matcher(requireNonNullElse(status.getMessage(), "")).find()) {
      return new State.Failed(
          FailureClass.FAILURE_CLASS_DISK_LIMIT,
          "The sandbox went past its disk limit: "
              + withServiceNames(pod, status.getMessage().strip()));
    }
    if ("Failed".equals(status.getPhase()) && status.getReason() != null) {
      return new State.Lost(
          "The sandbox's pod failed: " + explain(status.getReason(), status.getMessage()));
    }
    // From when a node took the pod, or until then from its creation.
    String since =
        requireNonNullElse(status.getStartTime(), pod.getMetadata().getCreationTimestamp());
    Duration age = Duration.between(Instant.parse(since), now);
    List<ContainerStatus> containers = containers(pod);
    Optional<State> problem =
        containers.stream()
            .flatMap(container -> problem(pod, container, age).stream())
            .min(Comparator.comparing(State.Starting.class::isInstance));
    if (problem.isPresent()) {
      return problem.get();
    }
    if (status.getPodIP() != null && hasStarted(pod, containers)) {
      return new State.Ready(
          HostAndPort.fromParts(status.getPodIP(), SandboxLayout.POD_PORT), Optional.empty());
    }
    Optional<String> unscheduled =
        status.getConditions().stream()
            .filter(
                each -> each.getType().equals("PodScheduled") && each.getStatus().equals("False"))
            .map(each -> requireNonNullElse(each.getMessage(), ""))
            .findFirst();
    if (unscheduled.isPresent()) {
      return age.compareTo(settings.scheduleTimeout()) < 0
          ? new State.Starting(Waiting.WAITING_SCHEDULING)
          : new State.Failed(
              VOLUME_PROBLEM.matcher(unscheduled.get()).find()
                  ? FailureClass.FAILURE_CLASS_VOLUME_UNAVAILABLE
                  : FailureClass.FAILURE_CLASS_POD_UNSCHEDULABLE,
              "No node took the sandbox's pod in "
                  + Times.format(settings.scheduleTimeout())
                  + ": "
                  + unscheduled.get());
    }
    return age.compareTo(settings.startTimeout()) < 0
        ? new State.Starting(Waiting.WAITING_UNSPECIFIED)
        : new State.Failed(
            FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
            "The sandbox's pod did not start in "
                + Times.format(settings.startTimeout())
                + ": its images, volumes or network were not ready.");
  }

  /** An agent that is a sidecar starts alone, and the others wait for it. */
  private static boolean hasStarted(Pod pod, List<ContainerStatus> containers) {
    List<String> awaited =
        pod.getSpec().getInitContainers().stream()
                .anyMatch(each -> each.getName().equals(SandboxPods.AGENT))
            ? List.of(SandboxPods.AGENT)
            : SandboxPods.CONTAINERS;
    return containers.stream()
            .filter(
                each -> awaited.contains(each.getName()) && each.getState().getWaiting() == null)
            .count()
        == awaited.size();
  }

  static ServiceStatus ofService(Pod pod, String name) {
    ServiceStatus.Builder status = ServiceStatus.newBuilder();
    for (ContainerStatus container : containers(pod)) {
      if (container.getName().equals(name)) {
        Optional<ContainerStateTerminated> end = endOf(container);
        status
            .setStarted(container.getState().getRunning() != null || end.isPresent())
            .setHealthy(Boolean.TRUE.equals(container.getStarted()))
            .setOutOfMemory(ranOutOfMemory(container))
            .setMemoryLimit(memoryLimit(pod, name).orElse(""));
        end.ifPresent(ended -> status.setExitCode(ended.getExitCode()));
      }
    }
    return status.build();
  }

  /** The kubelet starts a sidecar again, but the first end is the one that counts. */
  private static Optional<ContainerStateTerminated> endOf(ContainerStatus container) {
    return Stream.of(container.getLastState(), container.getState())
        .flatMap(Stream::ofNullable)
        .flatMap(state -> Stream.ofNullable(state.getTerminated()))
        .findFirst();
  }

  /** The agent's, the application's and the browser's containers that have ended. */
  static List<ContainerStatus> ended(Pod pod) {
    return containers(pod).stream()
        .filter(each -> SandboxPods.CONTAINERS.contains(each.getName()) && endOf(each).isPresent())
        .toList();
  }

  static Optional<JobFailure> outOfMemoryFailure(Pod pod, Finished finished) {
    FailureClass outOfMemory = FailureClass.FAILURE_CLASS_OUT_OF_MEMORY;
    // Where the kernel killed one process and not the container, only the agent knows. A service's
    // memory kill it has named itself.
    boolean inService =
        containers(pod).stream()
            .anyMatch(each -> serviceIn(pod, each.getName()).isPresent() && ranOutOfMemory(each));
    Stream<String> killed =
        finished.getFailure().getFailureClass() == outOfMemory && !inService
            ? Stream.of(SandboxPods.APP)
            : ended(pod).stream().filter(PodStates::ranOutOfMemory).map(ContainerStatus::getName);
    return killed
        .findFirst()
        .map(name -> outOfMemory(pod, name))
        .or(() ->
            ended(pod).stream()
                .filter(each -> finished.getKilled() && wasKilled(pod, each))
                .findFirst()
                .map(each -> killed(pod, each.getName())))
        .map(message -> new JobFailure(outOfMemory, message));
  }

  private static boolean ranOutOfMemory(ContainerStatus container) {
    return endOf(container).filter(end -> "OOMKilled".equals(end.getReason())).isPresent();
  }

  /**
   * containerd can miss the kernel's event, and then reports a kill for memory as a plain error.
   */
  private static boolean wasKilled(Pod pod, ContainerStatus container) {
    return !pod.isMarkedForDeletion()
        && statusOf(pod).getReason() == null
        && statusOf(pod).getConditions().stream()
            .noneMatch(each -> each.getType().equals("DisruptionTarget"))
        && endOf(container)
            .filter(end -> end.getExitCode() == SIGKILLED && "Error".equals(end.getReason()))
            .isPresent();
  }

  private static String killed(Pod pod, String container) {
    return "The "
        + container
        + " container was killed, most likely for running out of memory"
        + memoryLimit(pod, container).map(size -> "; its limit is " + size).orElse("")
        + ".";
  }

  private static String outOfMemory(Pod pod, String container) {
    String limit = memoryLimit(pod, container).map(size -> "; its limit is " + size).orElse("");
    return "The " + container + " container ran out of memory" + limit + ".";
  }

  private static Optional<String> memoryLimit(Pod pod, String container) {
    return SandboxPods.ownContainers(pod.getSpec())
        .filter(each -> each.getName().equals(container) && each.getResources() != null)
        .flatMap(each -> Stream.ofNullable(each.getResources().getLimits().get("memory")))
        .map(Object::toString)
        .findFirst();
  }

  private static PodStatus statusOf(Pod pod) {
    return requireNonNullElse(pod.getStatus(), new PodStatus());
  }

  private static List<ContainerStatus> containers(Pod pod) {
    return Stream.concat(
            statusOf(pod).getInitContainerStatuses().stream(),
            statusOf(pod).getContainerStatuses().stream())
        .filter(each -> SandboxPods.isOwn(each.getName()))
        .toList();
  }

  private static Optional<State> problem(Pod pod, ContainerStatus container, Duration age) {
    ContainerStateWaiting waiting = container.getState().getWaiting();
    ContainerStateTerminated ended = endOf(container).orElse(null);
    String reason = waiting == null ? "" : requireNonNullElse(waiting.getReason(), "");
    if (waiting != null && (BAD_IMAGE.contains(reason) || FAILED_PULL.contains(reason))) {
      String why = explain(reason, waiting.getMessage());
      return Optional.of(
          BAD_IMAGE.contains(reason)
                  || REFUSED_PULL.matcher(why).find()
                  || age.compareTo(PULL_TIMEOUT) > 0
              ? new State.Failed(
                  FailureClass.FAILURE_CLASS_IMAGE_UNAVAILABLE,
                  "The image "
                      + container.getImage()
                      + serviceIn(pod, container.getName())
                          .map(name -> " of the service " + name)
                          .orElse("")
                      + " cannot be pulled: "
                      + why)
              : new State.Starting(Waiting.WAITING_IMAGE));
    }
    if (waiting != null && BAD_CONTAINER.contains(reason)) {
      return Optional.of(cannotStart(pod, container, explain(reason, waiting.getMessage())));
    }
    if (ended != null && "StartError".equals(ended.getReason())) {
      return Optional.of(cannotStart(pod, container, explain("StartError", ended.getMessage())));
    }
    // The agent sees the others end, and reports that with the phase and the logs.
    if (ended == null || !container.getName().equals(SandboxPods.AGENT)) {
      return Optional.empty();
    }
    if (ranOutOfMemory(container)) {
      return Optional.of(
          new State.Failed(
              FailureClass.FAILURE_CLASS_OUT_OF_MEMORY, outOfMemory(pod, SandboxPods.AGENT)));
    }
    // It may also have been a node's restart, so the job still gets another attempt.
    String how =
        wasKilled(pod, container)
            ? killed(pod, SandboxPods.AGENT)
            : "The agent's container ended with code %s (%s)."
                .formatted(ended.getExitCode(), ended.getReason());
    return Optional.of(failedInit(pod).orElse(new State.Lost(how)));
  }

  /**
   * A plain init container that fails takes the agent with it, perhaps before that has reported.
   */
  private static Optional<State> failedInit(Pod pod) {
    return containers(pod).stream()
        .filter(container -> isPlainInit(pod, container))
        .<State>flatMap(container ->
            endOf(container).stream()
                .filter(end -> end.getExitCode() != 0)
                .map(end ->
                    new State.Failed(
                        FailureClass.FAILURE_CLASS_SERVICE_FAILED,
                        "The service %s exited with code %d, before those that depend on it could start."
                            .formatted(
                                serviceIn(pod, container.getName()).orElse(""),
                                end.getExitCode()))))
        .findFirst();
  }

  private static boolean isPlainInit(Pod pod, ContainerStatus container) {
    return pod.getSpec().getInitContainers().stream()
        .anyMatch(
            each -> each.getName().equals(container.getName()) && each.getRestartPolicy() == null);
  }

  private static Optional<String> serviceIn(Pod pod, String container) {
    return Optional.ofNullable(
        pod.getMetadata().getAnnotations().get(ServiceContainers.NAME_ANNOTATION + container));
  }

  /** The kubelet knows a service only by its container's name. */
  private static String withServiceNames(Pod pod, String message) {
    return SERVICE_CONTAINER
        .matcher(message)
        .replaceAll(found ->
            serviceIn(pod, found.group(1)).map(name -> "The service " + name).orElse("$0"));
  }

  private static State cannotStart(Pod pod, ContainerStatus container, String why) {
    Optional<String> service = serviceIn(pod, container.getName());
    if (service.isPresent()) {
      // The runtime's message repeats the command, which may hold a secret.
      return new State.Failed(
          FailureClass.FAILURE_CLASS_SERVICE_FAILED,
          "The service %s (%s) cannot start. Check that its image has its entrypoint or command, and that its volumes fit the image."
              .formatted(service.get(), container.getImage()));
    }
    return new State.Failed(
        FailureClass.FAILURE_CLASS_CONTAINER_FAILED,
        "The %s container (%s) cannot start: %s"
            .formatted(container.getName(), container.getImage(), why));
  }

  private static String explain(String reason, @Nullable String message) {
    return message == null ? reason : reason + ": " + message;
  }
}
