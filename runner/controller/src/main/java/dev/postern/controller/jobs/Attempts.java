package dev.postern.controller.jobs;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.controller.lifecycle.Conclusions;
import dev.postern.controller.lifecycle.State;
import dev.postern.controller.lifecycle.StopCause;
import dev.postern.controller.lifecycle.StoredStates;
import dev.postern.document.Times;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Phase;
import dev.postern.proto.agent.TailLogsRequest;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.HeldArtifacts;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Order;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.support.LogFields;
import dev.postern.support.Signal;
import dev.postern.support.job.Failures;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The attempts that are running, each on a thread of its own. */
public final class Attempts implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);

  /** The id becomes part of file and pod names, and the gateway is not trusted with those. */
  private static final Pattern JOB_ID = Pattern.compile("[a-z0-9]{1,36}");

  /** Within what a gateway takes in one Hello. */
  private static final int MAX_WITH_HELD_ARTIFACTS = 10_000;

  private record Running(Attempt attempt, Thread thread) {}

  private final AttemptDependencies dependencies;
  private final Signal capacityChanges = new Signal();
  private volatile int capacity;
  private final AtomicBoolean diskWasFull = new AtomicBoolean();
  private final Map<AttemptId, Running> running = new ConcurrentHashMap<>();

  private Attempts(AttemptDependencies dependencies, int capacity) {
    this.dependencies = dependencies;
    this.capacity = capacity;
  }

  /** Carries on with what the last controller left, or ends it. This must come before any sweep. */
  public static Attempts resume(AttemptDependencies dependencies, int capacity, boolean frozen) {
    Attempts attempts = new Attempts(dependencies, capacity);
    dependencies.store().all().forEach(state -> attempts.start(state, frozen));
    return attempts;
  }

  /** 0 while the disk is full. */
  public int capacity() {
    return isDiskFull() ? 0 : capacity;
  }

  public boolean isDiskFull() {
    boolean full = dependencies.disk().isFull();
    if (diskWasFull.getAndSet(full) != full) {
      LOG.warn(
          full
              ? "The disk is full, so this runner takes no jobs until it has room"
              : "The disk has room again");
      capacityChanges.raise();
    }
    return full;
  }

  public synchronized void setCapacity(int jobs) {
    capacity = jobs;
    capacityChanges.raise();
  }

  public Signal capacityChanges() {
    return capacityChanges;
  }

  public GatewayLink gateway() {
    return dependencies.gateway();
  }

  public Optional<String> urlOf(String jobId) {
    return running.entrySet().stream()
        .filter(each -> each.getKey().getJobId().equals(jobId))
        .flatMap(each -> each.getValue().attempt().sandbox().url().stream())
        .findFirst();
  }

  /** Parts of an attempt's open logs, not masked yet. */
  public Optional<TailLogsResponse> logsOf(AttemptId attempt, TailLogsRequest request) {
    return Optional.ofNullable(running.get(attempt))
        .flatMap(each -> each.attempt().sandbox().tailLogs(request));
  }

  /** The latest attempt of a job, if one is running. */
  public Optional<AttemptState> inProgress(String jobId) {
    return inProgress().stream()
        .filter(state -> state.getOffer().getAttempt().getJobId().equals(jobId))
        .max(Comparator.comparingInt(state -> state.getOffer().getAttempt().getNumber()));
  }

  public List<AttemptState> inProgress() {
    return running.values().stream().map(each -> each.attempt().progress()).toList();
  }

  /** False if it could not be taken just now. */
  public boolean request(ReleaseRequest request) {
    return dependencies.gate().requests().fromGateway(request);
  }

  public List<AttemptId> withHeldArtifacts() {
    return dependencies.gate().artifacts().attemptsWithHeld(MAX_WITH_HELD_ARTIFACTS);
  }

  public void reconcile(HeldArtifacts held) {
    if (JOB_ID.matcher(held.getAttempt().getJobId()).matches()
        && !running.containsKey(held.getAttempt())) {
      dependencies.gate().reconcile(held);
    }
  }

  public int running() {
    return running.size();
  }

  /** Running ones are listed first, so that one that finishes meanwhile shows up in the outbox. */
  public List<AttemptId> held() {
    Set<AttemptId> held = new LinkedHashSet<>(running.keySet());
    held.addAll(dependencies.gate().outbox().waiting());
    return List.copyOf(held);
  }

  public synchronized void offer(Offer offer) {
    AttemptId id = offer.getAttempt();
    if (!JOB_ID.matcher(id.getJobId()).matches() || id.getNumber() < 1) {
      LOG.warn("The gateway offered a job with a malformed id, which is ignored");
      return;
    }
    if (running.containsKey(id) || dependencies.gate().outbox().knows(id)) {
      return;
    }
    // The gateway counts too, but the limit is the customer's, so it is enforced here.
    boolean full =
        running.values().stream().filter(each -> each.attempt().isActive()).count() >= capacity();
    AttemptState stored =
        StoredStates.write(
                full
                    ? refusal(
                        isDiskFull()
                            ? Attempt.DISK_FULL
                            : "The runner was offered more jobs than its capacity.")
                    : new State.Offered(),
                AttemptState.newBuilder()
                    .setOffer(offer)
                    .setReceivedAt(Times.toProto(dependencies.now()))
                    .setPhase(Phase.PHASE_PROVISION))
            .build();
    dependencies.store().save(stored);
    start(stored, false);
  }

  private static State refusal(String reason) {
    Failure failure =
        Failures.of(Phase.PHASE_PROVISION, FailureClass.FAILURE_CLASS_SANDBOX_LOST, reason);
    return new State.Concluded(Optional.empty(), Conclusions.failed(Failures.unquoted(failure)));
  }

  public void cancel(AttemptId id) {
    Optional.ofNullable(running.get(id))
        .ifPresent(each -> each.attempt().requestStop(StopCause.CANCEL));
  }

  public void order(Order order) {
    Optional.ofNullable(running.get(order.getAttempt()))
        .ifPresent(each -> each.attempt().sandbox().steps().add(order));
  }

  public void fence(AttemptId id) {
    Optional.ofNullable(running.get(id))
        .map(Running::attempt)
        .ifPresent(attempt -> {
          // At once, since the gateway's next message may offer the job again.
          if (attempt.isActive()) {
            dependencies.signedJobs().lost(id);
          }
          attempt.requestStop(StopCause.FENCE);
        });
    dependencies.gate().discard(id);
  }

  private void start(AttemptState state, boolean frozen) {
    AttemptId id = state.getOffer().getAttempt();
    Attempt attempt = new Attempt(dependencies, state);
    if (frozen) {
      attempt.requestStop(StopCause.FREEZE);
    }
    Thread thread =
        Thread.ofVirtual()
            .name("job " + id.getJobId())
            .unstarted(() -> {
              try {
                LogFields.with(
                    Map.of("job", id.getJobId(), "attempt", Integer.toString(id.getNumber())),
                    attempt::run);
              } finally {
                running.remove(id);
              }
            });
    running.put(id, new Running(attempt, thread));
    thread.start();
  }

  /**
   * For a freeze. It removes the sandboxes itself, in case the disk lets no attempt record its end.
   */
  public void endAll() throws IOException {
    running.values().forEach(each -> each.attempt().requestStop(StopCause.FREEZE));
    dependencies.sandboxes().removeAll();
  }

  @Override
  public void close() {
    List<Thread> threads = running.values().stream().map(Running::thread).toList();
    threads.forEach(Thread::interrupt);
    threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(10)));
  }
}
