package dev.postern.controller.jobs;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.Caches;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.CacheClaim;
import dev.postern.proto.agent.Desk;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.job.Failures;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Acts on the events of an attempt's agent. */
final class AgentEventHandler {
  /** How long a stopped agent gets to hand over its logs. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(5);

  private static final Duration GAP = Duration.ofMillis(2);
  private static final int LONGEST_BURST = 16;

  /** Acting on these may end the attempt or take long, so all before them is stored first. */
  private static final Set<FollowResponse.EventCase> DECISIVE =
      EnumSet.of(
          FollowResponse.EventCase.FINISHED,
          FollowResponse.EventCase.RUNTIME_NEEDED,
          FollowResponse.EventCase.PLANNED,
          FollowResponse.EventCase.DESK);

  private final StepQueue orders = new StepQueue();
  private volatile Optional<String> url = Optional.empty();

  /** What the sandbox stays for, once the result is out. */
  private Optional<BooleanSupplier> saving = Optional.empty();

  private final AttemptDependencies services;
  private final SandboxDriver driver;
  private final Offer offer;
  private final StopRequests stops;

  AgentEventHandler(AttemptDependencies services, Offer offer, StopRequests stops) {
    this.services = services;
    this.driver = services.driver();
    this.offer = offer;
    this.stops = stops;
  }

  /** True if the cache has taken the sandbox over, and will remove it. */
  boolean handOverToCache() {
    return saving.filter(BooleanSupplier::getAsBoolean).isPresent();
  }

  StepQueue orders() {
    return orders;
  }

  Optional<String> url() {
    return url;
  }

  void follow(
      AttemptRecorder progress, AgentLink link, AgentLink.Events events, HostAndPort address)
      throws JobFailure, IOException, InterruptedException {

    Optional<JobFailure> stop = Optional.empty();
    long stoppedAt = 0;
    while (true) {
      Optional<JobFailure> reason = stops.reasonToStop(progress);
      if (stop.isEmpty() && reason.isPresent()) {
        stop = reason;
        stoppedAt = System.nanoTime();
        link.stop();
      }
      List<FollowResponse> burst = burst(events);
      if (stop.isPresent()
          && (stops.isFenced()
              || stops.isFrozen()
              || (burst.isEmpty() && System.nanoTime() - stoppedAt > STOP_GRACE.toNanos()))) {
        throw stop.get();
      }
      if (burst.isEmpty()) {
        SandboxDriver.alive(driver.observe(progress.state().getSandbox()));
        continue;
      }
      answerCacheQuery(burst, progress, link);
      if (actOn(burst, progress, link, address, stop)) {
        return;
      }
    }
  }

  /** Comes first, since the agent waits for this answer, and for nothing that is stored. */
  private void answerCacheQuery(
      List<FollowResponse> burst, AttemptRecorder progress, AgentLink link)
      throws JobFailure, IOException, InterruptedException {
    for (FollowResponse event : burst) {
      if (event.hasCacheQuery()) {
        services.caches().answer(forCache(progress, link), offer.getSpec(), event.getCacheQuery());
      }
    }
  }

  /** Returns true if the burst held the sandbox's last event. */
  private boolean actOn(
      List<FollowResponse> burst,
      AttemptRecorder progress,
      AgentLink link,
      HostAndPort address,
      Optional<JobFailure> stop)
      throws JobFailure, IOException, InterruptedException {
    List<FollowResponse> untaken = new ArrayList<>();
    for (FollowResponse event : burst) {
      if (DECISIVE.contains(event.getEventCase())) {
        progress.take(untaken, link);
        untaken.clear();
      }
      if (event.hasFinished()) {
        finish(progress, link, event.getFinished(), stop);
        if (event.getFinished().hasCacheClaim() && stop.isEmpty()) {
          saving = Optional.of(saveLater(progress, address, event.getFinished().getCacheClaim()));
        }
        return true;
      } else if (event.hasRuntimeNeeded()) {
        move(progress, event.getRuntimeNeeded());
        return true;
      } else if (event.hasPlanned()) {
        services.allowances().charge(progress.profile(), offer.getAttempt(), event.getPlanned());
      } else if (event.hasServing()) {
        url =
            Optional.of(
                (event.getServingHttps() ? "https" : "http")
                    + "://localhost:"
                    + event.getServing()
                    + "/");
      } else if (event.hasDesk() && stop.isEmpty()) {
        sit(progress, link, event.getDesk());
      }
      untaken.add(event);
    }
    progress.take(untaken, link);
    return false;
  }

