package dev.postern.controller.tunnel;

import dev.postern.support.Signal;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The tunnel's clock and timers. */
interface Scheduler {
  Scheduler SYSTEM = system();

  long nanoTime();

  /** The task must not block, since one thread runs them all. */
  Future<?> schedule(Duration delay, Runnable task);

  default void await(Signal signal, long seen, Duration limit) throws InterruptedException {
    signal.await(seen, limit);
  }

  private static Scheduler system() {
    var timers =
        new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("tunnel timers").daemon().factory());
    timers.setRemoveOnCancelPolicy(true);
    return new Scheduler() {
      @Override
      public long nanoTime() {
        return System.nanoTime();
      }

      @Override
      public Future<?> schedule(Duration delay, Runnable task) {
        return timers.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
      }
    };
  }
}
