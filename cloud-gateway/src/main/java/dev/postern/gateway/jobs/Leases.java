package dev.postern.gateway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.SetMultimap;
import dev.postern.document.Times;
import dev.postern.gateway.access.Runner;
import dev.postern.gateway.access.Runners;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.artifacts.Blobs;
import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.HeldArtifacts;
import dev.postern.proto.tunnel.LogPart;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.job.Artifacts;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What runners may do: take attempts, keep them, and report on them. Each call is a transaction.
 */
public final class Leases {
  private static final int MAX_PHASES = 32;
  private static final int MAX_LIVE_LOGS = 8;

  /** More than a job has findings and changes. */
  private static final int MAX_EXCERPTS = 2000;

  private static final int MAX_EXCERPT_BYTES = 4 * Artifacts.MAX_EXCERPT;

  /** A tenant's queue. */
  public record Pool(String tenant, String name) {}

  /** What became of an event. */
  public enum Recorded {
    STORED,
    FENCED
  }

  private final JobStore store;
  private final Blobs blobs;
  private final Duration length;
  private final InstantSource clock;
  private final Tenants tenants;
  private final Runners runners;

  /** Since when this replica has been able to hear runners and record it. */
  private volatile Optional<Instant> upSince;

  public Leases(
      JobStore store,
      Blobs blobs,
      Tenants tenants,
      Runners runners,
      Duration length,
      InstantSource clock) {
    this.store = store;
    this.blobs = blobs;
    this.tenants = tenants;
    this.runners = runners;
    this.length = length;
    this.clock = clock;
    upSince = Optional.of(clock.instant());
  }

  /**
   * Leases the next job of the runner's pool, if the runner and its tenant have room. Throws if the
   * stream was replaced or revoked.
   */
  public Optional<Offer> take(Runner runner, String stream) {
    return store.transaction(() -> {
      Runners.Presence presence = runners.current(runner, stream);
      if (store.runningOn(runner).size() >= presence.shown().getCapacity()
          || isAtLimit(runner.tenant())) {
        return Optional.empty();
      }
      return store
          .nextFor(runner, presence.capabilities(), clock.instant())
          .map(queued -> {
            StoredJob leased = queued.leasedTo(runner, Transitions.started(queued.job()));
            store.update(queued, leased);
            return offer(leased);
          });
    });
  }

  private boolean isAtLimit(String tenant) {
    return tenants.get(tenant).getMaxRunning() > 0
        && tenants.lock(tenant).getMaxRunning() <= store.count("running", tenant);
  }

  /** Requeues what a reconnected runner has lost, and returns the offers that never reached it. */
  public List<Offer> resume(Runner runner, List<AttemptId> held, boolean hasRoom) {
    return store.transaction(() -> {
      List<Offer> undelivered = new ArrayList<>();
      for (StoredJob stored : store.lockRunningOn(runner)) {
        if (held.contains(stored.attempt())) {
          continue;
        }
        if (hasRoom && stored.lastEvent() == 0 && !stored.job().getCancelRequested()) {
          undelivered.add(offer(stored));
        } else {
          lose(stored, "The runner came back without the job.");
        }
      }
      return undelivered;
    });
  }

  /** Extends the leases that are the runner's, and returns the attempts that are not. */
  public List<AttemptId> extend(Runner runner, List<AttemptId> held) {
    return store.transaction(() -> {
      List<AttemptId> fenced = new ArrayList<>();
      Set<AttemptId> running =
          store.lockRunningOn(runner).stream().map(StoredJob::attempt).collect(Collectors.toSet());
      for (AttemptId attempt : held) {
        if (running.contains(attempt)) {
          store.extendLease(attempt.getJobId(), clock.instant().plus(length));
        } else if (!holds(runner, attempt)) {
          fenced.add(attempt);
        }
      }
      return fenced;
    });
  }

  public boolean holds(Runner runner, AttemptId attempt) {
    return jobOf(runner, attempt).isPresent();
  }

  /** The job, while the runner is running this attempt of it. */
  public Optional<Job> running(Runner runner, AttemptId attempt) {
    return jobOf(runner, attempt).filter(job -> !job.hasFinishedAt());
  }

  private Optional<Job> jobOf(Runner runner, AttemptId attempt) {
    return store
        .find(attempt.getJobId())
        .filter(stored -> stored.isHeldBy(runner, attempt))
        .map(StoredJob::job);
  }

