package dev.postern.support;

import com.google.common.base.Ticker;
import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices a loop that has stopped. Each loop says when its next iteration is due. A failed
 * iteration counts as progress, so an outage elsewhere is not a stall.
 */
public final class Watchdog implements Closeable {
  /** The time limit of a step that waits for nothing outside this machine. */
  public static final Duration LIMIT = Duration.ofMinutes(2);

  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
  private static final Duration INTERVAL = Duration.ofSeconds(5);

  private record Deadline(long nanos, Thread thread) {}

  /** One loop. Closing it says that the loop ended on purpose. */
  public final class Watch implements AutoCloseable {
    private final String task;

    private Watch(String task) {
      this.task = task;
    }

    /** Does nothing once it is closed. */
    public void expectWithin(Duration limit) {
      deadlines.replace(this, deadlineIn(limit));
    }

    @Override
    public void close() {
      deadlines.remove(this);
    }
  }

  private final Ticker ticker;
  private final Consumer<String> alarm;
  private final Map<Watch, Deadline> deadlines = new ConcurrentHashMap<>();

  /** A platform thread, so that it still runs when no virtual thread can. */
  private final Thread thread = Thread.ofPlatform().name("watchdog").daemon().unstarted(this::run);

  private List<String> reported = List.of();

  Watchdog(Ticker ticker, Consumer<String> alarm) {
    this.ticker = ticker;
    this.alarm = alarm;
  }

  public static Watchdog start(Ticker ticker) {
    Watchdog watchdog = new Watchdog(ticker, LOG::error);
    watchdog.thread.start();
    return watchdog;
  }

  /** {@code task} completes "Stalled trying to", and is shown with no token. */
  public Watch watch(String task, Duration limit) {
    Watch watch = new Watch(task);
    deadlines.put(watch, deadlineIn(limit));
    return watch;
  }

  /** The tasks that are overdue. It takes no lock that a stalled thread could hold. */
  public List<String> stalled() {
    return overdue().stream().map(entry -> entry.getKey().task).distinct().sorted().toList();
  }

  private List<Map.Entry<Watch, Deadline>> overdue() {
    long now = ticker.read();
    return deadlines.entrySet().stream()
        .filter(entry -> now - entry.getValue().nanos() > 0)
        .toList();
  }

  private Deadline deadlineIn(Duration limit) {
    return new Deadline(ticker.read() + limit.toNanos(), Thread.currentThread());
  }

  private void run() {
    try {
      while (true) {
        Thread.sleep(INTERVAL);
        report();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** Raises the alarm once for each task that stalls. */
  synchronized void report() {
    List<String> now = stalled();
    if (!reported.containsAll(now)) {
      alarm.accept(
          "Stalled trying to "
              + String.join(", and to ", now)
              + ". /healthz fails until that goes on.\n"
              + ThreadDump.of(
                  overdue().stream().map(entry -> entry.getValue().thread()).distinct().toList()));
    } else if (now.isEmpty() && !reported.isEmpty()) {
      LOG.info("Nothing is stalled any more");
    }
    reported = now;
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
