package dev.postern.gateway.tunnel;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.gateway.jobs.Leases;
import dev.postern.gateway.jobs.Retention;
import dev.postern.support.Signal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one thread that pushes work to runners, and between times enforces the deadlines. */
public final class Dispatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Duration TICK = Duration.ofSeconds(1);

  private final Connections connections;
  private final Leases leases;
  private final Signal dispatchable;
  private final Retention retention;
  private final Duration heartbeat;
  private final Thread thread = Thread.ofVirtual().name("dispatcher").unstarted(this::run);
  private volatile boolean closed;

  private Dispatcher(
      Connections connections,
      Leases leases,
      Signal dispatchable,
      Retention retention,
      Duration heartbeat) {
    this.connections = connections;
    this.leases = leases;
    this.dispatchable = dispatchable;
    this.retention = retention;
    this.heartbeat = heartbeat;
  }

  public static Dispatcher start(
      Connections connections,
      Leases leases,
      Signal dispatchable,
      Retention retention,
      Duration heartbeat) {
    Dispatcher dispatcher = new Dispatcher(connections, leases, dispatchable, retention, heartbeat);
    dispatcher.thread.start();
    return dispatcher;
  }

  private void run() {
    try {
      for (long seen = dispatchable.count(); !closed; seen = dispatchable.count()) {
        try {
          pass();
        } catch (IOException | RuntimeException e) {
          LOG.warn("Dispatch failed, and will be tried again", e);
        }
        dispatchable.await(seen, TICK);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void pass() throws IOException {
    leases.expire();
    List<Connection> hungry = new ArrayList<>(connections.all());
    for (Connection connection : hungry) {
      connection.closeIfSilentFor(heartbeat.multipliedBy(3));
      connection.passOnCancellations();
    }
    // In random order and one job a turn, so that a pool's runners share its work.
    Collections.shuffle(hungry);
    while (!hungry.isEmpty()) {
      hungry.removeIf(connection -> !connection.offerOne());
    }
    retention.deleteSome();
  }

  @Override
  public void close() {
    closed = true;
    dispatchable.raise();
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
