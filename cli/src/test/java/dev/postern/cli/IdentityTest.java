package dev.postern.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.options.RunnerOptions;
import dev.postern.client.GatewayClient;
import dev.postern.controller.Controller;
import dev.postern.controller.RunnerConfig;
import dev.postern.controller.context.ProcessContext;
import dev.postern.document.Document;
import dev.postern.gateway.Gateway;
import dev.postern.gateway.GatewayConfig;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.Waiting;
import dev.postern.proto.admin.Authority;
import dev.postern.proto.admin.RunnerList;
import dev.postern.proto.admin.RunnerRecord;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.config.Section;
import dev.postern.support.pki.EnrolmentToken;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/**
 * A real controller's key and certificates, against a real gateway whose clock and answers the test
 * can spoil.
 */
class IdentityTest {
  @TempDir Path directory;
  private final AtomicInteger enrolments = new AtomicInteger();
  private final AtomicInteger streams = new AtomicInteger();
  private volatile boolean loseReplies;
  private volatile Duration skew = Duration.ZERO;
  private Gateway gateway;
  private String admin;
  private EnrolmentToken token;

  @BeforeEach
  void start() throws IOException {
    gateway =
        Gateway.start(
            GatewayConfig.from(
                Section.parse(
                    "test",
                    "listen = \"127.0.0.1:0\", tunnelListen = \"127.0.0.1:0\", heartbeat = 1s",
                    directory),
                directory.resolve("gateway")),
            () -> Instant.now().plus(skew),
            new ServerInterceptor() {
              @Override
              public <Q, A> ServerCall.Listener<Q> interceptCall(
                  ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                boolean enrol = "Enrol".equals(call.getMethodDescriptor().getBareMethodName());
                (enrol ? enrolments : streams).incrementAndGet();
                return next.startCall(
                    !enrol || !loseReplies
                        ? call
                        : new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
                          @Override
                          public void sendMessage(A lost) {}
                        },
                    headers);
              }
            });
    admin =
        gateway
            .tokens()
            .create("", TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_ADMIN).build())
            .getSecret();
    token =
        EnrolmentToken.parse(
            gateway
                .tokens()
                .create(
                    "acme", TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_ENROL).build())
                .getSecret());
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  /** The token is given at every start, as Helm gives it. */
  private Controller runner(String data) throws IOException {
    return Controller.start(
        RunnerConfig.from(
            Section.parse(
                "test",
                "driver = local, local.isolation = none, tunnel.transport = grpc, gateway = \"127.0.0.1:"
                    + gateway.tunnelPort()
                    + "\"",
                directory),
            Optional.empty(),
            directory.resolve(data)),
        Optional.of(token),
        new ProcessContext(System.getenv(), directory, InstantSource.system(), _ -> {}));
  }

  @CanIgnoreReturnValue
  private String asAdmin(String method, String path) throws Exception {
    try (HttpClient client = HttpClient.newHttpClient()) {
      return client
          .send(
              HttpRequest.newBuilder(gateway.url().resolve("/v1/admin/" + path))
                  .header("Authorization", "Bearer " + admin)
                  .method(method, HttpRequest.BodyPublishers.noBody())
                  .build(),
              HttpResponse.BodyHandlers.ofString())
          .body();
    }
  }

  @CanIgnoreReturnValue
  private RunnerRecord theOneRunner(Predicate<RunnerRecord> wanted) {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                Document.json("answer", asAdmin("GET", "tenants/acme/runners"))
                    .readInto(RunnerList.newBuilder())
                    .getRunnersList(),
            all -> all.size() == 1 && wanted.test(all.getFirst()))
        .getFirst();
  }

  @Test
  void aLostReplyAndAnExpiredCertificateHealUnaidedAndRevocationDoesNot() throws Exception {
    loseReplies = true;
    try (Controller controller = runner("runner")) {
      theOneRunner(_ -> true);
      // What the gateway issues now ran out yesterday.
      skew = Duration.ofDays(-2);
      loseReplies = false;
      int before = enrolments.get();
      Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> enrolments.get() > before + 1);
      assertThat(streams).hasValue(0);
      skew = Duration.ZERO;

      asAdmin("DELETE", "tenants/acme/runners/" + theOneRunner(RunnerRecord::getConnected).getId());

      assertThat(controller.awaitRefusal()).contains("revoked", "to enrol again");
    }
  }

  @Test
  void theCaIsRotatedAndTheOldOneDestroyedWithNoNewEnrolment() throws Exception {
    try (Controller _ = runner("runner")) {
      theOneRunner(RunnerRecord::getConnected);
      String newest =
          Document.json("answer", asAdmin("POST", "authority/rotate"))
              .readInto(Authority.newBuilder())
              .getFingerprints(0);
      theOneRunner(runner -> runner.getConnected() && runner.getAuthority().equals(newest));
    }
    assertThat(asAdmin("POST", "authority/retire")).doesNotContain(token.authority());
    theOneRunner(runner -> !runner.getConnected());
    Thread.sleep(Duration.ofSeconds(2));
    try (Controller _ = runner("runner")) {
      theOneRunner(RunnerRecord::getConnected);
    }
  }

  @Test
  void aCopyOfARunnerIsRefusedAndTheOriginalKeepsItsStream() throws Exception {
    try (Controller _ = runner("runner")) {
      theOneRunner(RunnerRecord::getConnected);
      Files.copy(
          directory.resolve("runner/identity.key"),
          Files.createDirectory(directory.resolve("copy")).resolve("identity.key"));
      try (Controller _ = runner("copy")) {
        assertThat(theOneRunner(RunnerRecord::hasDuplicateAt).getConnected()).isTrue();
      }
      int before = streams.get();
      // Also longer than gRPC would take to object, if the runner pinged more than the gateway
      // permits.
      Thread.sleep(Duration.ofSeconds(4));
      assertThat(streams).hasValue(before);
    }
  }

  @Test
  void aJobSaysThatItsRunnerIsFrozenAndADrainedOneCanBeDecommissioned() throws Exception {
    var client =
        new GatewayClient(
            gateway.url().toString(),
            gateway
                .tokens()
                .create("acme", TokenRequest.newBuilder().setKind(TokenKind.TOKEN_KIND_API).build())
                .getSecret());
    try (Controller _ = runner("runner");
        ConsoleClient console =
            CommandLine.populateCommand(
                    new RunnerOptions(), "--data=" + directory.resolve("runner"))
                .console()) {
      Awaitility.await().until(() -> console.status().getConnected());
      console.change("drain", "");
      theOneRunner(runner -> runner.getCapacity() == 0);
      console.change("freeze", "");
      Job job =
          client.submit(
              SubmitJobRequest.newBuilder()
                  .setSpec(
                      JobSpec.newBuilder()
                          .setSource(
                              Source.newBuilder()
                                  .setGit(GitSource.newBuilder().setUrl("https://git.example/a"))))
                  .build());
      Awaitility.await()
          .until(() -> client.get(job.getId()).getWaiting() == Waiting.WAITING_FROZEN);
      assertThatThrownBy(() -> console.change("decommission", ""))
          .hasMessageContaining("thaw it first");
      console.change("thaw", "");
      theOneRunner(RunnerRecord::getConnected);

      console.change("decommission", "");

      theOneRunner(RunnerRecord::hasRevokedAt);
      assertThat(console.status().getDecommissioned()).isTrue();
      assertThat(client.get(job.getId()).getAttempt()).isZero();
    }
  }
}
