package dev.postern.controller.release;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.JobFacts;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.Ids;
import dev.postern.support.database.Database;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;

/** A real outbox, vault and ledger on SQLite, which a test of the tunnel fills with no policy. */
public final class OutboxFixture implements AutoCloseable {
  private final Database database;
  private final Vault vault;
  private final Decisions decisions;

  public OutboxFixture(Path directory) throws IOException {
    RunnerFiles files = new RunnerFiles(directory);
    InstantSource clock = InstantSource.system();
    database = files.openDatabase();
    vault =
        new Vault(
            Files.createDirectories(directory.resolve("vault")), SecretBox.withKeyText("key"));
    Ledger ledger = files.ledger(database, clock, _ -> {});
    ArtifactStore artifacts = new ArtifactStore(database, vault);
    decisions =
        new Decisions(database, ledger, artifacts, new Outbox(database, ledger, artifacts, clock));
  }

  public Outbox outbox() {
    return decisions.outbox();
  }

  public void addPhase(AttemptId attempt) {
    outbox().add(attempt, Event.newBuilder().setPhaseStarted(Phase.PHASE_PROVISION));
  }

  public void addArtifact(AttemptId attempt, byte[] bytes) throws IOException {
    String id = Ids.next();
    try (OutputStream out = vault.create(id)) {
      out.write(bytes);
    }
    decisions.take(
        Item.newBuilder()
            .setId(id)
            .setOf(JobFacts.newBuilder().setJob(attempt.getJobId()).setAttempt(attempt.getNumber()))
            .setKind(ArtifactKind.ARTIFACT_KIND_LOG)
            .setDecision(Decision.DECISION_RELEASED)
            .setSha256(Digests.of(bytes))
            .setSize(bytes.length)
            .build(),
        "");
  }

  public void addResult(AttemptId attempt) {
    decisions.release(
        attempt,
        Event.newBuilder().setResult(Result.newBuilder().setOutcome(Outcome.OUTCOME_PASSED)),
        LedgerEntry.newBuilder()
            .setEvent(Happening.HAPPENING_RELEASED)
            .setDestination(PolicyInput.GATEWAY));
  }

  @Override
  public void close() {
    database.close();
  }
}
