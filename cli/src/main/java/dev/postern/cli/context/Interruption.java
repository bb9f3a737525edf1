package dev.postern.cli.context;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/**
 * Turns Ctrl-C and SIGTERM into a request. The process ends, with the signal's usual status, once
 * this is closed, so whatever is opened after it is closed in order first.
 */
public final class Interruption implements AutoCloseable {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(25);

  private final CompletableFuture<Boolean> requested = new CompletableFuture<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  public Interruption() {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              if (closed.getCount() > 0) {
                requested.complete(true);
                if (!Uninterruptibles.awaitUninterruptibly(closed, LONGEST_WAIT)) {
                  System.err.println("postern: gave up waiting for an orderly end");
                }
              }
            }));
  }

  /** Runs the action when the signal comes, or at once if it already has. */
  public void then(Runnable action) {
    Thread.startVirtualThread(() -> {
      await();
      action.run();
    });
  }

  public boolean isRequested() {
    return requested.isDone();
  }

  public void await() {
    requested.join();
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
