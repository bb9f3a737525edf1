package dev.postern.controller.tunnel;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.controller.jobs.Attempts;
import dev.postern.controller.ledger.LedgerPositions;
import dev.postern.controller.release.Outbox;
import dev.postern.document.InvalidInputException;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.Signal;
import dev.postern.support.Watchdog;
import dev.postern.support.pki.Identity;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a control stream to the gateway open, for as long as the gateway will have this runner. */
public final class Tunnel implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Tunnel.class);

  /** Longer than all the time limits of one try at connecting, and the pause after it. */
  private static final Duration LONGEST_TRY = Duration.ofMinutes(5);

  /** Tells this process from another with the same key. */
  private final String instance = Ids.next();

  private final Enrolment enrolment;
  private final Outbox outbox;
  private final AttemptControl attempts;
  private final Watchdog watchdog;
  private final Scheduler scheduler;
  private final BlockingQueue<String> refusal = new ArrayBlockingQueue<>(1);

  /** The route that worked last comes first. */
  private final List<Route> routes;

  private volatile Optional<ControlStream> stream = Optional.empty();
  private volatile String lastProblem = "It has not answered yet.";

  @GuardedBy("this")
  private Optional<Thread> thread = Optional.empty();

  public Tunnel(
      TunnelConfig config,
      Map<String, String> environment,
      Enrolment enrolment,
      Outbox outbox,
      Attempts attempts,
      LedgerPositions ledger,
      Watchdog watchdog) {
    this(
        config.routes(environment),
        enrolment,
        outbox,
        AttemptControl.of(attempts, ledger),
        watchdog,
        new Scheduler());
  }

  Tunnel(
      List<Route> routes,
      Enrolment enrolment,
      Outbox outbox,
      AttemptControl attempts,
      Watchdog watchdog,
      Scheduler scheduler) {
    this.scheduler = scheduler;
    this.watchdog = watchdog;
    this.enrolment = enrolment;
    this.outbox = outbox;
    this.attempts = attempts;
    this.routes = new CopyOnWriteArrayList<>(routes);
  }

  /** A closed tunnel may be started again. */
  public synchronized void start() {
    if (!isRetired()) {
      thread = thread.or(() -> Optional.of(Thread.ofVirtual().name("tunnel").start(this::run)));
    }
  }

  public boolean isConnected() {
    return stream.isPresent();
  }

  public boolean isRetired() {
    return enrolment.isRetired();
  }

  /** Describes the address and the transport in use. */
  public String route() {
    return routes.getFirst().toString();
  }

  public String lastProblem() {
    return lastProblem;
  }

  /** Has the gateway revoke this runner's key, after which the tunnel never starts again. */
  public synchronized void retire() throws IOException {
    close();
    try (Route route = routes.getFirst()) {
      enrolment.retire(route);
    } catch (StatusException e) {
      throw Status.UNAVAILABLE
          .withDescription("the gateway could not be told: " + ErrorText.of(e))
          .asRuntimeException();
    } finally {
      start();
    }
  }

  public String awaitRefusal() throws InterruptedException {
    return refusal.take();
  }

  private void run() {
    Watchdog.Watch watch = watchdog.watch("connect to the gateway", LONGEST_TRY);
    keepConnecting(watch);
    // Not in a finally block: a tunnel that died of an error has stalled.
    watch.close();
  }

  private void keepConnecting(Watchdog.Watch watch) {
    Backoff backoff = new Backoff();
    try {
      while (true) {
        long start = scheduler.nanoTime();
        Status end = connect(watch);
        if (Thread.interrupted()) {
          return;
        }
        String reason = requireNonNullElse(end.getDescription(), "");
        if (end.getCode() == Status.Code.UNAUTHENTICATED) {
          refusal.add("the gateway refused this runner: " + reason);
          return;
        }
        Duration lasted = Duration.ofNanos(scheduler.nanoTime() - start);
        if (!end.isOk() && (lasted.compareTo(Backoff.STABLE) > 0 || !reason.equals(lastProblem))) {
          LOG.warn("No connection to the gateway, trying again. {}", reason);
        }
        lastProblem = reason;
        scheduler.await(new Signal(), 0, backoff.after(lasted));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Runs a control stream over the first route that reaches the gateway, and returns why it ended.
   */
  private Status connect(Watchdog.Watch watch) throws InterruptedException {
    List<String> problems = new ArrayList<>();
    for (Route route : routes) {
      watch.expectWithin(LONGEST_TRY);
      boolean reached = false;
      Status end;
      try (route) {
        var identity = Optional.of(enrolment.certify(route));
        reached = true;
        Collections.swap(routes, 0, routes.indexOf(route));
        end = runStream(route, identity, watch);
      } catch (InvalidInputException e) {
        end = Status.UNKNOWN.withDescription(e.getMessage());
      } catch (IOException | StatusException | RuntimeException e) {
        end = Status.fromThrowable(e);
      }
      if (end.getCode() == Status.Code.UNAUTHENTICATED || Thread.currentThread().isInterrupted()) {
        return end;
      }
      problems.add(route + ": " + route.explain(end) + ".");
      if (reached) {
        return end.withDescription(problems.getLast());
      }
    }
    return Status.UNAVAILABLE.withDescription(String.join(" ", problems));
  }

  private Status runStream(Route route, Optional<Identity> identity, Watchdog.Watch watch)
      throws IOException, StatusException, InterruptedException {

    var bulk = new BulkChannel(enrolment.channel(route, identity));
    var control = enrolment.channel(route, identity).build();
    try (var opened = new ControlStream(control, bulk, outbox, attempts, watchdog, scheduler)) {
      opened.open(instance);
      LOG.info("Connected to the gateway at {}", route);
      stream = Optional.of(opened);
      return opened.run(() -> watch.expectWithin(LONGEST_TRY));
    } finally {
      stream = Optional.empty();
    }
  }

  /** Tells the gateway of the freeze and closes, so that waiting jobs can show why they wait. */
  public void closeAsFrozen() {
    close(true);
  }

  @Override
  public void close() {
    close(false);
  }

  /** Returns once the connections are closed. */
  private synchronized void close(boolean frozen) {
    stream.ifPresent(open -> open.sayFarewell(frozen));
    // Interrupts repeatedly, since a library may swallow one interrupt.
    for (Thread running : thread.stream().toList()) {
      while (running.isAlive()) {
        running.interrupt();
        Uninterruptibles.joinUninterruptibly(running, Duration.ofMillis(100));
      }
    }
    thread = Optional.empty();
  }
}
