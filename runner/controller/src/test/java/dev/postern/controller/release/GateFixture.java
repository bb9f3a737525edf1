package dev.postern.controller.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.identity.Person;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.File;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.config.Section;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The gate on a real database and vault, with a clock that the test moves. */
abstract class GateFixture {
  static final AttemptId ATTEMPT = AttemptId.newBuilder().setJobId("job").setNumber(1).build();
  static final Person ADA = new Person("ada", Optional.of(Set.of("appsec")));

  @TempDir Path directory;
  final List<String> published = new ArrayList<>();
  Instant now = Instant.parse("2030-01-01T00:00:00Z");
  Database database;
  Ledger ledger;
  LivePolicy policy;
  ReleaseGate gate;

  void open(String text) throws IOException {
    close();
    RunnerFiles files = new RunnerFiles(directory);
    database = files.openDatabase();
    ledger = files.ledger(database, () -> now, published::add);
    policy =
        new LivePolicy(
            new PolicyOrigin.InFile(Files.writeString(directory.resolve("policy.conf"), text)),
            ledger);
    gate =
        new ReleaseGate(
            database,
            ledger,
            policy,
            SecretBox.withKeyText("key"),
            directory.resolve("vault"),
            ApprovalsConfig.from(Section.parse("test", "quota = 1MiB", directory), directory),
            () -> now);
  }

  @AfterEach
  void close() {
    if (database != null) {
      database.close();
    }
  }

  @CanIgnoreReturnValue
  Item offer(ArtifactKind kind, String content) throws IOException {
    AttemptGate attempt =
        gate.of(
            AttemptState.newBuilder()
                .setOffer(Offer.newBuilder().setAttempt(ATTEMPT).setCaller("acme/ci"))
                .setAssignment(Assignment.newBuilder().putSecrets("KEY", "known-value"))
                .build());
    var staged =
        attempt.stage(
            File.newBuilder().setName("private-name").setKind(kind).build(),
            _ -> () -> new ByteArrayInputStream(content.getBytes(UTF_8)));
    return gate.artifacts().find(attempt.decide(staged)).orElseThrow();
  }

  @CanIgnoreReturnValue
  Item log(String content) throws IOException {
    return offer(ArtifactKind.ARTIFACT_KIND_LOG, content);
  }

  void approve(Person person, Item... items) throws IOException {
    DecideRequest.Builder request =
        DecideRequest.newBuilder().setApprove(true).setReason("read it");
    Stream.of(items).forEach(item -> request.putDigests(item.getId(), item.getSha256()));
    gate.approvals().decide(person, request.build());
  }

  List<String> decisionsSent() {
    return gate.outbox().after(ATTEMPT, 0).stream()
        .map(released -> Labels.of(released.event().getArtifact().getDecision()))
        .toList();
  }
}
