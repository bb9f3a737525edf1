package dev.postern.controller.release;

import dev.postern.proto.Decision;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Settles the items that a backup has as held, by the ledger's entries from after it. */
public final class LaterDecisions {
  private static final Map<Happening, Decision> FINAL =
      Map.of(
          Happening.HAPPENING_RELEASED, Decision.DECISION_RELEASED,
          Happening.HAPPENING_REJECTED, Decision.DECISION_REJECTED,
          Happening.HAPPENING_DENIED, Decision.DECISION_DENIED,
          Happening.HAPPENING_EXPIRED, Decision.DECISION_EXPIRED);

  private LaterDecisions() {}

  /** Nothing is sent: a gateway that lacks a decision asks for it when the runner connects. */
  public static void apply(
      List<LedgerEntry> entries, Database database, Path vault, SecretBox secrets) {
    ArtifactStore artifacts = new ArtifactStore(database, new Vault(vault, secrets));
    for (LedgerEntry entry : entries) {
      Decision decision = FINAL.get(entry.getEvent());
      if (decision != null) {
        artifacts
            .find(entry.getArtifact())
            .filter(item -> item.getDecision() == Decision.DECISION_HELD)
            .ifPresent(item ->
                artifacts.save(
                    item.toBuilder()
                        .setDecision(decision)
                        .setApprover(entry.getApprover())
                        .setReason(entry.getReason())
                        .setDecidedAt(entry.getTime())
                        .clearAwaitsRequest()
                        .build(),
                    ArtifactStore.Standing.KEPT));
      }
    }
  }
}
