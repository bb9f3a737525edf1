package dev.postern.support.storage;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Syncs a large file in the background while it is written, so that the final sync is short. One
 * thread at a time may use it.
 */
public final class WriteBehind {
  private static final long STRIDE = 16 << 20;

  private final Path file;
  private long unsynced;
  private Future<?> syncing = CompletableFuture.completedFuture(true);

  public WriteBehind(Path file) {
    this.file = file;
  }

  public void wrote(int bytes) throws IOException {
    unsynced += bytes;
    if (unsynced >= STRIDE && syncing.isDone()) {
      await();
      unsynced = 0;
      FutureTask<Path> task =
          new FutureTask<>(() -> {
            PrivateFiles.force(file);
            return file;
          });
      Thread.startVirtualThread(task);
      syncing = task;
    }
  }

  /** Must come before the file's own sync, since Linux reports a failed write only once. */
  public void await() throws IOException {
    try {
      Uninterruptibles.getUninterruptibly(syncing);
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    }
  }
}
