package dev.postern.agent.cache;

import com.google.common.base.Throwables;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Writes an archive's files on the other cores, since the kernel's part of that is most of
 * unpacking.
 */
final class FileWriters implements Closeable {
  /** A larger file is not held in memory, and so cannot be handed over. */
  static final int MAX_FILE_BYTES = 1 << 20;

  private static final int MAX_WAITING = 64;

  interface Write {
    void run() throws IOException;
  }

  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private final ThreadPoolExecutor threads;

  FileWriters() {
    int count = Math.clamp(Runtime.getRuntime().availableProcessors() - 1, 1, 3);
    threads =
        new ThreadPoolExecutor(
            count,
            count,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING),
            Thread.ofPlatform().daemon().name("cache").factory(),
            new ThreadPoolExecutor.CallerRunsPolicy());
  }

  /** Queues a write. Throws if an earlier write has failed. */
  void add(Write write) throws IOException {
    check();
    threads.execute(() -> {
      try {
        write.run();
      } catch (IOException | RuntimeException e) {
        failure.compareAndSet(null, e);
      }
    });
  }

  private void check() throws IOException {
    Exception first = failure.getAndSet(null);
    if (first != null) {
      Throwables.throwIfInstanceOf(first, IOException.class);
      Throwables.throwIfUnchecked(first);
    }
  }

  @Override
  public void close() throws IOException {
    threads.close();
    // An interrupt drops the files that wait.
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
    check();
  }
}
