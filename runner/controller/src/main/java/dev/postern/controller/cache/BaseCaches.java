package dev.postern.controller.cache;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.Lease;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxRegistry;
import dev.postern.document.Labels;
import dev.postern.proto.JobSpec;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.CacheQuery;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.agent.GitCredentials;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.PullRequests;
import dev.postern.support.sandbox.AssignedSecrets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds the caches of the branches that jobs are based on, while no job runs. Nothing else would:
 * few teams review their default branch, and a pull request may write only its own cache. Nothing
 * of such a build passes the release gate, so nothing of it leaves.
 */
public final class BaseCaches {
  private static final Logger LOG = LoggerFactory.getLogger(BaseCaches.class);
  private static final int MAX_WAITING = 100;
  private static final int MAX_REMEMBERED = 1000;

  /** The warm pool goes first, and jobs come in bursts. */
  private static final Duration QUIET_PERIOD = Duration.ofSeconds(5);

  /** A git token from the gateway lasts an hour. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(50);

  private static final Duration LONGEST_BUILD = Duration.ofMinutes(20);

  /** A job's key may be its own, so a base that was just looked at is left alone for this long. */
  private static final Duration BETWEEN_BUILDS = Duration.ofHours(6);

  private record Base(Profile profile, JobSpec spec, String runtime, boolean withheld) {
    /** An agent that was given no secrets cannot know that any were withheld. */
    CacheQuery scoped(CacheQuery query) {
      return query.toBuilder().setWithheld(withheld || query.getWithheld()).build();
    }
  }

  /** {@code query} is that of the job, and {@code token} the one that the gateway gave it. */
  private record Request(Base base, CacheQuery query, Optional<GitCredentials> token, Instant at) {
    Map.Entry<Base, String> subject() {
      return Map.entry(base, query.getKey());
    }

    @Override
    public String toString() {
      return "Request";
    }
  }

  private final Caches caches;
  private final SandboxDriver driver;
  private final SandboxRegistry sandboxes;
  private final ProcessContext process;
  private final Cache<Map.Entry<Base, String>, Instant> builtAt =
      CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();
  private Instant busyAt = Instant.EPOCH;

  @GuardedBy("this")
  private final Map<Base, Request> waiting = new LinkedHashMap<>();

  public BaseCaches(
      Caches caches, SandboxDriver driver, SandboxRegistry sandboxes, ProcessContext process) {
    this.caches = caches;
    this.driver = driver;
    this.sandboxes = sandboxes;
    this.process = process;
  }

  /** For each job that asks for a cache. */
  public synchronized void consider(
      Profile profile, JobSpec spec, Assignment job, CacheQuery query) {
    if (profile.cacheAndWarm().buildBase()
        && spec.getSource().hasGit()
        && !job.getOffline()
        && !query.getBranch().equals("HEAD")
        && PullRequests.of(job.getGit().getBase()).isEmpty()
        && waiting.size() < MAX_WAITING) {
      var base = new Base(profile, Variants.forBase(spec), job.getRuntime(), query.getWithheld());
      var token = Optional.of(job.getGitCredentials()).filter(_ -> profile.takesGitTokens());
      waiting.put(base, new Request(base, query, token, process.clock().instant()));
    }
  }

  private synchronized Optional<Request> next() {
    waiting.values().removeIf(request -> isOlder(request.at(), LONGEST_WAIT));
    return waiting.values().stream().findFirst();
  }

  private synchronized void forget(Request request) {
    waiting.remove(request.base(), request);
  }

  private boolean isOlder(Instant time, Duration age) {
    return time.plus(age).isBefore(process.clock().instant());
  }

