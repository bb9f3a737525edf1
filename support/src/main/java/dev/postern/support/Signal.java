package dev.postern.support;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Lets threads wait for "something changed" without missing a change between looking and waiting.
 */
public final class Signal {
  @GuardedBy("this")
  private long count;

  public synchronized void raise() {
    count++;
    notifyAll();
  }

  /** Read this before looking at the state, and pass it to {@link #await}. */
  public synchronized long count() {
    return count;
  }

  /** Returns once the signal has been raised after {@code seen}, or the limit has passed. */
  public synchronized void await(long seen, Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    for (long left = limit.toNanos();
        count == seen && left > 0;
        left = deadline - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }
}
