package dev.postern.controller.sandbox;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Waiting;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** The right to use one sandbox, and the link to its agent. One thread uses it at a time. */
public final class Lease {
  /**
   * The longest that one call waits for the sandbox, so that its caller can attend to other things.
   */
  public static final Duration POLL = Duration.ofMillis(100);

  /** Work that can follow a job's result waits this long, so as not to compete with it. */
  public static final Duration RESULT_FIRST = Duration.ofMillis(300);

  /** The result of one try to reach the agent. */
  public sealed interface Contact {
    /** The agent has proved that it is this sandbox's. */
    record Connected(AgentLink link, String pin) implements Contact {}

    /** The reason is unspecified while nothing is amiss. */
    record Pending(Waiting reason) implements Contact {}
  }

  private final SandboxRegistry registry;
  private final String name;
  private Optional<String> pin;
  private boolean created;
  private Optional<AgentLink> link = Optional.empty();
  private OptionalLong unreachableSince = OptionalLong.empty();

  Lease(SandboxRegistry registry, String name, Optional<String> pin) {
    this.registry = registry;
    this.name = name;
    this.pin = pin;
    created = pin.isPresent();
  }

  public String name() {
    return name;
  }

  /** Empty once the sandbox exists. Otherwise it says what to wait for before calling again. */
  public Optional<Waiting> create(SandboxDriver.Request request) throws JobFailure {
    checkState(
        registry.isCurrent(this) && request.name().equals(name),
        "there is no lease on %s",
        request.name());
    Optional<Waiting> refusal = created ? Optional.empty() : registry.driver.create(request);
    created = refusal.isEmpty();
    return refusal;
  }

  /** Throws for a sandbox that has failed or gone. */
  @CanIgnoreReturnValue
  public SandboxDriver.State requireAlive() throws JobFailure {
    SandboxDriver.State state = registry.driver.observe(name);
    return switch (state) {
      case SandboxDriver.State.Failed failed ->
          throw new JobFailure(failed.failureClass(), failed.message());
      case SandboxDriver.State.Lost lost ->
          throw new JobFailure(FailureClass.FAILURE_CLASS_SANDBOX_LOST, lost.reason());
      case SandboxDriver.State.Starting _, SandboxDriver.State.Ready _ -> state;
    };
  }

  /**
   * Tries once to reach the agent. The first key that answers is pinned for the rest of the
   * sandbox's life.
   *
   * @throws AgentLink.Broken if the sandbox has been ready, and its agent out of reach, for longer
   *     than the timeout
   */
  public Contact connect(Duration timeout) throws JobFailure, IOException, InterruptedException {
    long seen = registry.driver.changes().count();
    SandboxDriver.State state = requireAlive();
    if (state instanceof SandboxDriver.State.Ready ready) {
      try {
        return identify(ready);
      } catch (AgentLink.Broken e) {
        disconnect();
        long now = registry.ticker.read();
        unreachableSince = OptionalLong.of(unreachableSince.orElse(now));
        if (now - unreachableSince.getAsLong() >= timeout.toNanos()) {
          throw e;
        }
      }
    } else {
      unreachableSince = OptionalLong.empty();
    }
    registry.driver.changes().await(seen, POLL);
    return new Contact.Pending(
        state instanceof SandboxDriver.State.Starting(Waiting reason)
            ? reason
            : Waiting.WAITING_UNSPECIFIED);
  }

  private Contact identify(SandboxDriver.State.Ready ready) throws IOException {
    if (link.isEmpty()) {
      link = Optional.of(registry.dialer.dial(ready.agent(), pin.or(ready::pin)));
      pin = Optional.of(link.get().identify(name));
      unreachableSince = OptionalLong.empty();
    }
    return new Contact.Connected(link.get(), pin.orElseThrow());
  }

  /** Tries {@link #connect} until the agent answers, or until {@code wanted} turns false. */
  public AgentLink awaitAgent(Duration timeout, BooleanSupplier wanted)
      throws JobFailure, IOException, InterruptedException {
    do {
      if (connect(timeout) instanceof Contact.Connected(AgentLink open, _)) {
        return open;
      }
    } while (wanted.getAsBoolean());
    throw new IOException("the sandbox " + name + " did not start in time");
  }

  /** For a sandbox that no job has asked for, and that therefore never waits for room. */
  public void createIfRoom(SandboxDriver.Request request) throws JobFailure, IOException {
    if (create(request).isPresent()) {
      throw new IOException("there is no room for it");
    }
  }

  /** Closes the link, which ends every call on it, and leaves the sandbox running. */
  public void disconnect() {
    link.ifPresent(AgentLink::close);
    link = Optional.empty();
  }

  /**
   * Returns a new lease, with the open link, and ends this one. The sandbox is never without one.
   */
  public Lease transfer() {
    Lease next = new Lease(registry, name, pin);
    registry.transfer(this, next);
    next.created = created;
    next.link = link;
    link = Optional.empty();
    return next;
  }

  /** As {@link #release}, on another thread. If the controller ends first, the sweep does it. */
  public void releaseAfterResult() {
    if (registry.isCurrent(this)) {
      Lease last = transfer();
      Thread.startVirtualThread(() -> {
        Uninterruptibles.sleepUninterruptibly(RESULT_FIRST);
        last.release();
      });
    }
  }

  /** Removes the sandbox. It does nothing once the lease has been released or transferred. */
  public void release() {
    disconnect();
    if (registry.isCurrent(this)) {
      registry.release(this);
    }
  }
}
