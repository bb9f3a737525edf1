package dev.postern.controller.ledger;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.support.ErrorText;
import dev.postern.support.Signal;
import dev.postern.support.storage.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prints the ledger from the database, on a thread of its own, so that an output that nobody reads
 * holds up nothing else. Its position is kept in a file, and the next start prints what is left.
 */
public final class LedgerPrinter implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerPrinter.class);
  private static final Duration RETRY = Duration.ofSeconds(5);
  private static final Duration LAST_LINES = Duration.ofSeconds(3);

  private final Ledger ledger;
  private final Signal wake;
  private final Consumer<String> output;
  private final FileChannel position;
  private final AtomicBoolean checkpointDue = new AtomicBoolean();

  /** A platform thread, since a blocked write would keep a virtual thread's carrier. */
  private final Thread thread =
      Thread.ofPlatform().name("ledger printer").daemon().unstarted(this::run);

  private volatile long printed;
  private volatile boolean closing;
  private long checkpointed = -1;

  private LedgerPrinter(Ledger ledger, Signal wake, Path file, Consumer<String> output)
      throws IOException {
    this.ledger = ledger;
    this.wake = wake;
    this.output = output;
    position =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    ByteBuffer saved = ByteBuffer.allocate(Long.BYTES);
    // With no position saved, the entries are those of a release that printed each at once.
    notePrinted(
        position.read(saved) == Long.BYTES
            ? Math.min(saved.getLong(0), ledger.length())
            : ledger.length());
  }

  /** {@code appended} must be raised after each entry is committed. */
  public static LedgerPrinter start(
      Ledger ledger, Signal appended, Path position, Consumer<String> output) throws IOException {
    LedgerPrinter printer = new LedgerPrinter(ledger, appended, position, output);
    printer.thread.start();
    return printer;
  }

  /** Has the next start print only what is appended from now on. */
  public static void skipToEnd(Ledger ledger, Path position) throws IOException {
    PrivateFiles.write(position, Longs.toByteArray(ledger.length()));
  }

  /** Asks for a checkpoint, which is left out if the ledger has not grown since the last one. */
  public void checkpoint() {
    if (checkpointDue.getAndSet(true)) {
      LOG.warn(
          "Standard output is not being read. The runner goes on, and {} ledger entries wait to be printed",
          ledger.length() - printed);
    }
    wake.raise();
  }

  private void run() {
    try {
      boolean last = false;
      while (!last) {
        long seen = wake.count();
        last = closing;
        try {
          print(checkpointDue.getAndSet(false) || last);
        } catch (RuntimeException e) {
          LOG.warn("Could not print the ledger: {}", ErrorText.of(e));
        }
        wake.await(seen, last ? Duration.ZERO : RETRY);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void print(boolean withCheckpoint) {
    ledger.forEachLineAfter(
        printed,
        (sequence, line) -> {
          output.accept(line);
          notePrinted(sequence);
        });
    if (withCheckpoint && checkpointed != printed) {
      output.accept(ledger.checkpoint());
      checkpointed = printed;
    }
  }

  private void notePrinted(long sequence) {
    printed = sequence;
    try {
      position.write(ByteBuffer.allocate(Long.BYTES).putLong(0, sequence), 0);
    } catch (IOException e) {
      LOG.debug("A restart may print some entries again", e);
    }
  }

  @Override
  public void close() throws IOException {
    closing = true;
    wake.raise();
    Uninterruptibles.joinUninterruptibly(thread, LAST_LINES);
    position.close();
  }
}
