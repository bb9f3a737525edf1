package dev.postern.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;

/**
 * An output whose reader cannot stop its writers. A write waits briefly for its lines to go out, so
 * that an exit loses none. While they do not, writes return at once: lines queue up to a limit, and
 * later ones are dropped and counted.
 */
final class NonBlockingOutput extends OutputStream {
  private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(1);
  private static final int MAX_QUEUED_BYTES = 4 << 20;

  private final PrintStream target;
  private final LongFunction<String> dropNotice;
  private final Executor writer =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("log writer").daemon().factory());
  private final ByteArrayOutputStream unfinished = new ByteArrayOutputStream();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final AtomicLong dropped = new AtomicLong();

  NonBlockingOutput(PrintStream target, LongFunction<String> dropNotice) {
    this.target = target;
    this.dropNotice = dropNotice;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    unfinished.write(bytes, offset, length);
    if (length > 0 && bytes[offset + length - 1] == '\n') {
      send(unfinished.toByteArray());
      unfinished.reset();
    }
  }

  private void send(byte[] lines) {
    long ahead = queuedBytes.get();
    if (ahead > MAX_QUEUED_BYTES) {
      dropped.incrementAndGet();
      return;
    }
    queuedBytes.addAndGet(lines.length);
    CountDownLatch written = new CountDownLatch(1);
    writer.execute(() -> {
      target.writeBytes(lines);
      if (queuedBytes.addAndGet(-lines.length) == 0 && dropped.get() > 0) {
        target.writeBytes(dropNotice.apply(dropped.getAndSet(0)).getBytes(UTF_8));
      }
      target.flush();
      written.countDown();
    });
    if (ahead == 0) {
      var _ = Uninterruptibles.awaitUninterruptibly(written, WRITE_TIMEOUT);
    }
  }
}
