package dev.postern.controller.jobs;

import com.google.common.base.Strings;
import dev.postern.controller.changes.BaseFindings;
import dev.postern.controller.lifecycle.Input;
import dev.postern.controller.lifecycle.State;
import dev.postern.controller.release.ContentSource;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.Lease;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxRegistry;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.CacheClaim;
import dev.postern.proto.agent.TailLogsRequest;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Sources;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An attempt's sandbox of the moment, from its creation to its release. */
final class AttemptSandbox {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptSandbox.class);

  /** How long a running agent may stay out of reach before its sandbox counts as lost. */
  private static final Duration REDIAL = Duration.ofSeconds(90);

  private final AttemptDependencies dependencies;
  private final AttemptRecorder recorder;
  private final Offer offer;
  private final StepQueue steps = new StepQueue();
  private final AtomicReference<String> url = new AtomicReference<>("");
  private final Set<String> snapshotsSent = new HashSet<>();
  private final LiveLogRelay liveLog;
  private Optional<Lease> lease;
  private volatile Optional<AgentEventHandler> agent = Optional.empty();

  AttemptSandbox(AttemptDependencies dependencies, AttemptRecorder recorder) {
    this.dependencies = dependencies;
    this.recorder = recorder;
    offer = recorder.progress().getOffer();
    liveLog = new LiveLogRelay(dependencies, recorder, this::tailLogs);
    SandboxRegistry registry = dependencies.sandboxes();
    lease =
        recorder.state() instanceof State.Running(State.Placement placement, String pin)
            ? Optional.of(registry.adopt(placement.sandbox(), pin))
            : recorder.state().sandbox().map(registry::acquire);
  }

  /** The steps that a session's caller has sent. Any thread may add one. */
  StepQueue steps() {
    return steps;
  }

  /** The address of a session's application once it is healthy. Any thread may ask. */
  Optional<String> url() {
    return Optional.ofNullable(Strings.emptyToNull(url.get()));
  }

  /**
   * Any thread may ask. Empty while no agent answers, and for the base, of which nothing is told as
   * it happens.
   */
  Optional<TailLogsResponse> tailLogs(TailLogsRequest request) {
    Optional<AgentEventHandler> reached = agent.filter(_ -> !recorder.isOnBase());
    try {
      return reached.isEmpty()
          ? Optional.empty()
          : Optional.of(reached.get().link().tailLogs(request));
    } catch (AgentLink.Broken _) {
      return Optional.empty();
    }
  }

  void use(Lease warm) {
    lease = Optional.of(warm);
    dependencies.driver().protectFromEviction(warm.name());
  }

  /** Creates the sandbox, reaches its agent and hands over the job's snapshots. */
  Input provision(State.Placement placement) throws JobFailure, IOException, InterruptedException {
    String name = placement.sandbox();
    lease = lease.or(() -> Optional.of(dependencies.sandboxes().acquire(name)));
    AttemptState progress = recorder.progress();

    recorder.profile().serviceImages().admit(progress.getAssignment().getServicesList());
    Optional<Waiting> refusal =
        lease
            .orElseThrow()
            .create(
                new SandboxDriver.Request(
                        name,
                        recorder.profile(),
                        progress.getAssignment().getRuntime(),
                        progress.getAssignment().getServicesList(),
                        Times.toInstant(progress.getReceivedAt()),
                        Times.toInstant(progress.getDeadline()))
                    .forJob(offer.getAttempt().getJobId()));
    if (refusal.isPresent()) {
      return Input.Delayed.askAgain(refusal.get());
    }
    return switch (connect()) {
      case Lease.Contact.Pending(Waiting reason) -> Input.Delayed.lookAgain(reason);
      case Lease.Contact.Connected(AgentLink link, String pin) -> {
        if (placement.replaced() && !recorder.isOnBase()) {
          dependencies.expectedSandboxes().remember(recorder.profile(), progress.getAssignment());
        }
        yield sendSnapshots(link)
            ? new Input.AgentReached(pin)
            : Input.Delayed.askAgain(Waiting.WAITING_UNSPECIFIED);
      }
    };
  }

  private Lease.Contact connect() throws JobFailure, IOException, InterruptedException {
    try {
      return lease.orElseThrow().connect(REDIAL);
    } catch (AgentLink.Broken e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_SANDBOX_LOST,
          "The controller cannot reach the sandbox's agent: " + e.getMessage());
    }
  }

  /** Returns false while the tunnel is down. */
  private boolean sendSnapshots(AgentLink link)
      throws JobFailure, IOException, InterruptedException {
    for (String snapshot : Sources.snapshots(offer.getSpec())) {
      if (!snapshotsSent.contains(snapshot)) {
        try (InputStream zip = dependencies.gateway().snapshot(offer.getAttempt(), snapshot)) {
          link.putSnapshot(snapshot, zip);
          snapshotsSent.add(snapshot);
        } catch (GatewayLink.Unavailable e) {
          LOG.info(
              "Job {} waits for its snapshot: {}", offer.getAttempt().getJobId(), e.getMessage());
          return false;
        }
      }
    }
    return true;
  }

  /** Handles the agent's next events, and first dials it if there is no link. */
  Input follow(BooleanSupplier mustStop) throws JobFailure, IOException, InterruptedException {
    Optional<Waiting> delay = startAgent();
    liveLog.poll();
    return delay.isPresent()
        ? Input.Delayed.lookAgain(delay.get())
        : agent.orElseThrow().next(mustStop);
  }

  /** Empty once the agent has the job and its events are being followed. */
  private Optional<Waiting> startAgent() throws JobFailure, IOException, InterruptedException {
    if (agent.isEmpty()) {
      switch (connect()) {
        case Lease.Contact.Pending(Waiting reason) -> {
          return Optional.of(reason);
        }
        case Lease.Contact.Connected(AgentLink link, _) ->
            agent =
                Optional.of(
                    new AgentEventHandler(
                        dependencies, recorder, lease.orElseThrow(), link, steps, url::set));
      }
    }
    return Optional.empty();
  }

  void stopAgent() throws JobFailure, IOException, InterruptedException {
    if (startAgent().isPresent()) {
      throw new AgentLink.Broken("the agent is out of reach");
    }
    agent.orElseThrow().link().stop();
  }

  /** A file that the agent has announced. */
  ContentSource open(String name) {
    String own = recorder.isOnBase() ? name.replaceFirst("^" + BaseFindings.PREFIX, "") : name;
    return () -> agent.orElseThrow().link().open(own);
  }

  void offerToCache(CacheClaim claim) throws JobFailure {
    // The cache gets a new link, since closing this one ends any restore that is still under way.
    disconnect();
    dependencies
        .caches()
        .save(
            lease.orElseThrow(),
            recorder.profile(),
            recorder.progress().getAssignment().getRuntime(),
            offer.getSpec(),
            claim);
  }

  void disconnect() {
    agent.ifPresent(AgentEventHandler::close);
    agent = Optional.empty();
    lease.ifPresent(Lease::disconnect);
  }

  void releaseAfterResult() {
    disconnect();
    lease.ifPresent(Lease::releaseAfterResult);
    lease = Optional.empty();
  }

  void release() {
    disconnect();
    lease.ifPresent(Lease::release);
    lease = Optional.empty();
    snapshotsSent.clear();
  }
}
