package dev.postern.gateway;

import static dev.postern.gateway.TestGateway.assertStatus;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.net.httpserver.HttpServer;
import dev.postern.document.Document;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.Waiting;
import dev.postern.proto.admin.Tenant;
import dev.postern.proto.admin.Token;
import dev.postern.proto.api.CancelJobRequest;
import dev.postern.proto.api.GetJobRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobServiceGrpc;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.SignArtifactRequest;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Blob;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.job.Capabilities;
import dev.postern.support.job.Failures;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The cloud service's contract: tenants, tokens, limits, order and webhooks. */
@ParameterizedClass
@EnumSource(Storage.class)
class AdminTest {
  private static final String ACME = "/v1/admin/tenants/acme";

  @Parameter Storage storage;
  @TempDir Path data;
  private TestGateway gateway;
  private String admin;
  private JobServiceGrpc.JobServiceBlockingStub api;

  @BeforeEach
  void start() throws Exception {
    gateway = new TestGateway(data, storage.settings());
    admin = gateway.adminToken();
    api = gateway.api(gateway.token("acme"));
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  @CanIgnoreReturnValue
  private String asAdmin(String method, String path, String body) throws Exception {
    HttpResponse<String> answer = gateway.call(admin, method, path, body);
    assertThat(answer.statusCode()).as(answer.body()).isLessThan(300);
    return answer.body();
  }

  @CanIgnoreReturnValue
  private String submit(String repository, boolean supersede) {
    SubmitJobRequest.Builder request = TestGateway.request().toBuilder().setSupersede(supersede);
    request
        .getSpecBuilder()
        .getSourceBuilder()
        .getGitBuilder()
        .setUrl("https://git.example/" + repository);
    return api.submitJob(request.build()).getJob().getId();
  }

  private Job job(String id) {
    return api.getJob(GetJobRequest.newBuilder().setId(id).build()).getJob();
  }

  @Test
  void aTokenDoesOnlyWhatItsScopesAllowUntilItIsRevoked() throws Exception {
    Token token =
        Document.json(
                "answer",
                asAdmin("POST", ACME + "/tokens", "{\"kind\": \"api\", \"scopes\": [\"read\"]}"))
            .readInto(Token.newBuilder())
            .build();

    assertThat(gateway.call(token.getSecret(), "GET", "/v1/jobs", "").statusCode()).isEqualTo(200);
    assertThat(gateway.call(token.getSecret(), "POST", "/v1/jobs", "{}").body())
        .contains("lacks the scope submit");
    assertStatus(
        Status.Code.PERMISSION_DENIED,
        () -> gateway.api(token.getSecret()).submitJob(TestGateway.request()));
    assertThat(asAdmin("GET", ACME + "/tokens", ""))
        .contains(token.getId())
        .doesNotContain(token.getSecret());
    assertThat(gateway.call(admin, "POST", ACME + "/tokens", "{\"kind\": \"admin\"}").statusCode())
        .isEqualTo(400);
    assertThat(gateway.call(admin, "GET", "/v1/jobs", "").statusCode()).isEqualTo(401);

    asAdmin("DELETE", ACME + "/tokens/" + token.getId(), "");
    assertThat(gateway.call(token.getSecret(), "GET", "/v1/jobs", "").statusCode()).isEqualTo(401);
  }

  @Test
  void aTenantsLimitsHoldAndTouchNoOtherTenant() throws Exception {
    asAdmin("PUT", ACME, "{\"maxQueued\": 1, \"maxRunning\": 1, \"requestsPerSecond\": 5}");
    FakeRunner first = new FakeRunner(gateway, gateway.newRunner("acme"));
    submit("a", false);
    AttemptId running = first.next().getOffer().getAttempt();
    FakeRunner second = new FakeRunner(gateway, gateway.newRunner("acme"));
    String queued = submit("a", false);

    assertThat(job(queued).getWaiting()).isEqualTo(Waiting.WAITING_TENANT_LIMIT);
    assertThat(second.beat().hasHeartbeat()).isTrue();
    assertThatThrownBy(() -> submit("a", false))
        .hasMessageContaining("1 jobs queued, which is its limit");
    assertThatThrownBy(() -> IntStream.range(0, 10).forEach(_ -> job(queued)))
        .hasMessageContaining("5 requests a second");
    assertThat(gateway.api(gateway.token("other")).submitJob(TestGateway.request()).hasJob())
        .isTrue();
    gateway.advance(Duration.ofSeconds(60));
    first.send(running, 1, FakeRunner.passed());
    Awaitility.await()
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> job(queued).getState() == JobState.JOB_STATE_RUNNING);
  }

