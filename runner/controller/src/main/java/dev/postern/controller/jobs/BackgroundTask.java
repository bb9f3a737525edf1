package dev.postern.controller.jobs;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Work that waits on others, done on a thread of its own while the attempt's thread keeps watch.
 */
final class BackgroundTask implements AutoCloseable {
  interface Work {
    void run() throws JobFailure, IOException, InterruptedException;
  }

  private final FutureTask<Boolean> task;
  private final Thread thread;

  BackgroundTask(Work work) {
    task =
        new FutureTask<>(() -> {
          work.run();
          return true;
        });
    thread = Thread.startVirtualThread(task);
  }

  /** Waits up to the limit, and throws what the work threw. */
  boolean isDone(Duration limit) throws JobFailure, IOException, InterruptedException {
    try {
      return task.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException _) {
      return false;
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, JobFailure.class);
      Throwables.throwIfInstanceOf(cause, IOException.class);
      throw new IllegalStateException(cause);
    }
  }

  /** Returns once its thread has ended, so that two never change the attempt's state. */
  @Override
  public void close() {
    // Again and again, since a library may swallow one interrupt.
    while (thread.isAlive()) {
      thread.interrupt();
      Uninterruptibles.joinUninterruptibly(thread, Duration.ofMillis(100));
    }
  }
}
