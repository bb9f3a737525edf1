package dev.postern.gateway;

import static dev.postern.gateway.TestGateway.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.CancelJobRequest;
import dev.postern.proto.api.WatchJobRequest;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Blob;
import dev.postern.support.pki.Identity;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two gateways on one PostgreSQL and one bucket. Neither looks for work by itself within these
 * tests' time limits.
 */
class ReplicasTest {
  private TestGateway one;
  private TestGateway two;
  private String token;

  @BeforeEach
  void start(@TempDir Path data) throws Exception {
    String settings = Storage.POSTGRES_AND_S3.settings();
    one = new TestGateway(data.resolve("one"), settings);
    two = new TestGateway(data.resolve("two"), settings);
    token = one.token("acme");
  }

  @AfterEach
  void stop() throws IOException {
    one.close();
    two.close();
  }

  @Test
  void eitherServesAnyCallerAndAnyRunner() throws Exception {
    FakeRunner runner = new FakeRunner(two, one.newRunner("acme"));
    var api = one.api(token);
    String id = api.submitJob(TestGateway.request()).getJob().getId();
    Blob blob = FakeRunner.blob(runner.next().getOffer().getAttempt(), "text");
    runner.upload(blob, 0, "text");
    runner.send(blob.getAttempt(), 1, FakeRunner.released("setup.log", blob));
    var watch =
        api.withDeadlineAfter(Duration.ofSeconds(10))
            .watchJob(WatchJobRequest.newBuilder().setId(id).build());
    assertThat(watch.next().getJob().getArtifactsCount()).isEqualTo(1);
    api.cancelJob(CancelJobRequest.newBuilder().setId(id).build());

    assertThat(runner.next().hasCancel()).isTrue();
    runner.send(blob.getAttempt(), 2, FakeRunner.passed());
    assertThat(Iterators.getLast(watch).getJob().getOutcome()).isEqualTo(Outcome.OUTCOME_PASSED);
    assertThat(one.call(token, "GET", "/v1/jobs/" + id + "/artifacts/setup.log", "").body())
        .isEqualTo("text");
  }

  @Test
  void racingReplicasMakeEachJobOnceAndGiveItToOneRunner() throws Exception {
    List<TestGateway> replicas = List.of(one, two);
    var apis = List.of(one.api(token), two.api(token));
    List<String> offered = new CopyOnWriteArrayList<>();
    ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    for (int index = 0; index < 6; index++) {
      FakeRunner runner = new FakeRunner(replicas.get(index % 2), one.newRunner("acme"));
      var _ =
          threads.submit(() -> {
            while (true) {
              AttemptId attempt = runner.next().getOffer().getAttempt();
              offered.add(attempt.getJobId());
              runner.send(attempt, 1, FakeRunner.passed());
            }
          });
    }
    Set<String> made =
        IntStream.range(0, 120)
            .boxed()
            .gather(
                Gatherers.mapConcurrent(
                    8,
                    index ->
                        apis.get(index % 2)
                            .submitJob(
                                TestGateway.request().toBuilder()
                                    .setIdempotencyKey("key" + index / 2)
                                    .build())
                            .getJob()
                            .getId()))
            .collect(Collectors.toSet());

    assertThat(made).hasSize(60);
    Awaitility.await()
        .atMost(Duration.ofSeconds(25))
        .untilAsserted(() -> assertThat(offered).containsExactlyInAnyOrderElementsOf(made));
    threads.shutdownNow();
  }

  @Test
  void aStreamEndsWhenItsRunnerMovesOrIsRevokedAtTheOtherReplica() throws Exception {
    Identity identity = one.newRunner("acme");
    FakeRunner before = new FakeRunner(one, identity);
    FakeRunner after = new FakeRunner(two, identity);
    assertStatus(Status.Code.ABORTED, before::next);

    String admin = one.adminToken();
    assertThat(one.call(admin, "DELETE", "/v1/admin/tenants/acme/pools/default", "").statusCode())
        .isEqualTo(204);
    assertStatus(Status.Code.UNAUTHENTICATED, after::next);
  }

  @Test
  void aReplicaWithAnotherKeyOrPasswordSaysSoAndShowsNeither(@TempDir Path data) {
    assertThatThrownBy(() -> new TestGateway(data, one.settings.replace("kkkk", "jjjj")))
        .hasMessageContaining("another secretKey");
    assertThatThrownBy(() -> new TestGateway(data, one.settings.replace("p%40ss", "hunter2")))
        .hasMessageContaining("password authentication failed")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> new TestGateway(data, one.settings.replace("s3-secret", "hunter2")))
        .hasMessageContaining("cannot use the bucket")
        .hasMessageNotContaining("hunter2");
  }
}
