package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.proto.FailureClass;
import dev.postern.support.document.Times;
import dev.postern.support.sandbox.SandboxLayout;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a pod's status. Containers are found by name, since others may have been injected. */
final class PodStates {
  private static final Set<String> BAD_IMAGE = Set.of("InvalidImageName", "ErrImageNeverPull");
  private static final Set<String> FAILED_PULL = Set.of("ErrImagePull", "ImagePullBackOff");
  private static final Set<String> BAD_CONTAINER =
      Set.of("CreateContainerConfigError", "CreateContainerError", "RunContainerError");

  /** Long enough for the kubelet's first retry, so that one failed pull is forgiven. */
  private static final Duration PULL_PATIENCE = Duration.ofSeconds(40);

  private PodStates() {}

  static State of(Pod pod, Duration age, Duration startTimeout) {
    PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
    if (pod.getMetadata().getDeletionTimestamp() != null) {
      return new State.Lost("The sandbox's pod was deleted.");
    }
    if ("Failed".equals(status.getPhase()) && status.getReason() != null) {
      return new State.Lost(
          "The sandbox's pod failed: " + explain(status.getReason(), status.getMessage()));
    }
    List<ContainerStatus> containers =
        status.getContainerStatuses().stream()
            .filter(each -> SandboxPods.CONTAINERS.contains(each.getName()))
            .toList();
    Optional<State> trouble =
        containers.stream().flatMap(container -> trouble(container, age).stream()).findFirst();
    if (trouble.isPresent()) {
      return trouble.get();
    }
    if (status.getPodIP() != null
        && containers.size() == SandboxPods.CONTAINERS.size()
        && containers.stream().allMatch(each -> each.getState().getWaiting() == null)) {
      return new State.Ready(
          HostAndPort.fromParts(status.getPodIP(), SandboxLayout.POD_PORT), Optional.empty());
    }
    String reason =
        status.getConditions().stream()
            .filter(condition ->
                "False".equals(condition.getStatus()) && condition.getMessage() != null)
            .map(PodCondition::getMessage)
            .findFirst()
            .orElse("its containers have not started");
    return age.compareTo(startTimeout) < 0
        ? new State.Starting(reason)
        : new State.Failed(
            FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
            "The sandbox's pod did not start in " + Times.format(startTimeout) + ": " + reason);
  }

  private static Optional<State> trouble(ContainerStatus container, Duration age) {
    ContainerStateWaiting waiting = container.getState().getWaiting();
    ContainerStateTerminated ended = container.getState().getTerminated();
    String reason = waiting == null ? "" : requireNonNullElse(waiting.getReason(), "");
    if (waiting != null
        && (BAD_IMAGE.contains(reason)
            || (FAILED_PULL.contains(reason) && age.compareTo(PULL_PATIENCE) > 0))) {
      return Optional.of(
          new State.Failed(
              FailureClass.FAILURE_CLASS_IMAGE_UNAVAILABLE,
              "The image "
                  + container.getImage()
                  + " cannot be pulled: "
                  + explain(reason, waiting.getMessage())));
    }
    if (waiting != null && BAD_CONTAINER.contains(reason)) {
      return Optional.of(cannotStart(container, explain(reason, waiting.getMessage())));
    }
    if (ended != null && "StartError".equals(ended.getReason())) {
      return Optional.of(cannotStart(container, explain("StartError", ended.getMessage())));
    }
    // The agent sees the other two end, and reports that with the phase and the logs.
    return ended != null && container.getName().equals(SandboxPods.AGENT)
        ? Optional.of(
            new State.Lost(
                "The agent's container ended with code "
                    + ended.getExitCode()
                    + " ("
                    + ended.getReason()
                    + ")."))
        : Optional.empty();
  }

  private static State cannotStart(ContainerStatus container, String why) {
    return new State.Failed(
        FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
        "The "
            + container.getName()
            + " container ("
            + container.getImage()
            + ") cannot start: "
            + why);
  }

  private static String explain(String reason, @Nullable String message) {
    return message == null ? reason : reason + ": " + message;
  }
}
