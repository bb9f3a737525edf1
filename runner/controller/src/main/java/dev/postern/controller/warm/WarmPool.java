package dev.postern.controller.warm;

import static java.util.Objects.requireNonNull;

import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.Caches;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.Lease;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxRegistry;
import dev.postern.proto.JobSpec;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.ClientCertificate;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sandboxes whose agent and browser are up before there is a job. They hold no secret, and each is
 * used once.
 */
public final class WarmPool implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(WarmPool.class);

  /** A pod's deadline cannot be put off, so a sandbox that has waited this long is replaced. */
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(30);

  /**
   * Starting a sandbox takes a core for some seconds, so the pool waits for running jobs, though
   * not for ever.
   */
  private static final Duration LONGEST_DEFERRAL = Duration.ofSeconds(20);

  /** Jobs come in bursts, so a pool that still has a sandbox waits for this much quiet. */
  private static final Duration QUIET_PERIOD = Duration.ofSeconds(2);

  /** One that takes longer may be stuck, and has used up some of the time that a job would wait. */
  private static final Duration USUAL_START = Duration.ofSeconds(20);

  private static final Duration PAUSE = Duration.ofSeconds(30);
  private static final Duration RECHECK = Duration.ofSeconds(5);
  private static final Duration LONGEST_START = Duration.ofMinutes(10);

  /** {@code launch} is what its browser was launched with. */
  private record Warm(
      Lease lease, AgentLink link, Profile profile, Assignment launch, Instant madeAt) {}

  /** A sandbox on its way. A job that takes it gets its lease as soon as the pool can let go. */
  private record Starting(
      Profile profile, Assignment launch, Instant since, CompletableFuture<Lease> lease) {}

  /** A profile's last job, which its next is expected to resemble. */
  private record Expected(String runtime, Optional<Caches.Expectation> cache) {}

  private final List<Profile> profiles;
  private final int shared;
  private final SandboxDriver driver;
  private final Caches caches;
  private final SandboxRegistry sandboxes;
  private final ProcessContext process;
  private final MeterRegistry meters;

  private final Deque<Warm> idle = new ConcurrentLinkedDeque<>();
  private final AtomicReference<Optional<Starting>> starting =
      new AtomicReference<>(Optional.empty());
  private final AtomicReference<Instant> madeRoomAt = new AtomicReference<>(Instant.EPOCH);
  private final Map<String, Expected> expected = new ConcurrentHashMap<>();

  /** Which of the profiles that set no size has the runner's own warm sandboxes. */
  private volatile Optional<Profile> sharing;

  /** The id of the cache that was last sent to each sandbox, by the sandbox's name. */
  private final Map<String, String> primed = new HashMap<>();

  private final Map<String, Instant> failedAt = new HashMap<>();
  private Instant checkedAt = Instant.EPOCH;
  private Instant fullAt;
  private volatile Instant busyAt = Instant.EPOCH;

  public WarmPool(
      List<Profile> profiles,
      int shared,
      SandboxDriver driver,
      Caches caches,
      SandboxRegistry sandboxes,
      MeterRegistry meters,
      ProcessContext process) {
    this.profiles =
        profiles.stream()
            .filter(profile -> profile.cacheAndWarm().warm().orElse(shared) > 0)
            .toList();
    this.shared = shared;
    sharing = this.profiles.stream().filter(WarmPool::shares).findFirst();
    this.driver = driver;
    this.caches = caches;
    this.sandboxes = sandboxes;
    this.process = process;
    this.meters = meters;
    fullAt = process.clock().instant();
    meters.gauge("postern.warm", idle, Deque::size);
  }

  /**
   * The part of an assignment that launching needs. Of client certificates, that is only whether
   * there are any.
   */
  private static Assignment launchOf(Assignment assignment) {
    return Assignment.newBuilder()
        .setRuntime(assignment.getRuntime())
        .addAllAuthorities(assignment.getAuthoritiesList())
        .setAppHost(assignment.getAppHost())
        .addAllClientCertificates(
            assignment.getClientCertificatesList().stream()
                .limit(1)
                .map(_ -> ClientCertificate.getDefaultInstance())
                .toList())
        .build();
  }

  private static boolean shares(Profile profile) {
    return profile.cacheAndWarm().warm().isEmpty();
  }

  /** For each job that could have used a warm sandbox. */
  public void expect(Profile profile, String runtime, Optional<Caches.Expectation> cache) {
    expected.put(profile.name(), new Expected(runtime, cache));
    if (shares(profile)) {
      sharing = Optional.of(profile);
    }
  }

  private int sizeOf(Profile profile) {
    return profile.cacheAndWarm().warm().orElse(sharing.equals(Optional.of(profile)) ? shared : 0);
  }

  /** Hands over a sandbox that was launched as the assignment needs, if there is one. */
  public Optional<Lease> take(Profile profile, Assignment assignment) {
    busyAt = process.clock().instant();
    Optional<Warm> taken =
        List.copyOf(idle).stream()
            .filter(warm ->
                warm.profile().equals(profile)
                    && warm.launch().equals(launchOf(assignment))
                    && isAlive(warm)
                    && idle.remove(warm))
            .findFirst();
    if (profiles.contains(profile)) {
      meters
          .counter("postern.warm.requests", "result", taken.isPresent() ? "hit" : "miss")
          .increment();
    }
    return taken.map(Warm::lease).or(() -> takeStarting(profile, assignment)).map(Lease::transfer);
  }

  /** It is ahead of any that the job could start, and the two would slow each other. */
  private Optional<Lease> takeStarting(Profile profile, Assignment assignment) {
    Optional<Starting> current = requireNonNull(starting.get());
    return current
        .filter(next ->
            next.profile().equals(profile)
                && next.launch().equals(launchOf(assignment))
                && !isOlder(next.since(), USUAL_START)
                && starting.compareAndSet(current, Optional.empty()))
        .map(next -> next.lease().join());
  }

  /**
   * For a job that waits for quota or a node. One sandbox goes every two seconds, and none is made
   * for a while.
   */
  public void makeRoom() {
    Instant last = madeRoomAt.get();
    if (isOlder(last, Duration.ofSeconds(2))
        && madeRoomAt.compareAndSet(last, process.clock().instant())) {
      Optional.ofNullable(idle.peek()).ifPresent(this::discard);
    }
  }

  private boolean isOlder(Instant time, Duration age) {
    return time.plus(age).isBefore(process.clock().instant());
  }

  private boolean isAlive(Warm warm) {
    return !isOlder(warm.madeAt(), LONGEST_IDLE)
        && driver.observe(warm.lease().name()) instanceof SandboxDriver.State.Ready;
  }

  /** Replaces what is out of date, and makes at most one missing sandbox. One thread calls it. */
  public void refill(boolean busy) throws InterruptedException {
    if (busy) {
      busyAt = process.clock().instant();
    }
    if (isOlder(checkedAt, RECHECK)) {
      checkedAt = process.clock().instant();
      idle.stream().filter(warm -> !isCurrent(warm)).forEach(this::discard);
      primed.keySet().retainAll(idle.stream().map(warm -> warm.lease().name()).toList());
      if (!busy) {
        for (Warm warm : idle) {
          prime(warm);
        }
      }
    }
    Optional<Profile> lacking =
        profiles.stream()
            .filter(profile ->
                isOlder(failedAt.getOrDefault(profile.name(), Instant.EPOCH), PAUSE)
                    && idleFor(profile) < sizeOf(profile))
            .findFirst();
    if (lacking.isEmpty()) {
      fullAt = process.clock().instant();
    } else if (isOlder(madeRoomAt.get(), PAUSE)
        && ((!busy && (idleFor(lacking.get()) == 0 || isOlder(busyAt, QUIET_PERIOD)))
            || isOlder(fullAt, LONGEST_DEFERRAL))) {
      make(lacking.get());
    }
  }

  private long idleFor(Profile profile) {
    return idle.stream().filter(warm -> warm.profile().equals(profile)).count();
  }

  private boolean isCurrent(Warm warm) {
    try {
      return isAlive(warm)
          && sizeOf(warm.profile()) > 0
          && warm.launch().equals(launchFor(warm.profile()));
    } catch (JobFailure _) {
      return false;
    }
  }

  /** A profile's own pool keeps to its first runtime, or one job could have it all replaced. */
  private Assignment launchFor(Profile profile) throws JobFailure {
    Assignment.Builder plain =
        Assignments.of(JobSpec.getDefaultInstance(), profile, process.environment()).toBuilder();
    lastJob(profile)
        .filter(_ -> shares(profile))
        .map(Expected::runtime)
        .ifPresent(plain::setRuntime);
    return launchOf(plain.build());
  }

  private Optional<Expected> lastJob(Profile profile) {
    return Optional.ofNullable(expected.get(profile.name()));
  }

  private Optional<Caches.Expectation> cacheFor(Warm warm) {
    String runtime = warm.launch().getRuntime();
    Optional<RepositoryUrl> repository = warm.profile().cacheAndWarm().prime();
    if (repository.isEmpty()) {
      return lastJob(warm.profile())
          .filter(job -> job.runtime().equals(runtime))
          .flatMap(Expected::cache);
    }
    JobSpec.Builder job = JobSpec.newBuilder();
    job.getSourceBuilder().getGitBuilder().setUrl(repository.get().toString());
    return caches.expect(warm.profile(), runtime, job.build());
  }

  /** The agent deletes the cache that it held before. A job may take the sandbox meanwhile. */
  private void prime(Warm warm) throws InterruptedException {
    String name = warm.lease().name();
    try {
      Optional<Caches.Expectation> job = cacheFor(warm);
      Optional<CacheEntry> entry = job.isEmpty() ? Optional.empty() : caches.likely(job.get());
      if (entry.isPresent() && !entry.get().getId().equals(primed.put(name, entry.get().getId()))) {
        var target =
            new Caches.Target(name, warm.profile(), warm.launch().getRuntime(), warm.link());
        caches.offer(target, entry, true);
        LOG.info(
            "The sandbox {} is warm and primed, for the profile {}", name, warm.profile().name());
      }
    } catch (IOException e) {
      LOG.info("The sandbox {} is not primed: {}", name, ErrorText.of(e));
    }
  }

  private void make(Profile profile) throws InterruptedException {
    Lease lease = sandboxes.acquire("postern-warm-" + Ids.next());
    var handOver = new CompletableFuture<Lease>();
    Optional<Starting> own = Optional.empty();
    try {
      Instant now = process.clock().instant();
      Assignment launch = launchFor(profile);
      var request =
          new SandboxDriver.Request(
              lease.name(),
              profile,
              launch.getRuntime(),
              now,
              now.plus(LONGEST_IDLE).plus(profile.longestLifetime()));
      lease.createIfRoom(request);
      own = Optional.of(new Starting(profile, launch, now, handOver));
      starting.set(own);
      AgentLink link =
          lease.awaitAgent(
              LONGEST_START,
              () ->
                  requireNonNull(starting.get()).isPresent()
                      && isOlder(madeRoomAt.get(), PAUSE)
                      && !isOlder(now, LONGEST_START));
      handOver.complete(lease);
      link.warm(withoutGrants(driver.equip(launch, request)));
      if (starting.compareAndSet(own, Optional.empty())) {
        Warm warm = new Warm(lease, link, profile, launch, now);
        idle.add(warm);
        LOG.info("The sandbox {} is warm, for the profile {}", lease.name(), profile.name());
        prime(warm);
      }
    } catch (JobFailure | IOException | RuntimeException e) {
      if (own.isEmpty() || starting.compareAndSet(own, Optional.empty())) {
        failedAt.put(profile.name(), process.clock().instant());
        LOG.warn(
            "No warm sandbox could be made for the profile {}: {}",
            profile.name(),
            ErrorText.of(e));
        lease.release();
      }
    } finally {
      // A job that has taken a sandbox that then fails learns why by itself.
      handOver.complete(lease);
    }
  }

  private static Assignment withoutGrants(Assignment launch) {
    Assignment.Builder bare = launch.toBuilder();
    if (bare.hasEgress()) {
      bare.getEgressBuilder().clearGrant().clearCheckoutGrant();
    }
    return bare.build();
  }

  private void discard(Warm warm) {
    if (idle.remove(warm)) {
      warm.lease().release();
    }
  }

  public void empty() {
    idle.forEach(this::discard);
  }

  @Override
  public void close() {
    empty();
  }
}
