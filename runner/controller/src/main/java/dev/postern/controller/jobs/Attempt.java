package dev.postern.controller.jobs;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.Caches;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.CacheClaim;
import dev.postern.proto.agent.Desk;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.Causes;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.job.Failures;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Sources;
import dev.postern.support.job.Workloads;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt, from wherever its stored state says it is to its result. One thread runs it. */
final class Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
  private static final Duration POLL = Duration.ofMillis(100);

  /** How long a running agent may stay out of reach before its sandbox counts as lost. */
  private static final Duration REDIAL = Duration.ofSeconds(90);

  /** How long a stopped agent gets to hand over its logs. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(5);

  private static final Duration CREATE_AGAIN = Duration.ofSeconds(1);
  private static final String SECOND_SANDBOX = "-b";

  private final Services services;
  private final SandboxDriver driver;
  private final AttemptState initial;
  private final AttemptId id;
  private final Orders orders = new Orders();
  private volatile boolean cancelled;
  private volatile boolean fenced;
  private volatile boolean frozen;
  private volatile boolean reporting;
  private volatile Optional<Integer> port = Optional.empty();
  private volatile String sandbox;

  /** Set when a session ends by itself. */
  private Optional<JobFailure> lapsed = Optional.empty();

  /** The open link to a warm sandbox, until it is first used. */
  private Optional<AgentLink> warm = Optional.empty();

  /** What the sandbox stays for, once the result is out. */
  private Optional<BooleanSupplier> saving = Optional.empty();

  Attempt(Services services, AttemptState initial) {
    this.services = services;
    this.driver = services.driver();
    this.initial = initial;
    this.id = initial.getOffer().getAttempt();
    this.sandbox =
        initial.getSandbox().isEmpty()
            ? sandboxOf(id)
            : initial
                .getSandbox()
                .replaceFirst("(" + SECOND_SANDBOX + "|" + Pushes.SANDBOX + ")$", "");
  }

  /** The name depends only on the attempt, so a repeated create cannot start a second sandbox. */
  private static String sandboxOf(AttemptId id) {
    return "postern-" + id.getJobId() + "-" + id.getNumber();
  }

  boolean owns(String name) {
    return name.equals(sandbox)
        || name.equals(sandbox + SECOND_SANDBOX)
        || name.equals(sandbox + Pushes.SANDBOX);
  }

  Orders orders() {
    return orders;
  }

  Optional<Integer> port() {
    return port;
  }

  void cancel() {
    cancelled = true;
  }

  void fence() {
    fenced = true;
  }

  void freeze() {
    frozen = true;
  }

  /** False once the gateway may count its place as free. */
  boolean isActive() {
    return !fenced && !reporting;
  }

  /** An interrupt means that the controller is stopping: all is left as it is, for the next one. */
  void run() throws InterruptedException {
    Progress progress = new Progress(services, initial);
    try {
      if (!progress.state().hasAssignment() && !progress.state().hasConclusion()) {
        admit(progress);
      }
      while (!progress.state().hasConclusion()) {
        if (Pushes.isDue(progress.state())) {
          prepareToPush(progress);
        }
        attend(progress);
      }
    } catch (JobFailure e) {
      // A freeze or the pod's own deadline removes the sandbox, which would otherwise look like a
      // loss.
      JobFailure cause =
          frozen
              ? frozenFailure()
              : e.failureClass() == FailureClass.FAILURE_CLASS_SANDBOX_LOST
                  ? reasonToStop(progress).orElse(e)
                  : e;
      progress.concluded(Conclusions.failed(cause.in(progress.state().getPhase())));
    } catch (IOException | RuntimeException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      LOG.error("Job {} failed in the controller", id.getJobId(), e);
      progress.concluded(
          Conclusions.failed(
              Failures.of(
                  progress.state().getPhase(),
                  FailureClass.FAILURE_CLASS_INTERNAL_ERROR,
                  "The controller failed: " + Causes.of(e))));
    }
    reporting = true;
    Conclusion conclusion = progress.state().getConclusion();
    String ending =
        conclusion.hasFailure()
            ? Labels.of(conclusion.getFailure().getFailureClass())
            : Labels.of(conclusion.getOutcome());
    LOG.info("Job {} attempt {} ended: {}", id.getJobId(), id.getNumber(), ending);
    services
        .meters()
        .counter(
            "postern.attempts",
            "profile",
            progress.state().getProfile(),
            "ending",
            ending,
            "fault",
            conclusion.hasFailure()
                ? Labels.of(Failures.explain(conclusion.getFailure()).getFault())
                : "none")
        .increment();
    progress.report(() -> {
      if (frozen || saving.filter(BooleanSupplier::getAsBoolean).isEmpty()) {
        remove(progress.state().getSandbox());
      }
    });
    if (fenced) {
      services.gate().discard(id);
    }
  }

  /** For an attempt whose state cannot be written: its sandbox must go all the same. */
  void abort() {
    remove(sandbox);
    remove(sandbox + SECOND_SANDBOX);
    remove(sandbox + Pushes.SANDBOX);
  }

  void end() {
    warm.ifPresent(AgentLink::close);
    services.pool().release(sandbox);
  }

  private void admit(Progress progress) throws JobFailure, InterruptedException {
    JobSpec spec = initial.getOffer().getSpec();
    Policy policy = services.gate().requirePolicy();
    Profile profile = services.admission().admit(spec);
    Duration lifetime = profile.lifetimeOf(spec);
    // What the job brings is known now. What the repository asks for is known only after the
    // checkout.
    services.allowances().check(profile, id, Workloads.of(spec.getSettings()));
    Assignment assignment =
        Assignments.of(spec, profile, services.host().environment()).toBuilder()
            .addAllCover(policy.cover())
            .setCache(services.caches().serves(profile, spec))
            .setModel(services.model().isPresent())
            .build();
    if (spec.hasFix()) {
      assignment = new Pushes(services).first(assignment, spec.getFix(), profile, id.getJobId());
    }
    Instant received = Times.toInstant(initial.getReceivedAt());
    services
        .pool()
        .take(profile, assignment)
        .ifPresent(taken -> {
          sandbox = taken.name();
          warm = Optional.of(taken.link());
        });
    var request =
        new SandboxDriver.Request(
            sandbox, profile, assignment.getRuntime(), received, received.plus(lifetime));
    progress.admitted(
        profile, driver.equip(assignment, request), request.deadline(), request.name());
    LOG.info(
        "Job {} attempt {} is admitted under the profile {}",
        id.getJobId(),
        id.getNumber(),
        profile.name());
  }

  /** The first sandbox is gone before anyone is asked, and before the right to write is read. */
  private void prepareToPush(Progress progress)
      throws JobFailure, IOException, InterruptedException {
    Pushes pushes = new Pushes(services);
    remove(progress.state().getSandbox());
    for (; !pushes.isReleased(progress.state()); Thread.sleep(CREATE_AGAIN)) {
      progress.waitingFor(Waiting.WAITING_APPROVAL);
      throwIfStopped(progress);
    }
    AttemptState state = progress.state();
    var request =
        new SandboxDriver.Request(
            sandbox + Pushes.SANDBOX,
            profile(progress),
            state.getAssignment().getRuntime(),
            services.host().clock().instant(),
            Times.toInstant(state.getDeadline()));
    progress.moved(
        request.name(), driver.equip(pushes.assignment(state, request.profile()), request));
  }

  /** Sees one sandbox through to its last event, dialling again whenever the link breaks. */
  private void attend(Progress progress) throws JobFailure, IOException, InterruptedException {
    String current = progress.state().getSandbox();
    if (progress.state().getAgentPin().isEmpty() && warm.isEmpty()) {
      create(progress);
    }
    long reachedAt = System.nanoTime();
    while (true) {
      long seen = driver.changes().count();
      State state = observe(current);
      if (state instanceof State.Ready ready) {
        Optional<String> pin =
            Optional.of(progress.state().getAgentPin())
                .filter(known -> !known.isEmpty())
                .or(ready::pin);
        boolean reached = false;
        try (AgentLink link =
            warm.isPresent()
                ? warm.get()
                : new AgentLink(ready.agent(), pin, services.identity())) {
          warm = Optional.empty();
          String key = link.identify(current);
          reached = true;
          if (progress.state().getAgentPin().isEmpty()) {
            handOverSnapshots(progress, link);
            throwIfStopped(progress);
            progress.provisioned(key);
          }
          link.start(progress.state().getAssignment());
          if (progress.state().getAgentSequence() == 0
              && progress.state().getAssignment().getCache()) {
            services.caches().guess(forCache(progress, link), initial.getOffer().getSpec());
          }
          follow(progress, link, ready.agent());
          return;
        } catch (AgentLink.Broken e) {
          reachedAt = reached ? System.nanoTime() : reachedAt;
          if (System.nanoTime() - reachedAt > REDIAL.toNanos()) {
            throw new JobFailure(
                FailureClass.FAILURE_CLASS_SANDBOX_LOST,
                "The controller cannot reach the sandbox's agent: " + e.getMessage());
          }
        }
      } else if (state instanceof State.Starting(Waiting waiting)) {
        progress.waitingFor(waiting);
        makeRoom(waiting);
        reachedAt = System.nanoTime();
      }
      throwIfStopped(progress);
      driver.changes().await(seen, POLL);
    }
  }

  /** Waits out a broken tunnel, for as long as the job may run. */
  private void handOverSnapshots(Progress progress, AgentLink link)
      throws JobFailure, IOException, InterruptedException {
    Deque<String> left = new ArrayDeque<>(Sources.snapshots(initial.getOffer().getSpec()));
    while (!left.isEmpty()) {
      try (InputStream zip = services.uploads().open(id, left.getFirst())) {
        link.putSnapshot(left.getFirst(), zip);
        left.removeFirst();
      } catch (Uploads.Unavailable e) {
        LOG.info("Job {} waits for its snapshot: {}", id.getJobId(), e.getMessage());
        throwIfStopped(progress);
        Thread.sleep(CREATE_AGAIN);
      }
    }
  }

  private void create(Progress progress) throws JobFailure, InterruptedException {
    AttemptState state = progress.state();
    var request =
        new SandboxDriver.Request(
            state.getSandbox(),
            profile(progress),
            state.getAssignment().getRuntime(),
            Times.toInstant(state.getReceivedAt()),
            Times.toInstant(state.getDeadline()));
    while (true) {
      throwIfStopped(progress);
      Optional<Waiting> waiting = driver.create(request);
      if (waiting.isEmpty()) {
        return;
      }
      progress.waitingFor(waiting.get());
      makeRoom(waiting.get());
      Thread.sleep(CREATE_AGAIN);
    }
  }

  private void makeRoom(Waiting waiting) {
    if (waiting == Waiting.WAITING_QUOTA || waiting == Waiting.WAITING_SCHEDULING) {
      services.pool().giveWay();
    }
  }

  private Caches.Sandbox forCache(Progress progress, AgentLink link) throws JobFailure {
    return new Caches.Sandbox(
        progress.state().getSandbox(),
        profile(progress),
        progress.state().getAssignment().getRuntime(),
        link);
  }

  private Profile profile(Progress progress) throws JobFailure {
    return services.admission().named(progress.state().getProfile());
  }

  private void follow(Progress progress, AgentLink link, HostAndPort address)
      throws JobFailure, IOException, InterruptedException {
    AgentLink.Events events = link.follow(progress.state().getAgentSequence());
    Optional<JobFailure> stop = Optional.empty();
    long stoppedAt = 0;
    while (true) {
      Optional<JobFailure> reason = reasonToStop(progress);
      if (stop.isEmpty() && reason.isPresent()) {
        stop = reason;
        stoppedAt = System.nanoTime();
        link.stop();
      }
      Optional<FollowResponse> next = events.next(POLL);
      if (stop.isPresent()
          && (fenced
              || frozen
              || (next.isEmpty() && System.nanoTime() - stoppedAt > STOP_GRACE.toNanos()))) {
        throw stop.get();
      }
      if (next.isEmpty()) {
        observe(progress.state().getSandbox());
      } else if (next.get().hasFinished()) {
        finish(progress, link, next.get().getFinished(), stop);
        if (next.get().getFinished().hasCacheClaim() && stop.isEmpty()) {
          saving =
              Optional.of(saveLater(progress, address, next.get().getFinished().getCacheClaim()));
        }
        return;
      } else if (next.get().hasRuntimeNeeded()) {
        move(progress, next.get().getRuntimeNeeded());
        return;
      } else {
        if (next.get().hasPlanned()) {
          services.allowances().charge(profile(progress), id, next.get().getPlanned());
        }
        if (next.get().hasCacheQuery()) {
          services
              .caches()
              .answer(
                  forCache(progress, link),
                  initial.getOffer().getSpec(),
                  next.get().getCacheQuery());
        }
        if (next.get().hasServing()) {
          port = Optional.of(next.get().getServing());
        }
        if (next.get().hasDesk() && stop.isEmpty()) {
          sit(progress, link, next.get().getDesk());
        }
        progress.take(next.get(), link);
      }
    }
  }

  /** Returns when the desk has closed, or there is a reason to stop. */
  private void sit(Progress progress, AgentLink link, Desk desk)
      throws JobFailure, IOException, InterruptedException {
    Profile profile = profile(progress);
    try (Errand errand =
        new Errand(
            desk.hasSession()
                ? () -> new SessionDesk(services, progress, profile, link, desk).serve(orders)
                : new ModelDesk(services, progress, profile, link, desk)::serve)) {
      while (!errand.isDone(POLL) && reasonToStop(progress).isEmpty()) {
        observe(progress.state().getSandbox());
      }
    } catch (JobFailure e) {
      if (e.failureClass() != FailureClass.FAILURE_CLASS_SESSION_IDLE) {
        throw e;
      }
      lapsed = Optional.of(e);
    }
  }

  private void finish(
      Progress progress, AgentLink link, Finished finished, Optional<JobFailure> stop)
      throws JobFailure, IOException, InterruptedException {
    Optional<JobFailure> cause = driver.causeOf(progress.state().getSandbox(), finished);
    // A pod that is being deleted kills the application first, which is no fault of the
    // application.
    observe(progress.state().getSandbox());
    Finished.Builder explained = finished.toBuilder();
    cause.ifPresent(known -> explained.setFailure(known.in(progress.state().getPhase())));
    if (stop.isPresent()
        && finished.getFailure().getFailureClass() == FailureClass.FAILURE_CLASS_CANCELLED) {
      explained.setFailure(stop.get().in(finished.getFailure().getPhase()));
    }
    Optional<File> patch =
        Conclusions.validatedPatch(explained.build(), progress.state().getAssignment());
    if (patch.isPresent()) {
      progress.validated(finished, patch.get(), link);
    } else {
      progress.upload(
          finished.getFilesList(), link, Conclusions.of(explained.build(), progress.state()));
    }
  }

  /** The result says whether the cache has taken the sandbox over. */
  private BooleanSupplier saveLater(Progress progress, HostAndPort address, CacheClaim claim)
      throws JobFailure, IOException {
    Caches.Sandbox lingering =
        forCache(
            progress,
            new AgentLink(
                address, Optional.of(progress.state().getAgentPin()), services.identity()));
    return () -> services.caches().saveAndRemove(lingering, initial.getOffer().getSpec(), claim);
  }

  private void move(Progress progress, String wanted) throws JobFailure {
    String runtime = profile(progress).runtime(Optional.of(wanted));
    String first = progress.state().getSandbox();
    if (first.endsWith(SECOND_SANDBOX)) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_RUNTIME_UNAVAILABLE,
          "The checkout asked for yet another runtime, so its ref has moved.");
    }
    progress.moved(
        first + SECOND_SANDBOX,
        progress.state().getAssignment().toBuilder().setRuntime(runtime).build());
    remove(first);
  }

  @CanIgnoreReturnValue
  private State observe(String name) throws JobFailure {
    return SandboxDriver.alive(driver.observe(name));
  }

  private void throwIfStopped(Progress progress) throws JobFailure {
    Optional<JobFailure> reason = reasonToStop(progress);
    if (reason.isPresent()) {
      throw reason.get();
    }
  }

  private Optional<JobFailure> reasonToStop(Progress progress) {
    if (frozen) {
      return Optional.of(frozenFailure());
    }
    if (cancelled || fenced) {
      return Optional.of(
          new JobFailure(FailureClass.FAILURE_CLASS_CANCELLED, "The job was cancelled."));
    }
    return timeLeft(progress).isPositive()
        ? lapsed
        : Optional.of(
            new JobFailure(
                FailureClass.FAILURE_CLASS_TIMEOUT,
                "The job's time ran out in the "
                    + Labels.of(progress.state().getPhase())
                    + " phase."));
  }

  private static JobFailure frozenFailure() {
    return new JobFailure(FailureClass.FAILURE_CLASS_RUNNER_FROZEN, "The runner was frozen.");
  }

  private Duration timeLeft(Progress progress) {
    return Duration.between(
        services.host().clock().instant(), Times.toInstant(progress.state().getDeadline()));
  }

  private void remove(String name) {
    driver.removeOrLeave(name);
  }
}
