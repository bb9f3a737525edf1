package dev.postern.controller.tunnel;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.controller.jobs.Attempts;
import dev.postern.controller.release.Outbox;
import dev.postern.support.Causes;
import dev.postern.support.pki.Identity;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a session with the gateway going, for as long as the gateway will have this runner. */
public final class Tunnel implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Tunnel.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

  /** A session that lasted this long was a good one, and the pauses start short again. */
  private static final Duration STABLE = Duration.ofSeconds(5);

  private final Enrolment enrolment;
  private final Outbox outbox;
  private final Attempts attempts;
  private volatile boolean connected;
  private volatile String lastProblem = "it has not answered yet";
  private final BlockingQueue<String> refusal = new ArrayBlockingQueue<>(1);

  @GuardedBy("this")
  private Optional<Thread> thread = Optional.empty();

  public Tunnel(Enrolment enrolment, Outbox outbox, Attempts attempts) {
    this.enrolment = enrolment;
    this.outbox = outbox;
    this.attempts = attempts;
  }

  /** It may be started again after it is closed. */
  public synchronized void start() {
    if (!isRetired()) {
      thread = thread.or(() -> Optional.of(Thread.ofVirtual().name("tunnel").start(this::run)));
    }
  }

  public boolean isConnected() {
    return connected;
  }

  public boolean isRetired() {
    return enrolment.isRetired();
  }

  public HostAndPort gateway() {
    return enrolment.gateway();
  }

  public String lastProblem() {
    return lastProblem;
  }

  /** Has the gateway revoke this runner's key, after which the tunnel never starts again. */
  public synchronized void retire() throws IOException {
    close();
    try {
      enrolment.retire();
    } catch (StatusException e) {
      throw Status.UNAVAILABLE
          .withDescription("the gateway could not be told: " + Causes.of(e))
          .asRuntimeException();
    } finally {
      start();
    }
  }

  public String awaitRefusal() throws InterruptedException {
    return refusal.take();
  }

  private void run() {
    Duration pause = FIRST_PAUSE;

    try {
      while (true) {
        long start = System.nanoTime();
        Status end = session();
        if (Thread.interrupted()) {
          return;
        }
        String reason =
            end.getCause() == null
                ? requireNonNullElse(end.getDescription(), end.getCode().name())
                : Causes.of(end.getCause());
        if (end.getCode() == Status.Code.UNAUTHENTICATED) {
          refusal.add("the gateway refused this runner: " + reason);
          return;
        }
        boolean stable = System.nanoTime() - start > STABLE.toNanos();
        if (!end.isOk() && (stable || !reason.equals(lastProblem))) {
          LOG.warn(
              "No connection to the gateway at {}, trying again: {}", enrolment.gateway(), reason);
        }
        lastProblem = reason;
        pause =
            stable ? FIRST_PAUSE : Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        // Jitter keeps a fleet from coming back all at once.
        Thread.sleep(RandomGenerator.getDefault().nextLong(pause.toMillis() / 2, pause.toMillis()));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private Status session() throws InterruptedException {
    try {
      Optional<Identity> identity = Optional.of(enrolment.certify());
      try (Session session =
          new Session(enrolment.channel(identity), enrolment.channel(identity), outbox, attempts)) {
        session.open();
        LOG.info("Connected to the gateway at {}", enrolment.gateway());
        connected = true;
        return session.run();
      } finally {
        connected = false;
      }
    } catch (IOException | StatusException | RuntimeException e) {
      return Status.fromThrowable(e);
    }
  }

  /** Returns once the connections are closed. */
  @Override
  public synchronized void close() {
    // Again and again, since a library may swallow one interrupt.
    for (Thread running : thread.stream().toList()) {
      while (running.isAlive()) {
        running.interrupt();
        Uninterruptibles.joinUninterruptibly(running, Duration.ofMillis(100));
      }
    }
    thread = Optional.empty();
  }
}
