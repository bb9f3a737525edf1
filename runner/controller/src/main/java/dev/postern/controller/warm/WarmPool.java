package dev.postern.controller.warm;

import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.Caches;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.ClientCertificate;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.pki.Identity;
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
import java.util.Set;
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

  /** A pod's deadline cannot be put off, so one that has waited this long is replaced. */
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(30);

  /**
   * Starting one takes a core for some seconds, so it waits for running jobs, though not for ever.
   */
  private static final Duration COURTESY = Duration.ofSeconds(20);

  /** Jobs come in bursts, so a pool that still has a sandbox waits for this much quiet. */
  private static final Duration LULL = Duration.ofSeconds(2);

  private static final Duration PAUSE = Duration.ofSeconds(30);
  private static final Duration RECHECK = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(100);

  /**
   * {@code launch} is what its browser was launched with, and {@code primed} the id of the cache
   * that waits in it.
   */
  public record Warm(
      String name,
      Profile profile,
      Assignment launch,
      AgentLink link,
      Instant madeAt,
      String primed) {}

  private final List<Profile> profiles;
  private final SandboxDriver driver;
  private final Caches caches;
  private final Identity identity;
  private final ProcessContext host;
  private final MeterRegistry meters;
  private final Set<String> owned = ConcurrentHashMap.newKeySet();
  private final Deque<Warm> idle = new ConcurrentLinkedDeque<>();
  private final AtomicReference<Instant> gaveWayAt = new AtomicReference<>(Instant.EPOCH);
  private final Map<String, Instant> failedAt = new HashMap<>();
  private Instant checkedAt = Instant.EPOCH;
  private Instant contentAt;
  private volatile Instant busyAt = Instant.EPOCH;

  public WarmPool(
      List<Profile> profiles,
      SandboxDriver driver,
      Caches caches,
      Identity identity,
      MeterRegistry meters,
      ProcessContext host) {
    this.profiles = profiles.stream().filter(profile -> profile.cacheAndWarm().warm() > 0).toList();
    this.driver = driver;
    this.caches = caches;
    this.identity = identity;
    this.host = host;
    this.meters = meters;
    contentAt = host.clock().instant();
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

  /** The name stays the pool's until it is released, so that no sweep finds it without an owner. */
  public Optional<Warm> take(Profile profile, Assignment assignment) {
    busyAt = host.clock().instant();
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
    return taken;
  }

  public void release(String name) {
    owned.remove(name);
  }

  public boolean owns(String name) {
    return owned.contains(name);
  }

  /**
   * For a job that waits for quota or a node. One goes every two seconds, and none is made for a
   * while.
   */
  public void giveWay() {
    Instant last = gaveWayAt.get();
    if (isOlder(last, Duration.ofSeconds(2))
        && gaveWayAt.compareAndSet(last, host.clock().instant())) {
      Optional.ofNullable(idle.peek()).ifPresent(this::discard);
    }
  }

  private boolean isOlder(Instant time, Duration age) {
    return time.plus(age).isBefore(host.clock().instant());
  }

  private boolean isAlive(Warm warm) {
    return !isOlder(warm.madeAt(), LONGEST_IDLE)
        && driver.observe(warm.name()) instanceof SandboxDriver.State.Ready;
  }

  /** Replaces what is out of date, and makes at most one that is missing. One thread calls it. */
  public void tend(boolean busy) throws InterruptedException {
    if (busy) {
      busyAt = host.clock().instant();
    }
    if (isOlder(checkedAt, RECHECK)) {
      checkedAt = host.clock().instant();
      idle.stream().filter(warm -> !isCurrent(warm)).forEach(this::discard);
    }
    Optional<Profile> wanting =
        profiles.stream()
            .filter(profile ->
                isOlder(failedAt.getOrDefault(profile.name(), Instant.EPOCH), PAUSE)
                    && idleFor(profile) < profile.cacheAndWarm().warm())
            .findFirst();
    if (wanting.isEmpty()) {
      contentAt = host.clock().instant();
    } else if (isOlder(gaveWayAt.get(), PAUSE)
        && ((!busy && (idleFor(wanting.get()) == 0 || isOlder(busyAt, LULL)))
            || isOlder(contentAt, COURTESY))) {
      make(wanting.get());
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
    return launchOf(Assignments.of(JobSpec.getDefaultInstance(), profile, host.environment()));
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
    String name = "postern-warm-" + Ids.next();
    owned.add(name);
    Optional<AgentLink> link = Optional.empty();
    try {
      Instant now = host.clock().instant();
      Assignment launch = launchFor(profile);
      var request =
          new SandboxDriver.Request(
              name,
              profile,
              launch.getRuntime(),
              now,
              now.plus(LONGEST_IDLE).plus(profile.longestLifetime()));
      link = Optional.of(start(request));
      Assignment.Builder equipped = driver.equip(launch, request).toBuilder();
      if (equipped.hasEgress()) {
        equipped.getEgressBuilder().clearGrant().clearCheckoutGrant();
      }
      link.get().warm(equipped.build());
      Optional<CacheEntry> entry = priming(profile, launch);
      if (entry.isPresent()) {
        caches.offer(
            new Caches.Sandbox(name, profile, launch.getRuntime(), link.get()), entry, true);
      }
      idle.add(
          new Warm(
              name, profile, launch, link.get(), now, entry.map(CacheEntry::getId).orElse("")));
      LOG.info(
          "The sandbox {} is warm{}, for the profile {}",
          name,
          entry.isPresent() ? " and primed" : "",
          profile.name());
      return;
    } catch (JobFailure | IOException | RuntimeException e) {
      failedAt.put(profile.name(), host.clock().instant());
      LOG.warn(
          "No warm sandbox could be made for the profile {}: {}", profile.name(), ErrorText.of(e));
    }
    link.ifPresent(AgentLink::close);
    driver.removeOrLeave(name);
    owned.remove(name);
  }

  /** It never queues for room, which is for jobs. */
  private AgentLink start(SandboxDriver.Request request)
      throws JobFailure, IOException, InterruptedException {
    Optional<Waiting> refused = driver.create(request);
    while (refused.isEmpty()
        && isOlder(gaveWayAt.get(), PAUSE)
        && !isOlder(request.askedAt(), Duration.ofMinutes(10))) {
      long seen = driver.changes().count();
      SandboxDriver.State state = SandboxDriver.alive(driver.observe(request.name()));
      if (state instanceof SandboxDriver.State.Ready ready) {
        AgentLink link = new AgentLink(ready.agent(), ready.pin(), identity);
        try {
          var _ = link.identify(request.name());
          return link;
        } catch (AgentLink.Broken _) {
          link.close();
        }
      }
      driver.changes().await(seen, POLL);
    }
    throw new IOException("there is no room for it, or it did not start");
  }

  private void discard(Warm warm) {
    if (idle.remove(warm)) {
      warm.link().close();
      driver.removeOrLeave(warm.name());
      owned.remove(warm.name());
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
