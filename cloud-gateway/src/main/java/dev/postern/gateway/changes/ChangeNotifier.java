package dev.postern.gateway.changes;

import dev.postern.support.Signal;
import dev.postern.support.database.Database;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * Notifies waiting threads of commits, on every replica of a PostgreSQL database. A notification is
 * only a hint to read the database again.
 */
public final class ChangeNotifier {
  private static final int SIGNALS = 256;
  private static final String EVERY_TENANT = "";
  private static final int QUIET_ROUNDS = 20;

  private final Database database;
  private final Signal dispatchable = new Signal();
  private final Signal deliverable = new Signal();
  private final List<Signal> jobs = Stream.generate(Signal::new).limit(SIGNALS).toList();
  private final Set<String> tenants = ConcurrentHashMap.newKeySet();

  private long lastFullScan = System.nanoTime();

  public ChangeNotifier(Database database) {
    this.database = database;
  }

  /**
   * How long to wait for a notification before reading the database anyway. Other processes that
   * share a SQLite file cannot send one.
   */
  public Duration pollInterval() {
    return Duration.ofSeconds(database.isShared() ? 30 : 1);
  }

  public void jobChanged(String jobId) {
    publish("j" + jobId);
  }

  /** There may be something to tell the tenant's runners. */
  public void tenantChanged(String tenant) {
    publish("t" + tenant);
  }

  public void deliveryAdded() {
    publish("d");
  }

  /** Wakes this replica's dispatcher, and no other's. */
  public void wakeLocally(String tenant) {
    deliver("t" + tenant);
  }

  /** Raised when this job changes, and now and then when another does. */
  public Signal ofJob(String jobId) {
    return jobs.get(Math.floorMod(jobId.hashCode(), SIGNALS));
  }

  public Signal deliverable() {
    return deliverable;
  }

  /** Waits for a notification, and returns which tenants it may concern. For one thread only. */
  public Predicate<String> awaitTenants() throws InterruptedException {
    long seen = dispatchable.count();
    if (tenants.isEmpty()) {
      dispatchable.await(seen, pollInterval());
    }
    Set<String> changed = Set.copyOf(tenants);
    tenants.removeAll(changed);
    if (changed.contains(EVERY_TENANT)
        || System.nanoTime() - lastFullScan >= pollInterval().toNanos()) {
      lastFullScan = System.nanoTime();
      return _ -> true;
    }
    return changed::contains;
  }

  /** Joins the caller's transaction, so that no notification comes before the commit. */
  private void publish(String topic) {
    database.write(handle -> {
      if (database.isShared()) {
        handle.execute("SELECT pg_notify('postern', ?)", topic);
      } else {
        handle.afterCommit(() -> deliver(topic));
      }
    });
  }

  private void deliver(String topic) {
    if (topic.startsWith("j")) {
      ofJob(topic.substring(1)).raise();
    } else if (topic.startsWith("t")) {
      tenants.add(topic.substring(1));
      dispatchable.raise();
    } else {
      deliverable.raise();
    }
  }

  /** Returns at once on SQLite, and otherwise only when the connection is lost. */
  public void listen() throws IOException, InterruptedException {
    if (!database.isShared()) {
      return;
    }
    try (Connection connection = database.connectionOfItsOwn();
        Statement statement = connection.createStatement()) {
      statement.execute("LISTEN postern");
      // Notifications may have been missed before LISTEN, so wake every waiter.
      jobs.forEach(Signal::raise);
      List.of("t" + EVERY_TENANT, "d").forEach(this::deliver);
      for (int round = 1; !Thread.interrupted(); round++) {
        for (PGNotification notification :
            connection.unwrap(PGConnection.class).getNotifications(500)) {
          deliver(notification.getParameter());
        }
        if (round % QUIET_ROUNDS == 0) {
          // A lost connection looks like an idle one until a query fails.
          statement.execute("SELECT 1");
        }
      }
      throw new InterruptedException();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
