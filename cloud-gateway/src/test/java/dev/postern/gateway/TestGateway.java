package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import dev.postern.gateway.access.Caller;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.api.JobServiceGrpc;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.tunnel.EnrolRequest;
import dev.postern.proto.tunnel.EnrolResponse;
import dev.postern.proto.tunnel.EnrolmentServiceGrpc;
import dev.postern.support.config.Section;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Keys;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.pki.Tls;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A real gateway on loopback, with a clock that the test moves. */
final class TestGateway implements AutoCloseable {
  final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
  private final Path data;
  private final List<ManagedChannel> channels = new ArrayList<>();
  Gateway gateway;

  TestGateway(Path data) throws IOException {
    this.data = data;
    start();
  }

  private void start() throws IOException {
    String settings =
        "listen = \"127.0.0.1:0\", tunnelListen = \"127.0.0.1:0\", heartbeat = 30s, lease = 2m, retention = 7d";
    gateway =
        Gateway.start(GatewayConfig.from(Section.parse("test", settings, data), data), now::get);
  }

  void restart() throws IOException {
    gateway.close();
    start();
  }

  void advance(Duration time) {
    now.updateAndGet(before -> before.plus(time));
  }

  String token(String tenant) {
    return gateway.tokens().create(new Caller(tenant, "test"), Optional.empty());
  }

  ManagedChannel channel(Optional<Identity> identity) throws IOException {
    String pin =
        Keys.fingerprint(
            Pem.certificates("ca", Files.readAllBytes(data.resolve("ca.pem")))
                .getFirst()
                .getPublicKey());
    channels.add(
        Tls.grpcChannel(
                HostAndPort.fromParts("127.0.0.1", gateway.tunnelPort()),
                PinnedTrust.of(pin),
                identity)
            .build());
    return channels.getLast();
  }

  JobServiceGrpc.JobServiceBlockingStub api(String token) throws IOException {
    Metadata headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
    return JobServiceGrpc.newBlockingStub(channel(Optional.empty()))
        .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  @CanIgnoreReturnValue
  EnrolResponse enrol(KeyPair keys, String secret) throws IOException {
    return EnrolmentServiceGrpc.newBlockingStub(channel(Optional.empty()))
        .enrol(
            EnrolRequest.newBuilder()
                .setCertificateRequest(ByteString.copyFrom(Keys.certificateRequest(keys)))
                .setToken(secret)
                .build());
  }

  Identity newRunner(String tenant) throws IOException {
    KeyPair keys = Keys.generate();
    EnrolResponse answer =
        enrol(
            keys,
            gateway.enrolments().createToken(tenant, "default", 1, Duration.ofHours(1)).secret());
    return new Identity(
        keys.getPrivate(), Pem.certificates("answer", answer.getCertificate().toByteArray()));
  }

  static SubmitJobRequest request() {
    return SubmitJobRequest.newBuilder()
        .setSpec(
            JobSpec.newBuilder()
                .setSource(
                    Source.newBuilder()
                        .setGit(GitSource.newBuilder().setUrl("https://git.example/shop")))
                .putSecrets("KEY", "a-secret-value"))
        .build();
  }

  static void assertStatus(Status.Code expected, ThrowingCallable call) {
    assertThatThrownBy(call)
        .satisfies(
            thrown -> assertThat(Status.fromThrowable(thrown).getCode()).isEqualTo(expected));
  }

  @Override
  public void close() {
    channels.forEach(ManagedChannel::shutdownNow);
    gateway.close();
  }
}
