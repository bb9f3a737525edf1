package dev.postern.controller.warm;

import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.Caches;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.Lease;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxRegistry;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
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

  private static final Duration PAUSE = Duration.ofSeconds(30);
  private static final Duration RECHECK = Duration.ofSeconds(5);
  private static final Duration LONGEST_START = Duration.ofMinutes(10);

  /**
   * {@code launch} is what its browser was launched with, and {@code primed} the id of the cache
   * that waits in it.
   */
  private record Warm(
      Lease lease, Profile profile, Assignment launch, Instant madeAt, String primed) {}

  private final List<Profile> profiles;
  private final SandboxDriver driver;
  private final Caches caches;
  private final SandboxRegistry sandboxes;
  private final ProcessContext process;
  private final MeterRegistry meters;

  private final Deque<Warm> idle = new ConcurrentLinkedDeque<>();
  private final AtomicReference<Instant> madeRoomAt = new AtomicReference<>(Instant.EPOCH);
  private final Map<String, Instant> failedAt = new HashMap<>();
  private Instant checkedAt = Instant.EPOCH;
  private Instant fullAt;
  private volatile Instant busyAt = Instant.EPOCH;

  public WarmPool(
      List<Profile> profiles,
      SandboxDriver driver,
      Caches caches,
      SandboxRegistry sandboxes,
      MeterRegistry meters,
      ProcessContext process) {
    this.profiles = profiles.stream().filter(profile -> profile.cacheAndWarm().warm() > 0).toList();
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
    return taken.map(warm -> warm.lease().transfer());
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
    }
    Optional<Profile> lacking =
        profiles.stream()
            .filter(profile ->
                isOlder(failedAt.getOrDefault(profile.name(), Instant.EPOCH), PAUSE)
                    && idleFor(profile) < profile.cacheAndWarm().warm())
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
          && warm.launch().equals(launchFor(warm.profile()))
          && warm.primed()
              .equals(priming(warm.profile(), warm.launch()).map(CacheEntry::getId).orElse(""));
    } catch (JobFailure | IOException _) {
      return false;
    }
  }

  private Assignment launchFor(Profile profile) throws JobFailure {
    return launchOf(Assignments.of(JobSpec.getDefaultInstance(), profile, process.environment()));
  }

  private Optional<CacheEntry> priming(Profile profile, Assignment launch) throws IOException {
    Optional<RepositoryUrl> repository = profile.cacheAndWarm().prime();
    return repository.isEmpty()
        ? Optional.empty()
        : caches.likely(
            profile,
            launch.getRuntime(),
            JobSpec.newBuilder()
                .setSource(
                    Source.newBuilder()
                        .setGit(GitSource.newBuilder().setUrl(repository.get().toString())))
                .build());
  }

  private void make(Profile profile) throws InterruptedException {
    Lease lease = sandboxes.acquire("postern-warm-" + Ids.next());
    try {
      Warm warm = start(lease, profile);
      idle.add(warm);
      LOG.info(
          "The sandbox {} is warm{}, for the profile {}",
          lease.name(),
          warm.primed().isEmpty() ? "" : " and primed",
          profile.name());
    } catch (JobFailure | IOException | RuntimeException e) {
      failedAt.put(profile.name(), process.clock().instant());
      LOG.warn(
          "No warm sandbox could be made for the profile {}: {}", profile.name(), ErrorText.of(e));
      lease.release();
    }
  }

  /** It never waits for room in the cluster, because jobs come first. */
  private Warm start(Lease lease, Profile profile)
      throws JobFailure, IOException, InterruptedException {
    Instant now = process.clock().instant();
    Assignment launch = launchFor(profile);
    var request =
        new SandboxDriver.Request(
            lease.name(),
            profile,
            launch.getRuntime(),
            now,
            now.plus(LONGEST_IDLE).plus(profile.longestLifetime()));
    if (lease.create(request).isPresent()) {
      throw new IOException("there is no room for it");
    }
    AgentLink link =
        lease.awaitAgent(
            LONGEST_START, () -> isOlder(madeRoomAt.get(), PAUSE) && !isOlder(now, LONGEST_START));
    Assignment.Builder equipped = driver.equip(launch, request).toBuilder();
    if (equipped.hasEgress()) {
      equipped.getEgressBuilder().clearGrant().clearCheckoutGrant();
    }
    link.warm(equipped.build());
    Optional<CacheEntry> entry = priming(profile, launch);
    if (entry.isPresent()) {
      caches.offer(
          new Caches.Target(lease.name(), profile, launch.getRuntime(), link), entry, true);
    }
    return new Warm(lease, profile, launch, now, entry.map(CacheEntry::getId).orElse(""));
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
