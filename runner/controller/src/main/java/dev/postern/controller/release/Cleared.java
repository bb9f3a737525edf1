package dev.postern.controller.release;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.ByteString;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.storage.Digests;
import java.util.Optional;

/**
 * Content that the gate has decided on for one destination, and that is in the ledger. The outbox,
 * the model and the push take no other, and only this package can make one.
 */
public final class Cleared<D extends Outbound> {
  private final D content;
  private final long entry;

  private Cleared(D content, long entry) {
    this.content = content;
    this.entry = entry;
  }

  /** Enters the decision in the ledger, as part of the caller's transaction. */
  static <D extends Outbound> Cleared<D> record(
      D content, LedgerEntry.Builder decision, Ledger ledger) {
    checkArgument(
        decision.getDestination().equals(content.destination()), "decided for another destination");
    return new Cleared<>(content, ledger.append(decision));
  }

  /**
   * For a patch, whose decision came earlier. Empty unless the ledger released these very bytes.
   */
  static Optional<Cleared<Outbound.ToGit>> forGit(Item item, ByteString patch, Ledger ledger) {
    String digest = Digests.of(patch.toByteArray());
    return ledger.before(Long.MAX_VALUE, item.getOf().getJob(), Integer.MAX_VALUE).stream()
        .filter(entry ->
            entry.getEvent() == Happening.HAPPENING_RELEASED
                && entry.getDestination().equals(PolicyInput.GIT)
                && entry.getArtifact().equals(item.getId())
                && entry.getSha256().equals(digest))
        .findFirst()
        .map(entry -> new Cleared<>(new Outbound.ToGit(patch), entry.getSequence()));
  }

  public D content() {
    return content;
  }

  /** The number of its entry in the ledger. */
  long entry() {
    return entry;
  }
}
