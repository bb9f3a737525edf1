package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Finished;
import dev.postern.support.document.Times;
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

  private static final Pattern VOLUME_PROBLEM =
      Pattern.compile("(?i)persistent ?volume|volume node|ephemeral volume|free storage");

  /** Long enough for the kubelet's first two retries. */
  private static final Duration PULL_TIMEOUT = Duration.ofSeconds(60);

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
          "The sandbox went past its disk limit: " + status.getMessage().strip());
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
    if (status.getPodIP() != null
        && containers.size() == SandboxPods.CONTAINERS.size()
        && containers.stream().allMatch(each -> each.getState().getWaiting() == null)) {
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

  /** The containers that have ended. */
  static List<ContainerStatus> ended(Pod pod) {
    return containers(pod).stream()
        .filter(each -> each.getState().getTerminated() != null)
        .toList();
  }

  static Optional<JobFailure> outOfMemoryFailure(Pod pod, Finished finished) {
    FailureClass outOfMemory = FailureClass.FAILURE_CLASS_OUT_OF_MEMORY;
    // Where the kernel killed one process and not the container, only the agent knows.
    Stream<String> killed =
        finished.getFailure().getFailureClass() == outOfMemory
            ? Stream.of(SandboxPods.APP)
            : ended(pod).stream().filter(PodStates::ranOutOfMemory).map(ContainerStatus::getName);
    return killed.findFirst().map(name -> new JobFailure(outOfMemory, outOfMemory(pod, name)));
  }

  private static boolean ranOutOfMemory(ContainerStatus ended) {
    return "OOMKilled".equals(ended.getState().getTerminated().getReason());
  }

  private static String outOfMemory(Pod pod, String container) {
    return "The "
        + container
        + " container ran out of memory"
        + pod.getSpec().getContainers().stream()
            .filter(each -> each.getName().equals(container) && each.getResources() != null)
            .flatMap(each -> Stream.ofNullable(each.getResources().getLimits().get("memory")))
            .map(limit -> "; its limit is " + limit)
            .findFirst()
            .orElse("")
        + ".";
  }

  private static PodStatus statusOf(Pod pod) {
    return requireNonNullElse(pod.getStatus(), new PodStatus());
  }

  private static List<ContainerStatus> containers(Pod pod) {
    return statusOf(pod).getContainerStatuses().stream()
        .filter(each -> SandboxPods.CONTAINERS.contains(each.getName()))
        .toList();
  }

  private static Optional<State> problem(Pod pod, ContainerStatus container, Duration age) {
    ContainerStateWaiting waiting = container.getState().getWaiting();
    ContainerStateTerminated ended = container.getState().getTerminated();
    String reason = waiting == null ? "" : requireNonNullElse(waiting.getReason(), "");
    if (waiting != null && (BAD_IMAGE.contains(reason) || FAILED_PULL.contains(reason))) {
      String why = explain(reason, waiting.getMessage());
      return Optional.of(
          BAD_IMAGE.contains(reason)
                  || REFUSED_PULL.matcher(why).find()
                  || age.compareTo(PULL_TIMEOUT) > 0
              ? new State.Failed(
                  FailureClass.FAILURE_CLASS_IMAGE_UNAVAILABLE,
                  "The image " + container.getImage() + " cannot be pulled: " + why)
              : new State.Starting(Waiting.WAITING_IMAGE));
    }
    if (waiting != null && BAD_CONTAINER.contains(reason)) {
      return Optional.of(cannotStart(container, explain(reason, waiting.getMessage())));
    }
    if (ended != null && "StartError".equals(ended.getReason())) {
      return Optional.of(cannotStart(container, explain("StartError", ended.getMessage())));
    }
    // The agent sees the other two end, and reports that with the phase and the logs.
    if (ended == null || !container.getName().equals(SandboxPods.AGENT)) {
      return Optional.empty();
    }
    return Optional.of(
        ranOutOfMemory(container)
            ? new State.Failed(
                FailureClass.FAILURE_CLASS_OUT_OF_MEMORY, outOfMemory(pod, SandboxPods.AGENT))
            : new State.Lost(
                "The agent's container ended with code %s (%s)."
                    .formatted(ended.getExitCode(), ended.getReason())));
  }

  private static State cannotStart(ContainerStatus container, String why) {
    return new State.Failed(
        FailureClass.FAILURE_CLASS_CONTAINER_FAILED,
        "The %s container (%s) cannot start: %s"
            .formatted(container.getName(), container.getImage(), why));
  }

  private static String explain(String reason, @Nullable String message) {
    return message == null ? reason : reason + ": " + message;
  }
}
