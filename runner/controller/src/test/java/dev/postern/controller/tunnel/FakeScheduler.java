package dev.postern.controller.tunnel;

import dev.postern.support.Signal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Time that moves only when the test says so. */
final class FakeScheduler extends Scheduler {
  private record Timer(long due, Duration delay, FutureTask<?> task, boolean isPause) {}

  private final List<Timer> timers = new CopyOnWriteArrayList<>();
  private final AtomicLong now = new AtomicLong();
  private final Signal changes;

  /** {@code changes} is raised for each new timer. */
  FakeScheduler(Signal changes) {
    this.changes = changes;
  }

  @Override
  long nanoTime() {
    return now.get();
  }

  @Override
  Future<?> schedule(Duration delay, Runnable task) {
    return add(delay, task, false);
  }

  private Future<?> add(Duration delay, Runnable task, boolean isPause) {
    FutureTask<?> future = new FutureTask<>(task, null);
    timers.add(new Timer(now.get() + delay.toNanos(), delay, future, isPause));
    changes.raise();
    return future;
  }

  @Override
  void await(Signal signal, long seen, Duration limit) throws InterruptedException {
    Future<?> timeout = add(limit, signal::raise, !limit.equals(FakeGateway.HEARTBEAT));
    try {
      signal.await(seen, Duration.ofDays(1));
    } finally {
      timeout.cancel(false);
    }
  }

  /** The delays with which the timers that have neither run nor been cancelled were set. */
  List<Duration> pending() {
    return timers.stream().filter(timer -> !timer.task().isDone()).map(Timer::delay).toList();
  }

  /** The pause between connections that the tunnel is in, which is any wait but a heartbeat's. */
  Optional<Duration> pause() {
    return timers.stream()
        .filter(timer -> timer.isPause() && !timer.task().isDone())
        .map(Timer::delay)
        .findFirst();
  }

  void advance(Duration time) {
    long until = now.addAndGet(time.toNanos());
    timers.stream().filter(timer -> timer.due() <= until).forEach(timer -> timer.task().run());
    timers.removeIf(timer -> timer.task().isDone());
  }
}
