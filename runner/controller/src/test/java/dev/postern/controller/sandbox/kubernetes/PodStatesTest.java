package dev.postern.controller.sandbox.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.proto.FailureClass;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PodStatesTest {
  private static final String RUNNING =
      "{name: app, state: {running: {}}}, {name: browser, state: {running: {}}}";

  private static State of(String status, int seconds) {
    Pod pod =
        new KubernetesSerialization()
            .unmarshal("metadata: {name: a}\nstatus: {" + status + "}", Pod.class);
    return PodStates.of(pod, Duration.ofSeconds(seconds), Duration.ofMinutes(5));
  }

  @Test
  void anInjectedContainerIsPassedOver() {
    assertThat(
            of(
                "podIP: 127.0.0.9, containerStatuses: [{name: mesh, state: {waiting: {}}}, {name: agent, state: {running: {}}}, "
                    + RUNNING
                    + "]",
                1))
        .isEqualTo(new State.Ready(HostAndPort.fromParts("127.0.0.9", 7447), Optional.empty()));
  }

  @Test
  void oneFailedPullIsForgiven() {
    String status =
        "containerStatuses: [{name: agent, image: 'a:1', state: {waiting: {reason: ErrImagePull, message: '401'}}}]";

    assertThat(of(status, 5)).isInstanceOf(State.Starting.class);
    assertThat(of(status, 60))
        .isEqualTo(
            new State.Failed(
                FailureClass.FAILURE_CLASS_IMAGE_UNAVAILABLE,
                "The image a:1 cannot be pulled: ErrImagePull: 401"));
  }

  @Test
  void aPodThatNeverStartsSaysWhy() {
    String status =
        "conditions: [{type: PodScheduled, status: 'False', message: Insufficient memory}]";

    assertThat(of(status, 10)).isEqualTo(new State.Starting("Insufficient memory"));
    assertThat(of(status, 301))
        .isInstanceOfSatisfying(
            State.Failed.class,
            failed -> assertThat(failed.message()).endsWith("5m: Insufficient memory"));
  }

  @Test
  void evictionAndTheAgentsDeathAreLosses() {
    assertThat(of("phase: Failed, reason: Evicted", 10)).isInstanceOf(State.Lost.class);
    assertThat(
            of(
                "containerStatuses: [{name: agent, state: {terminated: {exitCode: 137, reason: OOMKilled}}}, "
                    + RUNNING
                    + "]",
                10))
        .isEqualTo(new State.Lost("The agent's container ended with code 137 (OOMKilled)."));
  }
}
