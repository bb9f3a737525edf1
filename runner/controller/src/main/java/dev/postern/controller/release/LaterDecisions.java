package dev.postern.controller.release;

import dev.postern.proto.Decision;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Brings the items that a backup has as held up to date, by the ledger's entries from after it. */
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
    apply(entries, new ArtifactStore(database, new Vault(vault, secrets)));
  }

  static void apply(List<LedgerEntry> entries, ArtifactStore artifacts) {
    for (LedgerEntry entry : entries) {
      artifacts
          .find(entry.getArtifact())
          .filter(item -> item.getDecision() == Decision.DECISION_HELD)
          .ifPresent(item -> apply(entry, item.toBuilder().clearAwaitsRequest(), artifacts));
    }
  }

  private static void apply(LedgerEntry entry, Item.Builder item, ArtifactStore artifacts) {
    Decision decision = FINAL.get(entry.getEvent());
    if (decision != null) {
      item.setDecision(decision)
          .setApprover(entry.getApprover())
          .setReason(entry.getReason())
          .setDecidedAt(entry.getTime());
      artifacts.save(item.build(), ArtifactStore.Standing.KEPT);
    } else if (entry.getEvent() == Happening.HAPPENING_REQUESTED) {
      item.addRequests(
          Quorum.named(entry.getRequester()).setReason(entry.getReason()).setTime(entry.getTime()));
      artifacts.save(item.build(), ArtifactStore.Standing.HELD);
    } else if (entry.getEvent() == Happening.HAPPENING_APPROVED) {
      // Back in the queue. The entry does not say for which groups it counted, so it is given anew.
      artifacts.save(item.build(), ArtifactStore.Standing.HELD);
    }
  }
}