  @Test
  void oneRepositorysFloodDoesNotHoldUpAnother() throws Exception {
    List<String> flood =
        List.of(submit("busy", false), submit("busy", false), submit("busy", false));
    String lone = submit("quiet", false);
    FakeRunner runner = new FakeRunner(gateway, gateway.newRunner("acme"));
    List<String> order = new ArrayList<>();
    while (order.size() < 4) {
      AttemptId attempt = runner.next().getOffer().getAttempt();
      order.add(attempt.getJobId());
      runner.send(attempt, 1, FakeRunner.passed());
    }

    assertThat(order).containsExactly(flood.get(0), lone, flood.get(1), flood.get(2));
  }

  @Test
  void aNewerJobSupersedesTheRunningAndTheQueuedOnesOfItsRef() throws Exception {
    FakeRunner runner = new FakeRunner(gateway, gateway.newRunner("acme"));
    String running = submit("shop", false);
    AttemptId attempt = runner.next().getOffer().getAttempt();
    String queued = submit("shop.git", false);
    String other = submit("bank", false);
    String newer = submit("shop", true);

    assertThat(runner.next().getCancel().getAttempt()).isEqualTo(attempt);
    runner.send(
        attempt,
        1,
        Event.newBuilder()
            .setResult(
                Result.newBuilder()
                    .setOutcome(Outcome.OUTCOME_CANCELLED)
                    .setFailure(
                        Failures.of(Phase.PHASE_SETUP, FailureClass.FAILURE_CLASS_CANCELLED, ""))));
    assertThat(List.of(job(running), job(queued)))
        .allMatch(job ->
            job.getSupersededBy().equals(newer)
                && job.getFailure().getFailureClass() == FailureClass.FAILURE_CLASS_SUPERSEDED);
    assertThat(job(other).getCancelRequested()).isFalse();
  }

  @Test
  void aJobWaitsForARunnerThatKnowsItsFeatures() throws Exception {
    SubmitJobRequest.Builder newer = TestGateway.request().toBuilder();
    newer.getSpecBuilder().getSourceBuilder().getGitBuilder().setCommit("1".repeat(40));
    String id = api.submitJob(newer.build()).getJob().getId();
    String plain = submit("shop", false);
    FakeRunner old =
        new FakeRunner(
            gateway,
            gateway.newRunner("acme"),
            Sets.difference(Capabilities.ALL, Set.of("GitSource.commit")));

    assertThat(old.next().getOffer().getAttempt().getJobId()).isEqualTo(plain);
    assertThat(job(id).getWaiting()).isEqualTo(Waiting.WAITING_OUTDATED);
    assertThat(
            new FakeRunner(gateway, gateway.newRunner("acme"))
                .next()
                .getOffer()
                .getAttempt()
                .getJobId())
        .isEqualTo(id);
  }

