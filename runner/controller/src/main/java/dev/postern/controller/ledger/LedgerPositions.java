package dev.postern.controller.ledger;

import dev.postern.document.Times;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.LedgerPosition;
import dev.postern.support.storage.SecretBox;
import java.time.Duration;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the gateway where the ledger ends, and checks what it remembers. So a ledger that was set
 * back is noticed, whether by a restore or by a volume's snapshot.
 */
public record LedgerPositions(Ledger ledger, SecretBox secrets, InstantSource clock) {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerPositions.class);
  private static final Duration REPORTED_FOR = Duration.ofDays(7);

  public LedgerPosition current() {
    Ledger.Head head = ledger.committed();
    return position(head.sequence(), secrets.digest("ledger entry " + head.hash()));
  }

  private LedgerPosition position(long length, String digest) {
    return LedgerPosition.newBuilder()
        .setLength(length)
        .setDigest(digest)
        .setProof(secrets.digest("ledger position " + length + " " + digest))
        .build();
  }

  /** Records a loss, once, if this ledger gave the position and no longer has that entry. */
  public void check(LedgerPosition remembered) {
    long length = remembered.getLength();
    if (length == 0
        || !remembered.equals(position(length, remembered.getDigest()))
        || ledger
            .entry(length)
            .filter(entry ->
                secrets.digest("ledger entry " + entry.getHash()).equals(remembered.getDigest()))
            .isPresent()
        || ledger.search(Long.MAX_VALUE, "", "lost", 100).stream()
            .anyMatch(loss -> loss.getEntry() == length)) {
      return;
    }
    String reason =
        "The gateway was told of "
            + length
            + " entries, and this ledger does not have the last of them. It was set back to an older copy.";
    ledger.append(
        LedgerEntry.newBuilder()
            .setEvent(Happening.HAPPENING_LOST)
            .setEntry(length)
            .setReason(reason));
    LOG.error("The ledger has lost entries. {}", reason);
  }

  public boolean hasRecentLoss() {
    return ledger
        .last(Happening.HAPPENING_LOST)
        .filter(loss -> Times.toInstant(loss.getTime()).plus(REPORTED_FOR).isAfter(clock.instant()))
        .isPresent();
  }
}
