package dev.postern.controller.jobs;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.Caches;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.CacheClaim;
import dev.postern.proto.agent.Desk;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Acts on the events of an attempt's agent. */
final class Follower {
  /** How long a stopped agent gets to hand over its logs. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(5);

  private final Orders orders = new Orders();
  private volatile Optional<Integer> port = Optional.empty();

  /** What the sandbox stays for, once the result is out. */
  private Optional<BooleanSupplier> saving = Optional.empty();

  private final Services services;
  private final SandboxDriver driver;
  private final Offer offer;
  private final Stops stops;

  Follower(Services services, Offer offer, Stops stops) {
    this.services = services;
    this.driver = services.driver();
    this.offer = offer;
    this.stops = stops;
  }

  /** True if the cache has taken the sandbox over, and will remove it. */
  boolean handOverToCache() {
    return saving.filter(BooleanSupplier::getAsBoolean).isPresent();
  }

  Orders orders() {
    return orders;
  }

  Optional<Integer> port() {
    return port;
  }

  void follow(Progress progress, AgentLink link, HostAndPort address)
      throws JobFailure, IOException, InterruptedException {
    AgentLink.Events events = link.follow(progress.state().getAgentSequence());
    Optional<JobFailure> stop = Optional.empty();
    long stoppedAt = 0;
    while (true) {
      Optional<JobFailure> reason = stops.reasonToStop(progress);
      if (stop.isEmpty() && reason.isPresent()) {
        stop = reason;
        stoppedAt = System.nanoTime();
        link.stop();
      }
      Optional<FollowResponse> next = events.next(Attempt.POLL);
      if (stop.isPresent()
          && (stops.isFenced()
              || stops.isFrozen()
              || (next.isEmpty() && System.nanoTime() - stoppedAt > STOP_GRACE.toNanos()))) {
        throw stop.get();
      }
      if (next.isEmpty()) {
        SandboxDriver.alive(driver.observe(progress.state().getSandbox()));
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
          services
              .allowances()
              .charge(progress.profile(), offer.getAttempt(), next.get().getPlanned());
        }
        if (next.get().hasCacheQuery()) {
          services
              .caches()
              .answer(forCache(progress, link), offer.getSpec(), next.get().getCacheQuery());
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
    Profile profile = progress.profile();
    try (Errand errand =
        new Errand(
            desk.hasSession()
                ? () -> new SessionDesk(services, progress, profile, link, desk).serve(orders)
                : new ModelDesk(services, progress, profile, link, desk)::serve)) {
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
      Progress progress, AgentLink link, Finished finished, Optional<JobFailure> stop)
      throws JobFailure, IOException, InterruptedException {
    Optional<JobFailure> cause = driver.causeOf(progress.state().getSandbox(), finished);
    // A pod that is being deleted kills the application first, which is no fault of the
    // application.
    SandboxDriver.alive(driver.observe(progress.state().getSandbox()));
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
    return () -> services.caches().saveAndRemove(lingering, offer.getSpec(), claim);
  }

  private void move(Progress progress, String wanted) throws JobFailure {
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

  Caches.Sandbox forCache(Progress progress, AgentLink link) throws JobFailure {
    return new Caches.Sandbox(
        progress.state().getSandbox(),
        progress.profile(),
        progress.state().getAssignment().getRuntime(),
        link);
  }
}