  /**
   * The events that come together, so that they cost one commit. Empty if none comes for a while.
   */
  private static List<FollowResponse> burst(AgentLink.Events events)
      throws AgentLink.Broken, InterruptedException {
    List<FollowResponse> burst = new ArrayList<>();
    for (var next = events.next(Attempt.POLL); next.isPresent(); next = events.next(GAP)) {
      burst.add(next.get());
      if (burst.size() == LONGEST_BURST
          || next.get().hasFinished()
          || next.get().hasRuntimeNeeded()) {
        break;
      }
    }
    return burst;
  }

  /** Returns when the desk has closed, or there is a reason to stop. */
  private void sit(AttemptRecorder progress, AgentLink link, Desk desk)
      throws JobFailure, IOException, InterruptedException {
    Profile profile = progress.profile();
    try (BackgroundTask errand =
        new BackgroundTask(
            desk.hasSession()
                ? () -> new SessionStepRelay(services, progress, profile, link, desk).serve(orders)
                : new ModelStepRelay(services, progress, profile, link, desk)::serve)) {
      while (!errand.isDone(Attempt.POLL) && stops.reasonToStop(progress).isEmpty()) {
        SandboxDriver.alive(driver.observe(progress.state().getSandbox()));
      }
    } catch (JobFailure e) {
      if (e.failureClass() != FailureClass.FAILURE_CLASS_SESSION_IDLE) {
        throw e;
      }
      stops.lapse(e);
    }
  }

  private void finish(
      AttemptRecorder progress, AgentLink link, Finished finished, Optional<JobFailure> stop)
      throws JobFailure, IOException, InterruptedException {
    Optional<JobFailure> cause = driver.causeOf(progress.state().getSandbox(), finished);
    // A pod that is being deleted kills the application first, which is no fault of the
    // application.
    SandboxDriver.alive(driver.observe(progress.state().getSandbox()));
    Finished.Builder explained = finished.toBuilder();
    cause.ifPresent(
        known -> explained.setFailure(Failures.unquoted(known.in(progress.state().getPhase()))));
    if (stop.isPresent()
        && finished.getFailure().getFailureClass() == FailureClass.FAILURE_CLASS_CANCELLED) {
      explained.setFailure(Failures.unquoted(stop.get().in(finished.getFailure().getPhase())));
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
  private BooleanSupplier saveLater(AttemptRecorder progress, HostAndPort address, CacheClaim claim)
      throws JobFailure, IOException {
    Caches.Sandbox lingering =
        forCache(
            progress,
            new AgentLink(
                address, Optional.of(progress.state().getAgentPin()), services.identity()));
    return () -> services.caches().saveAndRemove(lingering, offer.getSpec(), claim);
  }

  private void move(AttemptRecorder progress, String wanted) throws JobFailure {
    String runtime = progress.profile().runtime(Optional.of(wanted));
    String first = progress.state().getSandbox();
    if (first.endsWith(Attempt.SECOND_SANDBOX)) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_RUNTIME_UNAVAILABLE,
          "The checkout asked for yet another runtime, so its ref has moved.");
    }
    progress.moved(
        first + Attempt.SECOND_SANDBOX,
        progress.state().getAssignment().toBuilder().setRuntime(runtime).build());
    driver.removeOrLeave(first);
  }

  Caches.Sandbox forCache(AttemptRecorder progress, AgentLink link) throws JobFailure {
    return new Caches.Sandbox(
        progress.state().getSandbox(),
        progress.profile(),
        progress.state().getAssignment().getRuntime(),
        link);
  }
}
