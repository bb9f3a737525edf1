package dev.postern.controller.jobs;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.proto.Phase;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.Causes;
import dev.postern.support.document.Times;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The attempts that are running, each on a thread of its own, and the sweep for what none owns. */
public final class Attempts implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);
  private static final Duration SWEEP = Duration.ofMinutes(1);

  /** The id becomes part of file and pod names, and the gateway is not trusted with those. */
  private static final Pattern JOB_ID = Pattern.compile("[a-z0-9]{1,36}");

  private record Running(Attempt attempt, Thread thread) {}

  private final Services services;
  private final int capacity;
  private final Map<AttemptId, Running> running = new ConcurrentHashMap<>();
  private final Thread sweeper = Thread.ofVirtual().name("sweep").unstarted(this::sweep);

  private Attempts(Services services, int capacity) {
    this.services = services;
    this.capacity = capacity;
  }

  /** Carries on with what the last controller left, and only then sweeps. */
  public static Attempts resume(Services services, int capacity) {
    Attempts attempts = new Attempts(services, capacity);
    services.store().all().forEach(attempts::start);
    attempts.sweeper.start();
    return attempts;
  }

  public int capacity() {
    return capacity;
  }

  /** Running ones are listed first, so that one that finishes meanwhile shows up in the outbox. */
  public List<AttemptId> held() {
    Set<AttemptId> held = new LinkedHashSet<>(running.keySet());
    held.addAll(services.gate().outbox().waiting());
    return List.copyOf(held);
  }

  public synchronized void offer(Offer offer) {
    AttemptId id = offer.getAttempt();
    if (!JOB_ID.matcher(id.getJobId()).matches() || id.getNumber() < 1) {
      LOG.warn("The gateway offered a job with a malformed id, which is ignored");
      return;
    }
    if (running.containsKey(id) || services.gate().outbox().knows(id)) {
      return;
    }
    // The gateway counts too, but the limit is the customer's, so it is enforced here.
    if (running.values().stream().filter(each -> each.attempt().isActive()).count() >= capacity) {
      services
          .gate()
          .open(offer, "", List.of())
          .conclude(
              Conclusions.lost(
                  Phase.PHASE_PROVISION, "The runner was offered more jobs than its capacity."),
              Map.of());
      return;
    }
    AttemptState state =
        AttemptState.newBuilder()
            .setOffer(offer)
            .setReceivedAt(Times.toProto(services.host().clock().instant()))
            .setPhase(Phase.PHASE_PROVISION)
            .build();
    services.store().save(state);
    start(state);
  }

  public void cancel(AttemptId id) {
    Optional.ofNullable(running.get(id)).ifPresent(each -> each.attempt().cancel());
  }

  public void fence(AttemptId id) {
    Optional.ofNullable(running.get(id)).ifPresent(each -> each.attempt().fence());
    services.gate().outbox().drop(id);
  }

  private void start(AttemptState state) {
    AttemptId id = state.getOffer().getAttempt();
    Attempt attempt = new Attempt(services, state);
    Thread thread =
        Thread.ofVirtual()
            .name("job " + id.getJobId())
            .unstarted(() -> {
              try {
                attempt.run();
              } catch (InterruptedException _) {
                LOG.debug("Job {} is left for the next controller", id.getJobId());
              } catch (RuntimeException e) {
                // It is no longer held, so the gateway's lease runs out and the job is tried again.
                LOG.error("Job {} could not be reported", id.getJobId(), e);
              } finally {
                running.remove(id);
              }
            });
    running.put(id, new Running(attempt, thread));
    thread.start();
  }

  private void sweep() {
    try {
      while (true) {
        try {
          // Listed before the owners are, so that a sandbox made meanwhile is not taken for a
          // stray.
          for (String name : services.driver().names()) {
            if (running.keySet().stream().noneMatch(id -> Attempt.owns(id, name))) {
              LOG.info("Removing the stray sandbox {}", name);
              services.driver().remove(name);
            }
          }
        } catch (IOException e) {
          LOG.warn("The sweep failed, and will be tried again: {}", Causes.of(e));
        }
        Thread.sleep(SWEEP);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    List<Thread> threads =
        Stream.concat(Stream.of(sweeper), running.values().stream().map(Running::thread)).toList();
    threads.forEach(Thread::interrupt);
    threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(10)));
  }
}
