package dev.postern.controller.operations;

import dev.postern.controller.jobs.Attempts;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.tunnel.Tunnel;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.ErrorText;
import dev.postern.support.storage.PrivateFiles;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * While frozen, the runner has no tunnel and no sandbox. A freeze takes effect before it is
 * recorded.
 */
public final class Freeze {
  private static final Logger LOG = LoggerFactory.getLogger(Freeze.class);

  private final Path marker;
  private final Tunnel tunnel;
  private final Attempts attempts;
  private final Ledger ledger;
  private volatile boolean frozen;

  private Freeze(Path marker, Tunnel tunnel, Attempts attempts, Ledger ledger) {
    this.marker = marker;
    this.tunnel = tunnel;
    this.attempts = attempts;
    this.ledger = ledger;
  }

  /** Starts the tunnel, unless the runner was left frozen. */
  public static Freeze resume(Path marker, Tunnel tunnel, Attempts attempts, Ledger ledger)
      throws IOException {
    Freeze freeze = new Freeze(marker, tunnel, attempts, ledger);
    freeze.frozen = Files.exists(marker);
    if (freeze.frozen != isRecordedFrozen(ledger)) {
      freeze.record(
          freeze.frozen,
          "the data directory's owner",
          "It was done while the controller was not running.");
    }
    if (freeze.frozen) {
      LOG.warn(
          "This runner is frozen. It takes no jobs and sends nothing until: postern runner thaw");
    } else {
      tunnel.start();
    }
    return freeze;
  }

  public boolean isFrozen() {
    return frozen;
  }

  /** Who froze the runner and why, if it is frozen and the ledger could be written. */
  public Optional<LedgerEntry> cause() {
    return ledger.last(Happening.HAPPENING_FROZEN).filter(_ -> frozen && isRecordedFrozen(ledger));
  }

  /** Returns once nothing more can be sent and the sandboxes are being removed. */
  public synchronized void freeze(String person, String reason) throws IOException {
    frozen = true;
    tunnel.closeAsFrozen();
    try {
      mark(marker);
    } catch (IOException e) {
      throw Status.UNAVAILABLE
          .withDescription("the runner is frozen, but a restart would thaw it: " + ErrorText.of(e))
          .asRuntimeException();
    } finally {
      attempts.endAll();
    }
    LOG.warn("Frozen by {}", person);
    try {
      record(true, person, reason);
    } catch (RuntimeException e) {
      LOG.error(
          "The freeze holds, and will enter the ledger at the next start: {}", ErrorText.of(e));
    }
  }

  /**
   * Unlike a freeze, a thaw is recorded first, so that nothing is sent before it is in the ledger.
   */
  public synchronized void thaw(String person, String reason) throws IOException {
    if (frozen) {
      record(false, person, reason);
      Files.deleteIfExists(marker);
      frozen = false;
      LOG.info("Thawed by {}", person);
      tunnel.start();
    }
  }

  /** Freezes a runner that is not running, for its next start. */
  public static void mark(Path marker) throws IOException {
    Files.write(marker, new byte[0]);
    PrivateFiles.sync(marker);
  }

  static boolean isRecordedFrozen(Ledger ledger) {
    Function<Happening, Long> last =
        event -> ledger.last(event).map(LedgerEntry::getSequence).orElse(0L);
    return last.apply(Happening.HAPPENING_FROZEN) > last.apply(Happening.HAPPENING_THAWED);
  }

  private void record(boolean isFreeze, String person, String reason) {
    Happening event = isFreeze ? Happening.HAPPENING_FROZEN : Happening.HAPPENING_THAWED;
    ledger.append(LedgerEntry.newBuilder().setEvent(event).setApprover(person).setReason(reason));
  }
}
