package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Blob;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.GetBlobStatusRequest;
import dev.postern.proto.tunnel.Heartbeat;
import dev.postern.proto.tunnel.Hello;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.proto.tunnel.RequestReceived;
import dev.postern.proto.tunnel.Result;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.proto.tunnel.UploadBlobRequest;
import dev.postern.support.Version;
import dev.postern.support.job.Capabilities;
import dev.postern.support.pki.Identity;
import dev.postern.support.storage.Digests;
import io.grpc.stub.BlockingClientCall;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A fake runner: it speaks the real tunnel, and says what the test tells it to. */
final class FakeRunner {
  private final TunnelServiceGrpc.TunnelServiceBlockingV2Stub stub;
  private final BlockingClientCall<ConnectRequest, ConnectResponse> stream;

  FakeRunner(TestGateway gateway, Identity identity, AttemptId... held) throws Exception {
    this(gateway, identity, Capabilities.ALL, held);
  }

  FakeRunner(TestGateway gateway, Identity identity, Set<String> capabilities, AttemptId... held)
      throws Exception {
    stub = TunnelServiceGrpc.newBlockingV2Stub(gateway.channel(Optional.of(identity)));
    stream = stub.connect();
    stream.write(
        ConnectRequest.newBuilder()
            .setHello(
                Hello.newBuilder()
                    .setProtocol(Version.PROTOCOL)
                    .setCapacity(1)
                    .addAllCapabilities(capabilities)
                    .addAllHeld(List.of(held)))
            .build());
    assertThat(next().hasWelcome()).isTrue();
  }

  @CanIgnoreReturnValue
  ConnectResponse next() throws Exception {
    return stream.read(20, TimeUnit.SECONDS);
  }

  /** Returns the gateway's next message, which is its answer unless something else was pending. */
  @CanIgnoreReturnValue
  ConnectResponse send(AttemptId attempt, long sequence, Event.Builder event) throws Exception {
    stream.write(
        ConnectRequest.newBuilder()
            .setEvent(event.setAttempt(attempt).setSequence(sequence))
            .build());
    return next();
  }

  @CanIgnoreReturnValue
  ConnectResponse beat(AttemptId... held) throws Exception {
    stream.write(
        ConnectRequest.newBuilder()
            .setHeartbeat(Heartbeat.newBuilder().addAllHeld(List.of(held)))
            .build());
    return next();
  }

  void acknowledge(ReleaseRequest request) throws Exception {
    stream.write(
        ConnectRequest.newBuilder()
            .setRequestReceived(RequestReceived.newBuilder().setId(request.getId()))
            .build());
  }

  void leave() {
    stream.cancel("gone", null);
  }

  long received(Blob blob) throws Exception {
    return stub.getBlobStatus(GetBlobStatusRequest.newBuilder().setBlob(blob).build())
        .getReceived();
  }

  void upload(Blob blob, long offset, String data) throws Exception {
    var call = stub.uploadBlob();
    call.write(
        UploadBlobRequest.newBuilder()
            .setBlob(blob)
            .setOffset(offset)
            .setData(ByteString.copyFromUtf8(data))
            .build());
    call.halfClose();
    while (call.read() != null) {}
  }

  static Event.Builder passed() {
    return Event.newBuilder().setResult(Result.newBuilder().setOutcome(Outcome.OUTCOME_PASSED));
  }

  static Event.Builder phaseEnded() {
    return Event.newBuilder().setPhaseEnded(PhaseTime.newBuilder().setName(Phase.PHASE_SETUP));
  }

  static Blob blob(AttemptId attempt, String content) {
    return Blob.newBuilder()
        .setAttempt(attempt)
        .setSha256(Digests.of(content))
        .setSize(content.length())
        .build();
  }

  static Event.Builder released(String name, Blob blob) {
    return Event.newBuilder()
        .setArtifact(
            Artifact.newBuilder()
                .setId("a1")
                .setKind(ArtifactKind.ARTIFACT_KIND_LOG)
                .setDecision(Decision.DECISION_RELEASED)
                .setName(name)
                .setSha256(blob.getSha256())
                .setSize(blob.getSize()));
  }
}
