package dev.postern.support;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Work that repeats. Each task has its own thread, so a slow one delays no other, and the watchdog
 * notices one that stops.
 */
public final class PeriodicTasks implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);
  private static final Duration SLOW_LIMIT = Duration.ofHours(1);
  private static final Duration SECOND = Duration.ofSeconds(1);

  /** One run of a task. */
  public interface Task {
    void run() throws IOException, InterruptedException;
  }

  private final Watchdog watchdog;
  private final List<Thread> threads = new ArrayList<>();
  private final List<Watchdog.Watch> watches = new ArrayList<>();

  public PeriodicTasks(Watchdog watchdog) {
    this.watchdog = watchdog;
  }

  public void every(Duration interval, String name, Task task) {
    watched(interval, Watchdog.LIMIT, name, task);
  }

  /** For a task that waits for another system, such as a cluster or a bucket. */
  public void everySlow(Duration interval, String name, Task task) {
    watched(interval, SLOW_LIMIT, name, task);
  }

  /** For a task that returns only when it fails. It is not watched. */
  public void keepRunning(String name, Task task) {
    start(SECOND, name, task);
  }

  /** For a check that must succeed: unlike a task, it also stalls by failing again and again. */
  public void require(String name, Task check) {
    Watchdog.Watch watch = watch(name, Watchdog.LIMIT);
    start(
        SECOND,
        name,
        () -> {
          check.run();
          watch.expectWithin(Watchdog.LIMIT);
        });
  }

  private void watched(Duration interval, Duration limit, String name, Task task) {
    Watchdog.Watch watch = watch(name, limit);
    start(
        interval,
        name,
        () -> {
          watch.expectWithin(limit);
          try {
            task.run();
          } finally {
            watch.expectWithin(interval.plus(limit));
          }
        });
  }

  private Watchdog.Watch watch(String name, Duration limit) {
    watches.add(watchdog.watch(name, limit));
    return watches.getLast();
  }

  private void start(Duration interval, String name, Task task) {
    threads.add(Thread.ofVirtual().name(name).start(() -> repeat(interval, name, task)));
  }

  private static void repeat(Duration interval, String name, Task task) {
    String lastProblem = "";
    try {
      while (true) {
        try {
          task.run();
          lastProblem = "";
        } catch (IOException | RuntimeException e) {
          if (!ErrorText.of(e).equals(lastProblem) && !Thread.currentThread().isInterrupted()) {
            LOG.warn("Could not {}, and will try again: {}", name, ErrorText.of(e));
          }
          lastProblem = ErrorText.of(e);
        }
        Thread.sleep(interval);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    watches.forEach(Watchdog.Watch::close);
    threads.forEach(Thread::interrupt);
    threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(10)));
  }
}
