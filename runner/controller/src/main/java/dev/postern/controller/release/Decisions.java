package dev.postern.controller.release;

import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.controller.release.ArtifactStore.Standing;
import dev.postern.document.Labels;
import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.database.Database;
import dev.postern.support.job.Artifacts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/**
 * The one place where a decision on an item is stored, entered in the ledger and told to the
 * gateway.
 */
record Decisions(Database database, Ledger ledger, ArtifactStore artifacts, Outbox outbox) {
  /** Records the decision and tells the gateway. {@code policy} is the current policy's hash. */
  void take(Item item, String policy) {
    AttemptId attempt = attemptOf(item);
    Artifact.Builder artifact = withheld(item);
    database.write(_ -> {
      if (item.getDestination().equals(PolicyInput.GIT)) {
        // The attempt waits for this decision itself, and the gateway has no part in it.
        record(item, policy);
      } else if (item.getDecision() == Decision.DECISION_RELEASED) {
        artifacts.save(item, Standing.UNSENT);
        artifact.setName(item.getName()).setSha256(item.getSha256()).setSize(item.getSize());
        String text = item.getKind() == ArtifactKind.ARTIFACT_KIND_EXCERPT ? textOf(item) : "";
        release(
            attempt, Event.newBuilder().setArtifact(artifact), entry(item, policy).setText(text));
      } else {
        record(item, policy);
        outbox.add(attempt, Event.newBuilder().setArtifact(artifact));
      }
    });
  }

  /**
   * For an item that the gateway takes to be held. Only what was released to it before can leave.
   */
  void repeat(AttemptId attempt, String id, String policy) {
    Optional<Item> item =
        artifacts
            .find(id)
            .filter(found -> attemptOf(found).equals(attempt) && found.getDestination().isEmpty());
    Decision decision = item.map(Item::getDecision).orElse(Decision.DECISION_EXPIRED);
    if (decision == Decision.DECISION_RELEASED && artifacts.hasBytes(id)) {
      take(item.orElseThrow(), policy);
    } else if (decision != Decision.DECISION_HELD && id.matches("\\w{1,36}")) {
      outbox.add(
          attempt,
          Event.newBuilder()
              .setArtifact(
                  Artifact.newBuilder()
                      .setId(id)
                      .setDecision(
                          decision == Decision.DECISION_RELEASED
                              ? Decision.DECISION_EXPIRED
                              : decision)));
    }
  }

  /** Stores a held item that has gained a request or an approval, and is therefore in the queue. */
  Item enqueue(Item changed) {
    Item queued = changed.toBuilder().clearAwaitsRequest().build();
    artifacts.save(queued, Standing.HELD);
    if (changed.getAwaitsRequest()) {
      outbox.add(attemptOf(queued), Event.newBuilder().setArtifact(withheld(queued)));
    }
    return queued;
  }

  private static AttemptId attemptOf(Item item) {
    return AttemptId.newBuilder()
        .setJobId(item.getOf().getJob())
        .setNumber(item.getOf().getAttempt())
        .build();
  }

  /** All that the gateway may know of an item that is not released. */
  private static Artifact.Builder withheld(Item item) {
    Artifact.Builder artifact =
        Artifact.newBuilder()
            .setId(item.getId())
            .setKindValue(item.getKindValue())
            .setDecision(item.getDecision());
    return item.getAwaitsRequest() ? artifact.setAwaitsRequest(true) : artifact;
  }

  /** The event and its entry are one transaction. */
  void release(AttemptId attempt, Event.Builder event, LedgerEntry.Builder entry) {
    database.write(_ ->
        outbox.add(attempt, Cleared.record(new Outbound.ToGateway(event.build()), entry, ledger)));
  }

  /** Records the decision and tells the gateway nothing. */
  void record(Item item, String policy) {
    Standing unheld = item.getSha256().isEmpty() ? Standing.GONE : Standing.KEPT;
    artifacts.save(item, item.getDecision() == Decision.DECISION_HELD ? Standing.HELD : unheld);
    ledger.append(entry(item, policy));
  }

  private String textOf(Item item) {
    try {
      return artifacts.read(item.getId()).toStringUtf8();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static LedgerEntry.Builder entry(Item item, String policy) {
    return LedgerEntry.newBuilder()
        .setEvent(
            switch (item.getDecision()) {
              case DECISION_HELD -> Happening.HAPPENING_HELD;
              case DECISION_DENIED -> Happening.HAPPENING_DENIED;
              case DECISION_REJECTED -> Happening.HAPPENING_REJECTED;
              case DECISION_EXPIRED -> Happening.HAPPENING_EXPIRED;
              case DECISION_RELEASED -> Happening.HAPPENING_RELEASED;
              case DECISION_UNSPECIFIED, UNRECOGNIZED ->
                  throw new IllegalArgumentException("not decided: " + item.getDecision());
            })
        .setOf(item.getOf())
        .setPolicy(policy)
        .setRule(item.getRule())
        .setDestination(PolicyInput.destinationOf(item))
        .setArtifact(item.getId())
        .setKind(Labels.of(item.getKind()))
        .setName(item.getName())
        .setMediaType(Artifacts.mediaType(item.getKind()))
        .addAllDetected(item.getDetectedList())
        .setSha256(item.getSha256())
        .setSize(item.getSize())
        .setRequester(Quorum.namesOf(item.getRequestsList()))
        .setApprover(item.getApprover())
        .setReason(item.getReason());
  }
}
