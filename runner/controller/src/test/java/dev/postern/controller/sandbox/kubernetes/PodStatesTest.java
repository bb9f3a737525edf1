package dev.postern.controller.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.document.Labels;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Finished;
import dev.postern.support.job.JobFailure;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodStatesTest {
  private static final String RUNNING =
      "{name: app, state: {running: {}}}, {name: browser, state: {running: {}}}";
  private static final PodSettings SETTINGS = Fixtures.of("").config().defaults();

  private static State of(String status, int seconds) {
    Pod pod =
        new KubernetesSerialization()
            .unmarshal(
                "metadata: {name: a, creationTimestamp: '"
                    + Fixtures.NOW
                    + "'}\n"
                    + "spec: {containers: [{name: agent, resources: {limits: {memory: 1Gi}}}]}\nstatus: {"
                    + status
                    + "}",
                Pod.class);
    return PodStates.of(pod, Fixtures.NOW.plusSeconds(seconds), SETTINGS);
  }

  private static String failure(String status, int seconds) {
    State.Failed failed = (State.Failed) of(status, seconds);
    return Labels.of(failed.failureClass()) + " " + failed.message();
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
  void aFailedPullIsForgivenForAWhileAndARefusedOneIsNot() {
    String status =
        "containerStatuses: [{name: agent, image: 'a:1', state: {waiting: {reason: ErrImagePull, message: 'connection reset'}}}]";
    assertThat(of(status, 5)).isEqualTo(new State.Starting(Waiting.WAITING_IMAGE));
    assertThat(failure(status, 61))
        .isEqualTo(
            "image-unavailable The image a:1 cannot be pulled: ErrImagePull: connection reset");
    assertThat(failure(status.replace("connection reset", "401 Unauthorized"), 1))
        .startsWith("image-unavailable");
  }

  @ParameterizedTest
  @CsvSource({
    "Insufficient memory, pod-unschedulable",
    "pod has unbound immediate PersistentVolumeClaims, volume-unavailable"
  })
  void aPodThatNoNodeTakesSaysWhy(String message, String expected) {
    String status = "conditions: [{type: PodScheduled, status: 'False', message: " + message + "}]";
    assertThat(of(status, 10)).isEqualTo(new State.Starting(Waiting.WAITING_SCHEDULING));
    assertThat(failure(status, 301)).startsWith(expected).endsWith("5m: " + message);
  }

  @Test
  void onlyThePodsOwnExcessIsAFailureAndTheRestIsALoss() {
    assertThat(
            of(
                "phase: Failed, reason: Evicted, message: 'The node was low on resource: ephemeral-storage.'",
                10))
        .isInstanceOf(State.Lost.class);
    assertThat(
            failure(
                "reason: Evicted, message: 'Usage of EmptyDir volume workspace exceeds the limit 1Gi'",
                10))
        .startsWith("disk-limit");
    String ended =
        "containerStatuses: [{name: agent, state: {terminated: {exitCode: 137, reason: Error}}}, "
            + RUNNING
            + "]";
    assertThat(of(ended, 10)).isInstanceOf(State.Lost.class);
    assertThat(failure(ended.replace("Error", "OOMKilled"), 10))
        .isEqualTo("out-of-memory The agent container ran out of memory; its limit is 1Gi.");
  }

  private static State afterAFailedTask(String agent) {
    String pod =
        """
        metadata: {name: a, creationTimestamp: '%s', annotations: {postern.dev/service-0: seed}}
        spec: {initContainers: [{name: agent, restartPolicy: Always}, {name: service-0}]}
        status:
          podIP: 127.0.0.9
          initContainerStatuses: [{name: agent, state: {%s}}, {name: service-0, state: {terminated: {exitCode: 3}}}]
        """
            .formatted(Fixtures.NOW, agent);
    return PodStates.of(
        new KubernetesSerialization().unmarshal(pod, Pod.class), Fixtures.NOW, SETTINGS);
  }

  @Test
  void aFailedTaskThatOthersWaitForIsTheAgentsToReportWhileItRuns() {
    assertThat(afterAFailedTask("running: {}")).isInstanceOf(State.Ready.class);
    assertThat(((State.Failed) afterAFailedTask("terminated: {exitCode: 143}")).message())
        .startsWith("The service seed exited with code 3");
  }

  @ParameterizedTest
  @CsvSource({
    "403, exceeded quota: q, 0, quota",
    "403, exceeded quota: q, 600, quota-exceeded",
    "403, failed quota: must specify limits.cpu, 0, pod-rejected",
    "403, cannot create resource pods, 0, kubernetes-forbidden",
    "403, violates PodSecurity, 0, pod-rejected",
    "503, no, 0, cluster",
    "-1, refused, 300, sandbox-failed",
    "409, already exists, 0, created"
  })
  void eachRefusalToCreateHasItsClassAndDeadline(
      int code, String message, int seconds, String expected) {
    try {
      assertThat(
              CreateErrors.classify(code, message, Duration.ofSeconds(seconds), SETTINGS)
                  .map(Labels::of)
                  .orElse("created"))
          .isEqualTo(expected);
    } catch (JobFailure e) {
      assertThat(Labels.of(e.failureClass())).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {"137; ; true", "1; ; false", "137; {type: DisruptionTarget, status: 'True'}; false"})
  void aKillThatNothingElseExplainsIsPutDownToMemory(int code, String condition, boolean memory) {
    Pod pod =
        new KubernetesSerialization()
            .unmarshal(
                "metadata: {name: a}\nspec: {containers: [{name: app, resources: {limits: {memory: 4Gi}}}]}\nstatus: {conditions: [%s], containerStatuses: [{name: app, state: {terminated: {exitCode: %d, reason: Error}}}]}"
                    .formatted(requireNonNullElse(condition, ""), code),
                Pod.class);

    assertThat(
            PodStates.outOfMemoryFailure(pod, Finished.newBuilder().setKilled(true).build())
                .map(JobFailure::getMessage))
        .isEqualTo(
            Optional.of(
                    "The app container was killed, most likely for running out of memory; its limit is 4Gi.")
                .filter(_ -> memory));
  }
}