  /** Builds at most one, and puts it off as soon as the runner is busy. One thread calls it. */
  public void buildNext(BooleanSupplier busy) throws InterruptedException {
    Optional<Request> next = next();
    if (busy.getAsBoolean()) {
      busyAt = process.clock().instant();
    } else if (next.isPresent() && isOlder(busyAt, QUIET_PERIOD)) {
      Request request = next.get();
      Lease lease = sandboxes.acquire("postern-cache-" + Ids.next());
      try {
        if (isNeeded(request)) {
          build(request, lease, () -> !busy.getAsBoolean());
        }
      } catch (JobFailure | IOException | RuntimeException e) {
        if (busy.getAsBoolean()) {
          busyAt = process.clock().instant();
          return;
        }
        LOG.warn("The cache of {} is not built: {}", nameOf(request.base()), ErrorText.of(e));
      } finally {
        lease.release();
      }
      builtAt.asMap().putIfAbsent(request.subject(), process.clock().instant());
      forget(request);
    }
  }

  private boolean isNeeded(Request request) throws IOException {
    builtAt.asMap().values().removeIf(time -> isOlder(time, BETWEEN_BUILDS));
    Base base = request.base();
    String branch = base.spec().getSource().getGit().getRef().replaceFirst("^refs/heads/", "");
    CacheQuery asBase = request.query().toBuilder().setBranch(branch).clearPullRequest().build();
    return builtAt.getIfPresent(request.subject()) == null
        && !caches.hasExact(base.profile(), base.spec(), asBase);
  }

  private static String nameOf(Base base) {
    String ref = base.spec().getSource().getGit().getRef();
    return (ref.isEmpty() ? "the default branch" : ref)
        + " of "
        + base.spec().getSource().getGit().getUrl();
  }

  private void build(Request request, Lease lease, BooleanSupplier idle)
      throws JobFailure, IOException, InterruptedException {
    Base base = request.base();
    Instant now = process.clock().instant();
    Duration limit = Comparators.min(LONGEST_BUILD, base.profile().longestLifetime());
    var sandbox =
        new SandboxDriver.Request(
            lease.name(), base.profile(), base.runtime(), now, now.plus(limit));
    BooleanSupplier wanted = () -> idle.getAsBoolean() && !isOlder(now, limit);
    LOG.info("Building the cache of {} in {}", nameOf(base), lease.name());
    lease.createIfRoom(sandbox);
    AgentLink link = lease.awaitAgent(limit, wanted);
    AgentLink.Events events = link.follow(0);
    link.start(assignment(request, sandbox));
    while (wanted.getAsBoolean()) {
      FollowResponse event = events.next(Lease.POLL).orElse(FollowResponse.getDefaultInstance());
      lease.requireAlive();
      if (event.hasCacheQuery()) {
        CacheQuery query = base.scoped(event.getCacheQuery());
        if (caches.hasExact(base.profile(), base.spec(), query)) {
          LOG.info("The cache of {} is up to date", nameOf(base));
          return;
        }
        var target = new Caches.Target(lease.name(), base.profile(), base.runtime(), link);
        caches.answer(target, base.spec(), query);
      } else if (event.hasFinished()) {
        save(base, lease, event.getFinished());
        return;
      }
    }
    throw new IOException("it took too long");
  }

  /** The job's own secrets are not in it, since they were for that job alone. */
  private Assignment assignment(Request request, SandboxDriver.Request sandbox) throws JobFailure {
    Base base = request.base();
    Assignment.Builder assignment =
        Assignments.of(base.spec(), base.profile(), process.environment()).toBuilder()
            .setRuntime(base.runtime())
            .setCache(true)
            .setCacheOnly(true);
    request.token().ifPresent(assignment::setGitCredentials);
    Assignment whole = driver.equip(assignment.build(), sandbox);
    // Forks may read what this saves.
    return base.withheld() ? AssignedSecrets.withheld(whole) : whole;
  }

  private void save(Base base, Lease lease, Finished finished) throws IOException {
    if (finished.hasFailure()) {
      // The message may quote the application, and this log does not pass the gate.
      throw new IOException(Labels.of(finished.getFailure().getFailureClass()));
    }
    if (finished.hasCacheClaim()) {
      var claim = finished.getCacheClaim().toBuilder();
      claim.setQuery(base.scoped(claim.getQuery()));
      caches.save(lease, base.profile(), base.runtime(), base.spec(), claim.build());
    }
  }
}
