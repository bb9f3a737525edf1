package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.api.GetJobRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.config.Section;
import dev.postern.support.pki.Identity;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GatewayBackupTest {
  private static final Map<String, String> KEY = Map.of("POSTERN_BACKUP_KEY", "b".repeat(32));

  @TempDir Path directory;

  private GatewayBackup backupOf(String name, String settings) {
    return GatewayBackup.of(
        GatewayConfig.from(Section.parse("test", settings, directory), directory.resolve(name)),
        KEY,
        true,
        InstantSource.system());
  }

  private static byte[] bytesOf(GatewayBackup source) throws IOException {
    var out = new ByteArrayOutputStream();
    assertThat(source.writeTo(out).missing()).isZero();
    return out.toByteArray();
  }

  private void restore(byte[] backup, String name, String settings, boolean replace)
      throws IOException {
    assertThat(
            backupOf(name, settings).restore(new ByteArrayInputStream(backup), replace).contents())
        .contains("job");
  }

  private static Event.Builder artifact(Decision decision) {
    return Event.newBuilder()
        .setArtifact(
            Artifact.newBuilder()
                .setId("h1")
                .setKind(ArtifactKind.ARTIFACT_KIND_SCREENSHOT)
                .setDecision(decision));
  }

  private static Job job(TestGateway gateway, String token, String id) throws IOException {
    return gateway.api(token).getJob(GetJobRequest.newBuilder().setId(id).build()).getJob();
  }

  /** Runs a job with one released log and one held screenshot. */
  private static AttemptId finishAJob(TestGateway gateway, String token, Identity identity)
      throws Exception {
    var _ = gateway.api(token).submitJob(TestGateway.request());
    FakeRunner runner = new FakeRunner(gateway, identity);
    AttemptId attempt = runner.next().getOffer().getAttempt();
    runner.upload(FakeRunner.blob(attempt, "the log"), 0, "the log");
    runner.send(attempt, 1, FakeRunner.released("setup.log", FakeRunner.blob(attempt, "the log")));
    runner.send(attempt, 2, artifact(Decision.DECISION_HELD));
    runner.send(attempt, 3, FakeRunner.passed());
    runner.leave();
    return attempt;
  }

  @Test
  void aServingGatewayMovesToPostgresqlAndS3AndBack() throws Exception {
    String token;
    Identity identity;
    AttemptId attempt;
    Job before;
    byte[] backup;
    try (TestGateway first = new TestGateway(directory.resolve("first"), "")) {
      token = first.token("acme");
      identity = first.newRunner("acme");
      attempt = finishAJob(first, token, identity);
      before = job(first, token, attempt.getJobId());
      var _ =
          first.api(token).submitJob(TestGateway.request().toBuilder().setPool("later").build());
      backup = bytesOf(backupOf("first", ""));
    }

    String shared = Storage.POSTGRES_AND_S3.settings();
    for (String settings : List.of(shared, "secretKey = " + "z".repeat(32) + "\n")) {
      String name = settings.equals(shared) ? "second" : "third";
      restore(backup, name, settings, false);
      try (TestGateway next = new TestGateway(directory.resolve(name), settings)) {
        assertThat(job(next, token, before.getId())).isEqualTo(before);
        assertThat(
                next.call(token, "GET", "/v1/jobs/" + before.getId() + "/artifacts/setup.log", "")
                    .body())
            .isEqualTo("the log");
        String newest = next.api(token).submitJob(TestGateway.request()).getJob().getId();
        assertThat(
                next.api(token).listJobs(ListJobsRequest.getDefaultInstance()).getJobs(0).getId())
            .isEqualTo(newest);
        FakeRunner runner = new FakeRunner(next, identity);
        assertThat(runner.next().getHeldArtifacts().getArtifactsList()).containsExactly("h1");
        Offer offer = runner.next().getOffer();
        assertThat(offer.getSpec().getSecretsMap()).containsValue("a-secret-value");
        runner.send(offer.getAttempt(), 1, FakeRunner.passed());
        backup = bytesOf(backupOf(name, settings));
      }
    }
    byte[] last = backup;
    assertThatThrownBy(() -> restore(last, "fourth", shared, true))
        .hasMessageContaining("restore into a new, empty one");
  }

  @Test
  void aRestoreNeitherOverwritesInSilenceNorTakesADamagedBackup() throws Exception {
    String token;
    String later;
    byte[] backup;
    try (TestGateway gateway = new TestGateway(directory.resolve("data"), "")) {
      token = gateway.token("acme");
      backup = bytesOf(backupOf("data", ""));
      later = gateway.token("acme");
    }

    assertThatThrownBy(() -> restore(backup, "data", "", false))
        .hasMessageContaining("is not empty");
    assertThatThrownBy(() -> restore(Arrays.copyOf(backup, backup.length - 1), "data", "", true))
        .hasMessageContaining("damaged");
    try (TestGateway untouched = new TestGateway(directory.resolve("data"), "")) {
      assertThat(untouched.call(later, "GET", "/v1/jobs", "").statusCode()).isEqualTo(200);
    }

    Path old =
        backupOf("data", "")
            .restore(new ByteArrayInputStream(backup), true)
            .replaced()
            .orElseThrow();
    try (TestGateway restored = new TestGateway(directory.resolve("data"), "");
        TestGateway setAside = new TestGateway(old, "")) {
      assertThat(restored.call(token, "GET", "/v1/jobs", "").statusCode()).isEqualTo(200);
      assertThat(restored.call(later, "GET", "/v1/jobs", "").statusCode()).isEqualTo(401);
      assertThat(setAside.call(later, "GET", "/v1/jobs", "").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void aDamagedArtifactIsCountedAndOneThatTheBackupLacksIsKept() throws Exception {
    String token;
    String sound;
    String damaged;
    var whole = new ByteArrayOutputStream();
    var bare = new ByteArrayOutputStream();
    GatewayBackup source = backupOf("data", "");
    try (TestGateway gateway = new TestGateway(directory.resolve("data"), "")) {
      token = gateway.token("acme");
      sound = finishAJob(gateway, token, gateway.newRunner("acme")).getJobId();
      damaged = finishAJob(gateway, token, gateway.newRunner("acme")).getJobId();
      Files.writeString(
          directory.resolve("data/artifacts").resolve(damaged).resolve(Digests.of("the log")),
          "the");

      assertThat(source.writeTo(whole).missing()).isOne();
      var _ =
          new GatewayBackup(source.config(), source.format(), false, source.clock()).writeTo(bare);
    }

    for (ByteArrayOutputStream backup : List.of(bare, whole)) {
      assertThat(source.restore(new ByteArrayInputStream(backup.toByteArray()), true).missing())
          .isOne();
      try (TestGateway gateway = new TestGateway(directory.resolve("data"), "")) {
        String log = "/v1/jobs/%s/artifacts/setup.log";
        assertThat(gateway.call(token, "GET", log.formatted(sound), "").body())
            .isEqualTo("the log");
        assertThat(gateway.call(token, "GET", log.formatted(damaged), "").body())
            .contains("no longer has the artifact");
      }
    }
  }

  @Test
  void aGatewayThatStartsEmptyDeletesNoneOfTheBackupsOfItsLostData() throws Exception {
    Path backups = directory.resolve("backups");
    String settings =
        "secretKey = %s\nbackup { directory = \"%s\", keep = 1 }\n"
            .formatted("b".repeat(32), backups);
    for (String name : List.of("lost", "empty")) {
      int count = name.equals("lost") ? 1 : 2;
      try (TestGateway _ = new TestGateway(directory.resolve(name), settings)) {
        Awaitility.await().ignoreExceptions().until(() -> scheduled(backups).size() == count);
      }
    }
    List<Path> before = scheduled(backups);

    restore(Files.readAllBytes(before.getFirst()), "restored", settings, false);

    try (GatewayData data =
        GatewayData.open(backupOf("restored", settings).config(), InstantSource.system())) {
      assertThat(before.getFirst().getFileName().toString())
          .as("the restored gateway carries its backups on")
          .contains(Digests.of(data.id()).substring(0, 8));
    }
  }

  private static List<Path> scheduled(Path backups) throws IOException {
    return Directories.list(backups).stream()
        .filter(file -> file.toString().endsWith(".backup"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 9})
  void aDecisionTakesEffectWhicheverSideWasSetBack(long sequence) throws Exception {
    try (TestGateway gateway = new TestGateway(directory, "")) {
      String token = gateway.token("acme");
      Identity identity = gateway.newRunner("acme");
      AttemptId attempt = finishAJob(gateway, token, identity);
      FakeRunner runner = new FakeRunner(gateway, identity);
      assertThat(runner.next().hasHeldArtifacts()).isTrue();

      assertThat(runner.send(attempt, sequence, artifact(Decision.DECISION_REJECTED)).hasStored())
          .isTrue();

      assertThat(job(gateway, token, attempt.getJobId()).getArtifacts(1).getDecision())
          .isEqualTo(Decision.DECISION_REJECTED);
    }
  }

  @ParameterizedTest
  @EnumSource(Storage.class)
  void whatARetiredRunnerHeldExpires(Storage storage) throws Exception {
    try (TestGateway gateway = new TestGateway(directory, storage.settings())) {
      String token = gateway.token("acme");
      String id = finishAJob(gateway, token, gateway.newRunner("acme")).getJobId();

      assertThat(
              gateway
                  .call(gateway.adminToken(), "DELETE", "/v1/admin/tenants/acme/pools/default", "")
                  .statusCode())
          .isEqualTo(204);

      Awaitility.await()
          .until(() ->
              job(gateway, token, id).getArtifacts(1).getDecision() == Decision.DECISION_EXPIRED);
      assertThat(
              gateway.call(gateway.adminToken(), "GET", "/v1/admin/tenants/acme/pools", "").body())
          .as("a pool that only jobs name")
          .contains("default");
    }
  }

  @Test
  void withNoBucketPostgresqlServesOneReplicaAndRefusesASecond() throws Exception {
    String settings = Storage.POSTGRES_AND_S3.settings().replaceFirst("s3 \\{.*", "");
    try (TestGateway gateway = new TestGateway(directory.resolve("one"), settings)) {
      String token = gateway.token("acme");
      String id = finishAJob(gateway, token, gateway.newRunner("acme")).getJobId();
      gateway.restart();

      assertThat(gateway.call(token, "GET", "/v1/jobs/" + id + "/artifacts/setup.log", "").body())
          .isEqualTo("the log");
      assertThatThrownBy(() -> new TestGateway(directory.resolve("two"), settings))
          .hasMessageContaining("several replicas need s3");
    }
  }
}
