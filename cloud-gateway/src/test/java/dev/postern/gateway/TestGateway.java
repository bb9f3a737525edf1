package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.proto.api.JobServiceGrpc;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.tunnel.EnrolRequest;
import dev.postern.proto.tunnel.EnrolResponse;
import dev.postern.proto.tunnel.EnrolmentServiceGrpc;
import dev.postern.support.config.Section;
import dev.postern.support.pki.EnrolmentToken;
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
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A real gateway on loopback, with a clock that the test moves. */
final class TestGateway implements AutoCloseable {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
  private final Path data;
  private final List<ManagedChannel> channels = new ArrayList<>();
  Gateway gateway;

  final String settings;

  /** {@code settings} is from {@link Storage}. */
  TestGateway(Path data, String settings) throws IOException {
    this.settings = settings;
    this.data = data;
    start();
  }

  private void start() throws IOException {
    String all =
        settings
            + "listen = \"127.0.0.1:0\", tunnelListen = \"127.0.0.1:0\", heartbeat = 30s, lease = 2m, retention = 7d";
    gateway = Gateway.start(GatewayConfig.from(Section.parse("test", all, data), data), now::get);
  }

  void restart() throws IOException {
    gateway.close();
    start();
  }

  void advance(Duration time) {
    now.updateAndGet(before -> before.plus(time));
  }

  /** With no scopes given, it has all but manage. */
  String token(String tenant, Scope... scopes) {
    return token(
        tenant,
        TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_API).addAllScopes(List.of(scopes)));
  }

  String token(String tenant, TokenRequest.Builder request) {
    return gateway.tokens().create(tenant, request.build()).getSecret();
  }

  String adminToken() {
    return token("", TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_ADMIN));
  }

  String enrolmentSecret(String tenant) {
    return EnrolmentToken.parse(
            token(tenant, TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_ENROL)))
        .secret();
  }

  /** {@code bearer} is empty for no token. */
  HttpResponse<String> call(String bearer, String method, String path, String body)
      throws Exception {
    return call(bearer, method, path, body, "text/plain");
  }

  HttpResponse<String> call(String bearer, String method, String path, String body, String type)
      throws Exception {
    var request =
        HttpRequest.newBuilder(gateway.url().resolve(path))
            .header("Content-Type", type)
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    return CLIENT.send(
        (bearer.isEmpty() ? request : request.header("Authorization", "Bearer " + bearer)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  Stream<String> stream(String bearer, String path) throws Exception {
    return CLIENT
        .send(
            HttpRequest.newBuilder(gateway.url().resolve(path))
                .header("Authorization", "Bearer " + bearer)
                .build(),
            HttpResponse.BodyHandlers.ofLines())
        .body();
  }

  HttpResponse<String> submitOverRest(String bearer, String repository) throws Exception {
    return call(
        bearer,
        "POST",
        "/v1/jobs",
        "{\"source\": {\"git\": \"https://git.example/" + repository + "\"}}");
  }

  /** Each route of /openapi.json, as "METHOD PATH". */
  List<String> routes() throws Exception {
    return JsonParser.parseString(call("", "GET", "/openapi.json", "").body())
        .getAsJsonObject()
        .getAsJsonObject("paths")
        .entrySet()
        .stream()
        .flatMap(path ->
            path.getValue().getAsJsonObject().keySet().stream()
                .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey()))
        .toList();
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
    EnrolResponse answer = enrol(keys, enrolmentSecret(tenant));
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
  public void close() throws IOException {
    channels.forEach(ManagedChannel::shutdownNow);
    gateway.close();
  }
}
