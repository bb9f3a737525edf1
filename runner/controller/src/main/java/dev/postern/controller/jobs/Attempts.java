package dev.postern.controller.jobs;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.proto.Phase;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Order;
import dev.postern.support.ErrorText;
import dev.postern.support.Signal;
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
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The attempts that are running, each on a thread of its own, and the sweep for what none owns. */
public final class Attempts implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);

  /** The id becomes part of file and pod names, and the gateway is not trusted with those. */
  private static final Pattern JOB_ID = Pattern.compile("[a-z0-9]{1,36}");

  private record Running(Attempt attempt, Thread thread) {}

  private final AttemptDependencies services;
  private final Signal capacityChanges = new Signal();
  private volatile int capacity;
  private final Map<AttemptId, Running> running = new ConcurrentHashMap<>();

  private Attempts(AttemptDependencies services, int capacity) {
    this.services = services;
    this.capacity = capacity;
  }

  /** Carries on with what the last controller left, or ends it. This must come before any sweep. */
  public static Attempts resume(AttemptDependencies services, int capacity, boolean frozen) {
    Attempts attempts = new Attempts(services, capacity);
    services.store().all().forEach(state -> attempts.start(state, frozen));
    return attempts;
  }

  public int capacity() {
    return capacity;
  }

  public synchronized void setCapacity(int jobs) {
    capacity = jobs;
    capacityChanges.raise();
  }

  public Signal capacityChanges() {
    return capacityChanges;
  }

  public GatewayLink gateway() {
    return services.gateway();
  }

  public Optional<String> urlOf(String jobId) {
    return running.entrySet().stream()
        .filter(each -> each.getKey().getJobId().equals(jobId))
        .flatMap(each -> each.getValue().attempt().follower().url().stream())
        .findFirst();
  }

  public int running() {
    return running.size();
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
    AttemptState.Builder state =
        AttemptState.newBuilder()
            .setOffer(offer)
            .setReceivedAt(Times.toProto(services.host().clock().instant()))
            .setPhase(Phase.PHASE_PROVISION);
    // The gateway counts too, but the limit is the customer's, so it is enforced here.
    if (running.values().stream().filter(each -> each.attempt().isActive()).count() >= capacity) {
      state.setConclusion(
          Conclusions.lost(
              Phase.PHASE_PROVISION, "The runner was offered more jobs than its capacity."));
    }
    services.store().save(state.build());
    start(state.build(), false);
  }

  public void cancel(AttemptId id) {
    Optional.ofNullable(running.get(id)).ifPresent(each -> each.attempt().stops().cancel());
  }

  public void order(Order order) {
    Optional.ofNullable(running.get(order.getAttempt()))
        .ifPresent(each -> each.attempt().follower().orders().add(order));
  }

  public void fence(AttemptId id) {
    Optional.ofNullable(running.get(id)).ifPresent(each -> each.attempt().stops().fence());
    services.gate().discard(id);
  }

  private void start(AttemptState state, boolean frozen) {
    AttemptId id = state.getOffer().getAttempt();
    Attempt attempt = new Attempt(services, state);
    if (frozen) {
      attempt.stops().freeze();
    }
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
                LOG.error(
                    "Job {} could not be recorded, so nothing more of it is sent: {}",
                    id.getJobId(),
                    ErrorText.of(e));
                attempt.abort();
              } finally {
                running.remove(id);
                attempt.end();
              }
            });
    running.put(id, new Running(attempt, thread));
    thread.start();
  }

  /** Removes the sandboxes that no attempt owns, except those in other use. */
  public void sweep(Predicate<String> inUse) throws IOException {
    // A sandbox goes from the pool to an attempt to the cache, and they are asked in that order.
    // Listed before the owners are, so that a sandbox made meanwhile is not taken for a stray.
    for (String name : services.driver().names()) {
      if (!inUse.test(name)
          && !services.pool().owns(name)
          && running.values().stream().noneMatch(each -> each.attempt().owns(name))
          && !services.caches().owns(name)) {
        LOG.info("Removing the stray sandbox {}", name);
        services.driver().remove(name);
      }
    }
  }

  /**
   * For a freeze. It removes the sandboxes itself, in case the disk lets no attempt record its end.
   */
  public void endAll() throws IOException {
    running.values().forEach(each -> each.attempt().stops().freeze());
    for (String name : services.driver().names()) {
      services.driver().remove(name);
    }
  }

  @Override
  public void close() {
    List<Thread> threads = running.values().stream().map(Running::thread).toList();
    threads.forEach(Thread::interrupt);
    threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(10)));
  }
}
