package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Action;
import dev.postern.proto.Artifact;
import dev.postern.proto.Attestation;
import dev.postern.proto.Decision;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Nothing;
import dev.postern.proto.Opening;
import dev.postern.proto.Outcome;
import dev.postern.proto.Reply;
import dev.postern.proto.Session;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.GetAttestationRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.RequestArtifactsRequest;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.api.TakeStepRequest;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Keys;
import dev.postern.support.signing.SignedPayloads;
import dev.postern.support.signing.Signer;
import io.grpc.Status;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What the gateway does with requests for held artifacts, and with signed jobs, on both databases.
 */
class ArtifactRequestsTest {
  @TempDir Path data;

  private static RequestArtifactsRequest asking(String job, int from, int to) {
    return RequestArtifactsRequest.newBuilder()
        .setJobId(job)
        .setReason("for the pull request")
        .addAllArtifacts(IntStream.range(from, to).mapToObj(index -> "a" + index).toList())
        .build();
  }

  @ParameterizedTest
  @EnumSource
  void aRequestReachesItsRunnerEvenOneThatWasAwayAndIsLimitedInRate(Storage storage)
      throws Exception {
    try (TestGateway gateway = new TestGateway(data, storage.settings())) {
      var api = gateway.api(gateway.token("acme"));
      String job = api.submitJob(TestGateway.request()).getJob().getId();
      Identity identity = gateway.newRunner("acme");
      FakeRunner runner = new FakeRunner(gateway, identity);
      AttemptId attempt = runner.next().getOffer().getAttempt();
      for (int index = 0; index <= 100; index++) {
        runner.send(
            attempt,
            index + 1,
            Event.newBuilder()
                .setArtifact(
                    Artifact.newBuilder()
                        .setId("a" + index)
                        .setDecision(Decision.DECISION_HELD)
                        .setAwaitsRequest(true)));
      }
      runner.send(
          attempt,
          102,
          Event.newBuilder()
              .setResult(
                  Result.newBuilder()
                      .setOutcome(Outcome.OUTCOME_FAILED)
                      .setConsoleUrl("https://console.example")
                      .setAttestation(Attestation.newBuilder().setResult("{}"))));
      runner.leave();

      Job asked = api.requestArtifacts(asking(job, 0, 100)).getJob();
      assertThat(asked.getArtifactsList()).filteredOn(Artifact::getAwaitsRequest).hasSize(1);
      assertThat(asked.getReportUrl()).isEqualTo("https://console.example/jobs/" + job);
      assertThat(
              api.getAttestation(GetAttestationRequest.newBuilder().setJobId(job).build())
                  .getAttestation()
                  .getResult())
          .isEqualTo("{}");
      assertThat(api.requestArtifacts(asking(job, 0, 100)).getJob())
          .as("a repeat costs nothing")
          .isEqualTo(asked);
      TestGateway.assertStatus(
          Status.Code.RESOURCE_EXHAUSTED, () -> api.requestArtifacts(asking(job, 100, 101)));
      TestGateway.assertStatus(
          Status.Code.NOT_FOUND, () -> api.requestArtifacts(asking(job, 101, 102)));

      runner = new FakeRunner(gateway, identity);
      assertThat(runner.next().hasHeldArtifacts()).isTrue();
      ReleaseRequest first = runner.next().getReleaseRequest();
      assertThat(List.of(first.getRequester(), first.getReason(), first.getArtifactsCount()))
          .isEqualTo(List.of("acme/api", "for the pull request", 100));
      runner.acknowledge(first);
      runner.beat();
      gateway.advance(Duration.ofHours(1));
      var _ = api.requestArtifacts(asking(job, 100, 101));
      runner.leave();
      runner = new FakeRunner(gateway, identity);
      assertThat(runner.next().hasHeldArtifacts()).isTrue();
      assertThat(runner.next().getReleaseRequest()).as("in case of a restore").isEqualTo(first);
      assertThat(runner.next().getReleaseRequest().getArtifactsList()).containsExactly("a100");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSignedJobAndItsStepsReachTheRunnerAsTheyWereSigned(Storage storage) throws Exception {
    try (TestGateway gateway = new TestGateway(data, storage.settings())) {
      Signer signer = new Signer(Keys.generate().getPrivate(), gateway.now::get);
      JobSpec spec =
          TestGateway.request().getSpec().toBuilder()
              .setSession(Session.getDefaultInstance())
              .build();
      Function<JobSpec, SubmitJobRequest> signed =
          job ->
              SubmitJobRequest.newBuilder()
                  .setSpec(JobSpec.newBuilder().setSignature(signer.job(job, "default")))
                  .build();
      SubmitJobRequest request = signed.apply(spec);
      var api = gateway.api(gateway.token("acme"));
      String job = api.submitJob(request).getJob().getId();
      FakeRunner runner = new FakeRunner(gateway, gateway.newRunner("acme"));
      Offer offer = runner.next().getOffer();
      assertThat(offer.getSpec())
          .isEqualTo(spec.toBuilder().setSignature(request.getSpec().getSignature()).build());
      assertThat(job).isEqualTo(SignedPayloads.job(request.getSpec().getSignature()).getId());

      runner.send(offer.getAttempt(), 1, Event.newBuilder().setOpened(Opening.OPENING_READY));
      var step =
          signer.step(
              job, "look", Action.newBuilder().setSnapshot(Nothing.getDefaultInstance()).build());
      var reply =
          CompletableFuture.supplyAsync(() ->
              api.takeStep(TakeStepRequest.newBuilder().setJobId(job).setSignature(step).build()));
      assertThat(runner.next().getOrder().getSignature()).isEqualTo(step);
      runner.send(
          offer.getAttempt(),
          2,
          Event.newBuilder().setReply(Reply.newBuilder().setId("look").setNumber(1)));
      assertThat(reply.get().getReply().getId()).isEqualTo("look");

      TestGateway.assertStatus(Status.Code.ALREADY_EXISTS, () -> api.submitJob(request));
      TestGateway.assertStatus(
          Status.Code.INVALID_ARGUMENT,
          () -> api.submitJob(signed.apply(spec).toBuilder().setPool("other").build()));
      gateway.call(
          gateway.token("acme", Scope.SCOPE_MANAGE),
          "PUT",
          "/v1/repositories/shop",
          "{\"url\": \"https://git.example/shop\", \"requirements\": [{\"text\": \"It adds up\"}]}");
      assertThatThrownBy(() -> api.submitJob(signed.apply(spec)))
          .hasMessageContaining("cannot be added to a signed job");
    }
  }
}
