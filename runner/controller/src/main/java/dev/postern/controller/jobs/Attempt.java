package dev.postern.controller.jobs;

import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.release.Cleared;
import dev.postern.controller.release.Outbound;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.ErrorText;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.job.Failures;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Sources;
import dev.postern.support.job.Workloads;
import dev.postern.support.masking.Detector;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt, from wherever its stored state says it is to its result. One thread runs it. */
final class Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
  static final Duration POLL = Duration.ofMillis(100);

  /** How long a running agent may stay out of reach before its sandbox counts as lost. */
  private static final Duration REDIAL = Duration.ofSeconds(90);

  private static final Duration CREATE_AGAIN = Duration.ofSeconds(1);
  static final String SECOND_SANDBOX = "-b";

  private final AttemptDependencies services;
  private final SandboxDriver driver;
  private final AttemptState initial;
  private final AttemptId id;
  private final StopRequests stops;
  private final AgentEventHandler follower;
  private volatile boolean reporting;
  private volatile String sandbox;

  /** The open link to a warm sandbox, until it is first used. */
  private Optional<AgentLink> warm = Optional.empty();

  Attempt(AttemptDependencies services, AttemptState initial) {
    this.services = services;
    this.driver = services.driver();
    this.initial = initial;
    stops = new StopRequests(services.host().clock());
    follower = new AgentEventHandler(services, initial.getOffer(), stops);
    this.id = initial.getOffer().getAttempt();
    this.sandbox =
        initial.getSandbox().isEmpty()
            ? sandboxOf(id)
            : initial
                .getSandbox()
                .replaceFirst("(" + SECOND_SANDBOX + "|" + FixPush.SANDBOX + ")$", "");
  }

  /** The name depends only on the attempt, so a repeated create cannot start a second sandbox. */
  private static String sandboxOf(AttemptId id) {
    return "postern-" + id.getJobId() + "-" + id.getNumber();
  }

  boolean owns(String name) {
    return name.equals(sandbox)
        || name.equals(sandbox + SECOND_SANDBOX)
        || name.equals(sandbox + FixPush.SANDBOX);
  }

  StopRequests stops() {
    return stops;
  }

  AgentEventHandler follower() {
    return follower;
  }

  /** False once the gateway may count its place as free. */
  boolean isActive() {
    return !stops.isFenced() && !reporting;
  }

  /** An interrupt means that the controller is stopping: all is left as it is, for the next one. */
  void run() throws InterruptedException {
    AttemptRecorder progress = new AttemptRecorder(services, initial);
    try {
      if (!progress.state().hasAssignment() && !progress.state().hasConclusion()) {
        admit(progress);
      }
      while (!progress.state().hasConclusion()) {
        if (FixPush.isDue(progress.state())) {
          prepareToPush(progress);
        }
        attend(progress);
      }
    } catch (JobFailure e) {
      // A freeze or the pod's own deadline removes the sandbox, which would otherwise look like a
      // loss.
      JobFailure cause =
          stops.isFrozen()
              ? StopRequests.frozenFailure()
              : e.failureClass() == FailureClass.FAILURE_CLASS_SANDBOX_LOST
                  ? stops.reasonToStop(progress).orElse(e)
                  : e;
      progress.concluded(
          Conclusions.failed(Failures.unquoted(cause.in(progress.state().getPhase()))));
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
                  "The controller failed: " + ErrorText.of(e))));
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
      if (stops.isFrozen() || !follower.handOverToCache()) {
        remove(progress.state().getSandbox());
      }
    });
    if (stops.isFenced()) {
      services.gate().discard(id);
    }
  }

  /** For an attempt whose state cannot be written: its sandbox must go all the same. */
  void abort() {
    remove(sandbox);
    remove(sandbox + SECOND_SANDBOX);
    remove(sandbox + FixPush.SANDBOX);
  }

  void end() {
    warm.ifPresent(AgentLink::close);
    services.pool().release(sandbox);
  }

  private void admit(AttemptRecorder progress) throws JobFailure, InterruptedException {
    JobSpec spec = initial.getOffer().getSpec();
    Policy policy = services.gate().requirePolicy();
    Profile profile = services.admission().admit(spec);
    Duration lifetime = profile.lifetimeOf(spec);
    // What the job brings is known now. What the repository asks for is known only after the
    // checkout.
    if (!spec.hasSession() && !spec.hasFix()) {
      services.allowances().check(profile, id, Workloads.of(spec.getSettings()));
    }
    Assignment assignment =
        Assignments.of(spec, profile, services.host().environment()).toBuilder()
            .addAllCover(policy.cover())
            .putAllPatterns(Detector.expressions(policy.detectors()))
            .addAllUnmasked(policy.unmasked())
            .setCache(services.caches().serves(profile, spec))
            .setModel(services.model().isPresent())
            .build();
    if (spec.hasFix()) {
      assignment = new FixPush(services).first(assignment, spec.getFix(), profile, id.getJobId());
    }
    assignment = withGitToken(assignment, profile);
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

  private Assignment withGitToken(Assignment assignment, Profile profile)
      throws JobFailure, InterruptedException {
    return services.gateway().withGitToken(assignment, profile, id, () -> stops.wasAsked());
  }

  /** The first sandbox is gone before anyone is asked, and before the right to write is read. */
  private void prepareToPush(AttemptRecorder progress)
      throws JobFailure, IOException, InterruptedException {
    FixPush pushes = new FixPush(services);
    remove(progress.state().getSandbox());
    Optional<Cleared<Outbound.ToGit>> patch = pushes.patch(progress.state());
    while (patch.isEmpty()) {
      progress.waitingFor(Waiting.WAITING_APPROVAL);
      stops.throwIfStopped(progress);
      Thread.sleep(CREATE_AGAIN);
      patch = pushes.patch(progress.state());
    }
    AttemptState state = progress.state();
    var request =
        new SandboxDriver.Request(
            sandbox + FixPush.SANDBOX,
            progress.profile(),
            state.getAssignment().getRuntime(),
            services.host().clock().instant(),
            Times.toInstant(state.getDeadline()));
    progress.moved(
        request.name(),
        driver.equip(
            withGitToken(
                pushes.assignment(state, patch.get(), request.profile()), request.profile()),
            request));
  }

  /** Sees one sandbox through to its last event, dialling again whenever the link breaks. */
  private void attend(AttemptRecorder progress)
      throws JobFailure, IOException, InterruptedException {
    String current = progress.state().getSandbox();
    if (progress.state().getAgentPin().isEmpty() && warm.isEmpty()) {
      create(progress);
    }
    long reachedAt = System.nanoTime();
    while (true) {
      long seen = driver.changes().count();
      State state = SandboxDriver.alive(driver.observe(current));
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
            stops.throwIfStopped(progress);
            progress.provisioned(key);
          }
          // Asked for first, so that the first of them need not wait for a second call.
          AgentLink.Events events = link.follow(progress.state().getAgentSequence());
          link.start(progress.state().getAssignment());
          if (progress.state().getAgentSequence() == 0
              && progress.state().getAssignment().getCache()) {
            services
                .caches()
                .guess(follower.forCache(progress, link), initial.getOffer().getSpec());
          }
          follower.follow(progress, link, events, ready.agent());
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
      stops.throwIfStopped(progress);
      driver.changes().await(seen, POLL);
    }
  }

  /** Waits out a broken tunnel, for as long as the job may run. */
  private void handOverSnapshots(AttemptRecorder progress, AgentLink link)
      throws JobFailure, IOException, InterruptedException {
    Deque<String> left = new ArrayDeque<>(Sources.snapshots(initial.getOffer().getSpec()));
    while (!left.isEmpty()) {
      try (InputStream zip = services.gateway().snapshot(id, left.getFirst())) {
        link.putSnapshot(left.getFirst(), zip);
        left.removeFirst();
      } catch (GatewayLink.Unavailable e) {
        LOG.info("Job {} waits for its snapshot: {}", id.getJobId(), e.getMessage());
        stops.throwIfStopped(progress);
        Thread.sleep(CREATE_AGAIN);
      }
    }
  }

  private void create(AttemptRecorder progress) throws JobFailure, InterruptedException {
    AttemptState state = progress.state();
    var request =
        new SandboxDriver.Request(
            state.getSandbox(),
            progress.profile(),
            state.getAssignment().getRuntime(),
            Times.toInstant(state.getReceivedAt()),
            Times.toInstant(state.getDeadline()));
    while (true) {
      stops.throwIfStopped(progress);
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

  private void remove(String name) {
    driver.removeOrLeave(name);
  }
}