  @Test
  void aWebhookIsSignedAndRepeatedUntilItIsTaken() throws Exception {
    record Call(String id, String time, String signature, String body) {}
    List<Call> calls = new CopyOnWriteArrayList<>();
    HttpServer service =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.createContext(
        "/",
        exchange -> {
          var headers = exchange.getRequestHeaders();
          calls.add(
              new Call(
                  headers.getFirst("webhook-id"),
                  headers.getFirst("webhook-timestamp"),
                  headers.getFirst("webhook-signature"),
                  new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
          exchange.sendResponseHeaders(calls.size() == 1 ? 500 : 204, -1);
          exchange.close();
        });
    service.start();
    try {
      String settings =
          "{\"webhookUrl\": \"http://127.0.0.1:" + service.getAddress().getPort() + "/hook\"}";
      String secret =
          Document.json("answer", asAdmin("PUT", ACME, settings))
              .readInto(Tenant.newBuilder())
              .getWebhookSecret();
      assertThat(asAdmin("PUT", ACME, settings) + asAdmin("GET", ACME, ""))
          .doesNotContain("whsec_");
      String id =
          api.cancelJob(CancelJobRequest.newBuilder().setId(submit("shop", false)).build())
              .getJob()
              .getId();
      Awaitility.await().until(() -> !calls.isEmpty());
      gateway.restart();
      gateway.advance(Duration.ofMinutes(1));
      Awaitility.await().until(() -> calls.size() == 2);

      Call last = calls.getLast();
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(
          new SecretKeySpec(
              Base64.getDecoder().decode(secret.replace("whsec_", "")), "HmacSHA256"));
      assertThat(last.signature())
          .isEqualTo(
              "v1,"
                  + Base64.getEncoder()
                      .encodeToString(
                          mac.doFinal(
                              (last.id() + "." + last.time() + "." + last.body())
                                  .getBytes(UTF_8))));
      assertThat(last.id()).isEqualTo(calls.getFirst().id());
      assertThat(last.body())
          .contains("\"type\":\"job.finished\"", id, "\"outcome\":\"cancelled\"");
    } finally {
      service.stop(0);
    }
  }

  @Test
  void aSignedUrlWorksWithNoTokenUntilItsTenantIsDeleted() throws Exception {
    String id = submit("shop", false);
    String kept = gateway.token("other");
    FakeRunner runner = new FakeRunner(gateway, gateway.newRunner("acme"));
    Blob blob = FakeRunner.blob(runner.next().getOffer().getAttempt(), "text");
    runner.upload(blob, 0, "text");
    runner.send(blob.getAttempt(), 1, FakeRunner.released("setup.log", blob));
    String url =
        api.signArtifact(
                SignArtifactRequest.newBuilder().setJobId(id).setArtifact("setup.log").build())
            .getUrl();

    assertThat(gateway.call("", "GET", url, "").body()).isEqualTo("text");
    assertThat(
            gateway
                .call("", "GET", url.replace("Expires=300", "Expires=999") + "A", "")
                .statusCode())
        .isEqualTo(403);
    if (storage == Storage.SQLITE_AND_DISK) {
      gateway.advance(Duration.ofMinutes(5));
      assertThat(gateway.call("", "GET", url, "").body()).contains("has expired");
      gateway.advance(Duration.ofMinutes(-5));
    }

    asAdmin("DELETE", ACME, "");
    assertThatThrownBy(runner::next).hasMessageContaining("revoked");
    assertStatus(Status.Code.UNAUTHENTICATED, () -> job(id));
    Awaitility.await().until(() -> gateway.call(admin, "PUT", ACME, "{}").statusCode() == 200);
    assertThat(gateway.call("", "GET", url, "").statusCode()).isEqualTo(404);
    assertThat(gateway.call(gateway.token("acme"), "GET", "/v1/jobs", "").body())
        .doesNotContain(id);
    assertThat(data.resolve("artifacts/" + id)).doesNotExist();
    assertThat(gateway.call(kept, "GET", "/v1/jobs", "").statusCode()).isEqualTo(200);
  }

  @Test
  void aTenantsOwnRetentionWinsAndPoolsAndPagesAreListed() throws Exception {
    asAdmin("PUT", ACME, "{\"retention\": \"1h\"}");
    asAdmin("PUT", "/v1/admin/tenants/bank", "{}");
    asAdmin("PUT", ACME + "/pools/default", "{\"description\": \"Frankfurt\"}");
    String id = submit("shop", false);
    assertThat(asAdmin("GET", ACME + "/pools", "")).contains("Frankfurt", "\"queued\": 1");
    assertThat(asAdmin("GET", "/v1/admin/tenants?pageSize=1", ""))
        .contains("\"nextPageToken\": \"acme\"")
        .doesNotContain("bank");
    assertThat(asAdmin("GET", "/v1/admin/tenants?pageToken=acme", ""))
        .contains("bank")
        .doesNotContain("acme");
    api.cancelJob(CancelJobRequest.newBuilder().setId(id).build());

    gateway.advance(Duration.ofHours(2));
    Awaitility.await().untilAsserted(() -> assertStatus(Status.Code.NOT_FOUND, () -> job(id)));
  }

  @Test
  void itDescribesItselfAndEveryDescribedRouteNeedsItsToken() throws Exception {
    var channel = gateway.channel(Optional.empty());
    assertThat(
            HealthGrpc.newBlockingStub(channel)
                .check(HealthCheckRequest.getDefaultInstance())
                .getStatus())
        .hasToString("SERVING");
    var reflection = ServerReflectionGrpc.newBlockingV2Stub(channel).serverReflectionInfo();
    reflection.write(ServerReflectionRequest.newBuilder().setListServices("").build());
    assertThat(reflection.read().toString()).contains("postern.api.v1.JobService");

    String tenants = gateway.token("acme");
    List<String> routes = gateway.routes();
    assertThat(routes).hasSizeGreaterThan(20);
    for (String route : routes.stream().filter(each -> !each.contains("{ticket}")).toList()) {
      String[] parts = route.replaceAll("\\{\\w+}", "acme").split(" ", 2);
      assertThat(
              gateway
                  .call(route.contains("/admin/") ? tenants : admin, parts[0], parts[1], "")
                  .statusCode())
          .as(route)
          .isEqualTo(401);
    }
  }
}
