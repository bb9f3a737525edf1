package dev.postern.controller.tunnel;

import dev.postern.support.Signal;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The tunnel's clock and timers, which a test overrides. */
class Scheduler {
  private static final ScheduledThreadPoolExecutor TIMERS =
      new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().name("timers").daemon().factory());

  static {
    TIMERS.setRemoveOnCancelPolicy(true);
  }

  long nanoTime() {
    return System.nanoTime();
  }

  /** The task must not block, since one thread runs them all. */
  Future<?> schedule(Duration delay, Runnable task) {
    return TIMERS.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  void await(Signal signal, long seen, Duration limit) throws InterruptedException {
    signal.await(seen, limit);
  }
}
