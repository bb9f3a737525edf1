package dev.postern.agent.browser.driver;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.function.Supplier;

/** Some of Playwright's calls have no timeout, and never return from a page that spins. */
public final class CallTimeout implements AutoCloseable {
  private final Thread watched = Thread.currentThread();
  private final Thread timer;

  @GuardedBy("this")
  private boolean closed;

  @GuardedBy("this")
  private boolean fired;

  /** Interrupts this thread once the limit has passed, which may change meanwhile. */
  public CallTimeout(Supplier<Duration> limit) {
    long start = System.nanoTime();
    timer =
        Thread.startVirtualThread(() -> {
          try {
            for (long allowed = 0;
                System.nanoTime() - start
                    < (allowed = Math.max(allowed, limit.get().toNanos())); ) {
              Thread.sleep(Duration.ofSeconds(1));
            }
            fire();
          } catch (InterruptedException _) {
            // The call returned in time.
          }
        });
  }

  private synchronized void fire() {
    if (!closed) {
      fired = true;
      watched.interrupt();
    }
  }

  public synchronized boolean hasFired() {
    return fired;
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.interrupt();
    var _ = fired && Thread.interrupted();
  }
}
