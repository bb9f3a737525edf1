package dev.postern.gateway;

import static dev.postern.gateway.TestGateway.assertStatus;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.Waiting;
import dev.postern.proto.api.CancelJobRequest;
import dev.postern.proto.api.GetJobRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobServiceGrpc;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.ReadArtifactRequest;
import dev.postern.proto.api.WatchJobRequest;
import dev.postern.proto.api.WatchJobResponse;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Blob;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Result;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.support.job.Failures;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Keys;
import dev.postern.support.storage.Directories;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Storage.class)
class TunnelTest {
  @Parameter Storage storage;
  @TempDir Path data;
  private TestGateway gateway;
  private JobServiceGrpc.JobServiceBlockingStub api;
  private Identity identity;
  private String id;

  @BeforeEach
  void start() throws Exception {
    gateway = new TestGateway(data, storage.settings());
    api = gateway.api(gateway.token("acme"));
    identity = gateway.newRunner("acme");
    id = api.submitJob(TestGateway.request()).getJob().getId();
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  private Job job() {
    return api.getJob(GetJobRequest.newBuilder().setId(id).build()).getJob();
  }

  @Test
  void aJobSurvivesARestartWithItsSecretsEncrypted() throws Exception {
    gateway.restart();

    assertThat(new FakeRunner(gateway, identity).next().getOffer().getSpec())
        .isEqualTo(TestGateway.request().getSpec());
    for (Path file : Directories.list(data).stream().filter(Files::isRegularFile).toList()) {
      assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("a-secret-value");
    }
  }

  @Test
  void anEventCountsOnceAndAGapGivesTheJobAnotherAttempt() throws Exception {
    FakeRunner runner = new FakeRunner(gateway, identity);
    AttemptId attempt = runner.next().getOffer().getAttempt();

    assertThat(runner.send(attempt, 1, FakeRunner.phaseEnded()).getStored().getSequence())
        .isEqualTo(1);
    assertThat(runner.send(attempt, 1, FakeRunner.phaseEnded()).getStored().getSequence())
        .isEqualTo(1);

    assertThat(job().getPhasesCount()).isEqualTo(1);
    assertThat(runner.send(attempt, 3, FakeRunner.passed()).hasFence()).isTrue();
    assertThat(runner.next().getOffer().getAttempt().getNumber()).isEqualTo(2);
  }

  @Test
  void anOfferThatNeverArrivedComesAgainAndAJobThatWasForgottenStartsAnew() throws Exception {
    AttemptId first = new FakeRunner(gateway, identity).next().getOffer().getAttempt();

    FakeRunner again = new FakeRunner(gateway, identity);
    assertThat(again.next().getOffer().getAttempt()).isEqualTo(first);
    again.send(first, 1, FakeRunner.phaseEnded());

    assertThat(new FakeRunner(gateway, identity).next().getOffer().getAttempt().getNumber())
        .isEqualTo(2);
    assertThat(job().getPhasesList()).isEmpty();
  }

  @Test
  void aSilentRunnersJobGoesToAnotherAndItsLateResultIsFenced() throws Exception {
    FakeRunner silent = new FakeRunner(gateway, identity);
    AttemptId stale = silent.next().getOffer().getAttempt();
    gateway.advance(Duration.ofSeconds(100));
    silent.beat(stale);
    silent.beat();
    gateway.advance(Duration.ofSeconds(100));
    // Connecting wakes the dispatcher, which would take an expired lease away now.
    FakeRunner back = new FakeRunner(gateway, identity, stale);
    assertThat(back.send(stale, 1, FakeRunner.phaseEnded()).hasStored()).isTrue();

    gateway.advance(Duration.ofMinutes(3));

    assertThat(back.next().getOffer().getAttempt().getNumber()).isEqualTo(2);
    assertThat(back.send(stale, 2, FakeRunner.passed()).getFence().getAttempt()).isEqualTo(stale);
    assertThat(job().getState()).isEqualTo(JobState.JOB_STATE_RUNNING);
  }

  @Test
  void theThirdLostAttemptEndsTheJob() throws Exception {
    FakeRunner runner = new FakeRunner(gateway, identity);
    for (int attempt = 0; attempt < 3; attempt++) {
      runner.send(
          runner.next().getOffer().getAttempt(),
          1,
          Event.newBuilder()
              .setAbandoned(
                  Failures.of(Phase.PHASE_SETUP, FailureClass.FAILURE_CLASS_SANDBOX_LOST, "")));
    }

    assertThat(job().getOutcome()).isEqualTo(Outcome.OUTCOME_ERROR);
    assertThat(job().getFailure().getRemedy()).contains("evicted");
  }

  @Test
  void aRunnerGetsNoMoreThanItsCapacityAndAVerdictIsFinal() throws Exception {
    FakeRunner runner = new FakeRunner(gateway, identity);
    AttemptId first = runner.next().getOffer().getAttempt();
    Job second = api.submitJob(TestGateway.request()).getJob();
    assertThat(second.getWaiting()).isEqualTo(Waiting.WAITING_FULL);

    assertThat(runner.send(first, 1, FakeRunner.passed()).hasStored()).isTrue();

    assertThat(runner.next().getOffer().getAttempt().getJobId()).isEqualTo(second.getId());
    runner.send(
        first,
        2,
        Event.newBuilder().setResult(Result.newBuilder().setOutcome(Outcome.OUTCOME_FAILED)));
    assertThat(api.cancelJob(CancelJobRequest.newBuilder().setId(id).build()).getJob().getOutcome())
        .isEqualTo(Outcome.OUTCOME_PASSED);
  }

  @Test
  void aCancellationIsRepeatedOnEachNewStream() throws Exception {
    FakeRunner runner = new FakeRunner(gateway, identity);
    AttemptId attempt = runner.next().getOffer().getAttempt();

    assertThat(
            api.cancelJob(CancelJobRequest.newBuilder().setId(id).build())
                .getJob()
                .getCancelRequested())
        .isTrue();

    assertThat(runner.next().getCancel().getAttempt()).isEqualTo(attempt);
    assertThat(new FakeRunner(gateway, identity, attempt).next().getCancel().getAttempt())
        .isEqualTo(attempt);
  }

  @Test
  void anUploadResumesIsVerifiedAndCanBeRead() throws Exception {
    FakeRunner runner = new FakeRunner(gateway, identity);
    Blob blob = FakeRunner.blob(runner.next().getOffer().getAttempt(), "first second");

    assertStatus(Status.Code.DATA_LOSS, () -> runner.upload(blob, 0, "other things"));
    assertStatus(Status.Code.OUT_OF_RANGE, () -> runner.upload(blob, 0, "first "));
    assertStatus(Status.Code.OUT_OF_RANGE, () -> runner.upload(blob, 0, "first second"));
    runner.upload(blob, runner.received(blob), "second");
    runner.send(blob.getAttempt(), 1, FakeRunner.released("setup.log", blob));

    var read =
        ReadArtifactRequest.newBuilder().setJobId(id).setArtifact("setup.log").setOffset(2).build();
    assertThat(api.readArtifact(read).next().getData().toStringUtf8()).isEqualTo("rst second");
  }

  @Test
  void anArtifactNamedAsAPathEndsTheJob() throws Exception {
    FakeRunner runner = new FakeRunner(gateway, identity);
    Blob blob = FakeRunner.blob(runner.next().getOffer().getAttempt(), "text");
    runner.upload(blob, 0, "text");

    assertThat(runner.send(blob.getAttempt(), 1, FakeRunner.released("../up.log", blob)).hasFence())
        .isTrue();
    assertThat(job().getFailure().getMessage()).contains("not a plain file name");
  }

  @Test
  void anotherTenantsRunnerCanNeitherGetNorTouchTheJob() throws Exception {
    FakeRunner stranger = new FakeRunner(gateway, gateway.newRunner("other"));
    AttemptId attempt = new FakeRunner(gateway, identity).next().getOffer().getAttempt();

    assertThat(stranger.send(attempt, 1, FakeRunner.passed()).hasFence()).isTrue();
    assertStatus(
        Status.Code.FAILED_PRECONDITION,
        () -> stranger.upload(FakeRunner.blob(attempt, "text"), 0, "text"));
    assertStatus(
        Status.Code.UNAUTHENTICATED,
        () ->
            TunnelServiceGrpc.newBlockingV2Stub(gateway.channel(Optional.empty()))
                .connect()
                .read());
  }

  @Test
  void anEnrolmentTokenIsCountedAndExpiresAndAKnownKeyNeedsNone() throws Exception {
    String once = gateway.enrolmentSecret("acme");
    String late = gateway.enrolmentSecret("acme");
    KeyPair keys = Keys.generate();

    String runner = gateway.enrol(keys, once).getRunnerId();
    gateway.advance(Duration.ofDays(2));

    assertThat(gateway.enrol(keys, "").getRunnerId()).isEqualTo(runner);
    assertThatThrownBy(() -> gateway.enrol(Keys.generate(), once)).hasMessageContaining("used up");
    assertThatThrownBy(() -> gateway.enrol(Keys.generate(), late)).hasMessageContaining("expired");
  }

  @Test
  void aJobThatNoRunnerTakesExpiresAndIsLaterDeleted() {
    Iterator<WatchJobResponse> watch = api.watchJob(WatchJobRequest.newBuilder().setId(id).build());
    assertThat(watch.next().getJob().getWaiting()).isEqualTo(Waiting.WAITING_OFFLINE);

    gateway.advance(Duration.ofHours(25));

    Job last = Iterators.getLast(watch).getJob();
    assertThat(last.getOutcome()).isEqualTo(Outcome.OUTCOME_EXPIRED);
    assertThat(last.getFailure().getFailureClass()).isEqualTo(FailureClass.FAILURE_CLASS_NO_RUNNER);
    gateway.advance(Duration.ofDays(8));
    Awaitility.await().untilAsserted(() -> assertStatus(Status.Code.NOT_FOUND, this::job));
  }

  @Test
  void offersThatNeverArrivedDoNotUseUpTheAttempts() throws Exception {
    FakeRunner deaf = new FakeRunner(gateway, identity);
    for (int attempt = 1; attempt <= 4; attempt++) {
      assertThat(deaf.next().getOffer().getAttempt().getNumber()).isEqualTo(attempt);
      gateway.advance(Duration.ofMinutes(3));
    }
  }
}