  /** Of one tenant, or of all. */
  public SetMultimap<String, AttemptId> cancelledByRunner(Optional<String> tenant) {
    return store.running(tenant).stream()
        .filter(stored -> stored.job().getCancelRequested())
        .collect(
            ImmutableSetMultimap.toImmutableSetMultimap(
                stored -> stored.runnerId().orElse(""), StoredJob::attempt));
  }

  /** Of one tenant, or of all. */
  public List<Pool> poolsWithWork(Optional<String> tenant) {
    return store.poolsWithQueue(tenant);
  }

  public RequestStore requests() {
    return store.requests();
  }

  public StepStore steps() {
    return store.steps();
  }

  public boolean hasWork(Pool pool) {
    return store.hasQueue(pool) && !isAtLimit(pool.tenant());
  }

  public Recorded record(Runner runner, Event event) {
    return store.transaction(() ->
        store
            .lock(event.getAttempt().getJobId())
            .filter(stored -> stored.isHeldBy(runner, event.getAttempt()))
            .map(stored -> record(stored, event))
            .orElse(Recorded.FENCED));
  }

  private Recorded record(StoredJob stored, Event event) {
    Job job = stored.job();
    // A restore sets one side's numbers back. A decision takes effect once whatever its number.
    boolean decides =
        job.hasFinishedAt()
            && event.hasArtifact()
            && event.getArtifact().getDecision() != Decision.DECISION_HELD;
    if (event.getSequence() <= stored.lastEvent() && !decides) {
      return Recorded.STORED;
    }
    if (event.getSequence() > stored.lastEvent() + 1 && !job.hasFinishedAt()) {
      lose(stored, "The gateway no longer has the attempt's earlier events.");
      return Recorded.FENCED;
    }
    Optional<String> defect = defect(job, event);
    if (defect.isPresent()) {
      // Refusing only the event would have the runner send it again for ever.
      store.update(
          stored,
          stored.fenced(
              job.getState() == JobState.JOB_STATE_FINISHED
                  ? job
                  : Transitions.ended(
                      job,
                      Outcome.OUTCOME_ERROR,
                      FailureClass.FAILURE_CLASS_INTERNAL_ERROR,
                      "The runner sent " + defect.get() + ".",
                      clock.instant())));
      return Recorded.FENCED;
    }
    if (event.hasReply()) {
      store.steps().answer(job.getId(), event.getReply());
    }
    if (event.getResult().hasAttestation() && !job.hasFinishedAt()) {
      store.attestations().put(job.getId(), event.getResult().getAttestation());
    }
    if (event.hasLog() && !job.hasFinishedAt()) {
      LogPart part = event.getLog();
      store
          .liveLogs()
          .append(
              job.getId(),
              part.getName(),
              Transitions.liveSize(job, part.getName()),
              part.getData());
    }
    StoredJob next =
        event.getSequence() > stored.lastEvent() ? stored.afterEvent(event.getSequence()) : stored;
    Job changed = Transitions.after(job, next.begun(), event, clock.instant());
    Artifact artifact = event.getArtifact();
    if (isReleasedExcerpt(artifact) && changed.getArtifactsList().contains(artifact)) {
      changed = Transitions.withExcerpt(changed, artifact.getId(), textOf(job, artifact));
    }
    if (event.hasArtifact() && job.hasFinishedAt() && ReportText.held(changed).isEmpty()) {
      store.requests().close(job.getId());
    }
    store.update(
        stored,
        changed.getState() == JobState.JOB_STATE_QUEUED
            ? next.fenced(changed)
            : next.with(changed));
    return Recorded.STORED;
  }

  private static boolean isReleasedExcerpt(Artifact artifact) {
    return !artifact.getId().isEmpty()
        && artifact.getKind() == ArtifactKind.ARTIFACT_KIND_EXCERPT
        && artifact.getDecision() == Decision.DECISION_RELEASED;
  }

  private String textOf(Job job, Artifact excerpt) {
    try (InputStream bytes = blobs.store().open(job.getId(), excerpt.getSha256(), 0)) {
      return new String(bytes.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<String> defect(Job job, Event event) {
    Artifact artifact = event.getArtifact();
    if (artifact.getDecision() == Decision.DECISION_RELEASED
        && !Artifacts.isPlainName(artifact.getName())) {
      return Optional.of("an artifact whose name is not a plain file name");
    }
    if (artifact.getDecision() == Decision.DECISION_RELEASED
        && !blobs
            .sizeOf(job.getId(), artifact.getSha256())
            .equals(Optional.of(artifact.getSize()))) {
      return Optional.of("an artifact without its bytes");
    }
    if (isReleasedExcerpt(artifact) && artifact.getSize() > MAX_EXCERPT_BYTES) {
      return Optional.of("an excerpt that is longer than a finding may be");
    }
    if (job.getArtifactsCount() > Artifacts.MAX_PER_JOB + MAX_EXCERPTS
        || job.getPhasesCount() > MAX_PHASES) {
      return Optional.of("more artifacts or phases than a job may have");
    }
    LogPart part = event.getLog();
    if (event.hasLog()
        && (!Artifacts.isPlainName(part.getName())
            || part.getData().isEmpty()
            || job.getLiveLogsCount() > MAX_LIVE_LOGS
            || Transitions.liveSize(job, part.getName()) + part.getData().size()
                > Artifacts.MAX_LIVE_BYTES)) {
      return Optional.of("a live log that is empty, badly named or too long");
    }
    Outcome outcome = event.getResult().getOutcome();
    return event.hasResult()
            && (outcome == Outcome.OUTCOME_UNSPECIFIED || outcome == Outcome.UNRECOGNIZED)
        ? Optional.of("a result with no known outcome")
        : Optional.empty();
  }

  /**
   * What the gateway takes to be held at this runner, also for each attempt of {@code claimed} that
   * is not running.
   */
  public List<HeldArtifacts> heldAt(Runner runner, List<AttemptId> claimed) {
    Map<AttemptId, HeldArtifacts> held = new LinkedHashMap<>();
    store
        .holdingAt(runner)
        .forEach(stored -> held.put(stored.attempt(), heldOf(stored.attempt(), stored.job())));
    for (AttemptId attempt : claimed) {
      if (!held.containsKey(attempt)) {
        Optional<Job> job = jobOf(runner, attempt);
        if (job.map(Job::hasFinishedAt).orElse(true)) {
          held.put(attempt, heldOf(attempt, job.orElse(Job.getDefaultInstance())));
        }
      }
    }
    return List.copyOf(held.values());
  }

  private static HeldArtifacts heldOf(AttemptId attempt, Job job) {
    return HeldArtifacts.newBuilder()
        .setAttempt(attempt)
        .addAllArtifacts(ReportText.held(job).stream().map(Artifact::getId).toList())
        .build();
  }

  /** A revoked runner can send nothing more, so what it holds has expired. */
  public void expireHeldAtRevokedRunners() {
    store.transaction(() -> {
      List<StoredJob> holding = store.lockHoldingAtRevokedRunners();
      for (StoredJob stored : holding) {
        store.update(stored, stored.with(Transitions.withHeldExpired(stored.job())));
        store.requests().close(stored.job().getId());
      }
      return holding;
    });
  }

  /** Gives up on jobs that waited too long, and on runners that have gone quiet. */
  public void expire() {
    Instant now = clock.instant();
    Instant since = upSince.orElse(now);
    upSince = Optional.empty();
    store.transaction(() -> {
      // No runner could extend a lease while the gateway or its database was away, so each gets a
      // whole one first.
      if (!now.isBefore(since.plus(length))) {
        store
            .lockLeasedOnlyUntil(now)
            .forEach(stored ->
                lose(stored, "The runner was not heard from for " + Times.format(length) + "."));
      }
      store
          .lockQueuedPast(now)
          .forEach(stored ->
              store.update(stored, stored.with(Transitions.neverStarted(stored.job(), now))));
      return now;
    });
    upSince = Optional.of(since);
  }

  private void lose(StoredJob stored, String reason) {
    Failure cause =
        Transitions.failure(stored.job(), FailureClass.FAILURE_CLASS_RUNNER_LOST, reason);
    store.update(
        stored,
        stored.fenced(Transitions.lost(stored.job(), stored.begun(), cause, clock.instant())));
  }

  private Offer offer(StoredJob stored) {
    store.extendLease(stored.job().getId(), clock.instant().plus(length));
    JobSpec.Builder spec = store.spec(stored.job().getId()).toBuilder();
    if (spec.hasTimeout()) {
      spec.setTimeout(
          Times.toProto(
              // Never more than was asked for, which a signature would not cover.
              Comparators.min(
                  Times.toDuration(spec.getTimeout()),
                  Duration.ofMillis(
                      Math.max(1000, stored.deadline().toEpochMilli() - clock.millis())))));
    }
    return Offer.newBuilder()
        .setAttempt(stored.attempt())
        .setSpec(spec)
        .setCaller(stored.caller().tenant() + "/" + stored.caller().name())
        .build();
  }
}
