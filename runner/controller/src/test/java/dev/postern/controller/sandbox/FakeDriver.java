package dev.postern.controller.sandbox;

import com.google.common.net.HostAndPort;
import dev.postern.proto.Check;
import dev.postern.proto.Isolation;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Finished;
import dev.postern.support.Signal;
import dev.postern.support.job.JobFailure;
import dev.postern.support.pki.PinnedTrust;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;

/**
 * A fake cluster, whose sandboxes outlive a controller as pods do. Its agents are reached over
 * gRPC's in-process transport on the caller's own thread, so a test's order of events is fixed.
 */
public final class FakeDriver implements SandboxDriver {
  /** The controller's process has died at this point. */
  public static final class Crash extends Error {
    private static final long serialVersionUID = 1;
  }

  private record Pod(String address, FakeAgent agent, Server server) {}

  private final Map<String, Pod> pods = new ConcurrentSkipListMap<>();
  private final Set<String> starting = ConcurrentHashMap.newKeySet();
  private final Signal changes = new Signal();

  /** The pins that agents were dialled with. */
  public final List<Optional<String>> dials = new ArrayList<>();

  public BiConsumer<String, Assignment> onStart = (_, _) -> {};
  public String runtimeWanted = "node-22";
  public boolean quotaFull;
  public boolean removalFails;
  public boolean unreachable;
  public int creates;

  /** The controller crashes at the call with this number from now, if it is positive. */
  public int crashIn;

  private void call() {
    if (--crashIn == 0) {
      throw new Crash();
    }
  }

  public AgentLink dial(HostAndPort address, Optional<String> pin) {
    call();
    dials.add(pin);
    return new AgentLink(
        InProcessChannelBuilder.forName(unreachable ? "nobody" : address.getHost())
            .directExecutor()
            .build(),
        PinnedTrust.of(pin.orElse("key of " + address.getHost())));
  }

  /** Each agent sends its next event. */
  public void advance() {
    pods.values().forEach(pod -> pod.agent().advance());
  }

  public void breakLinks() {
    pods.values().forEach(pod -> pod.agent().breakLink());
  }

  @Override
  public Optional<Waiting> create(Request request) {
    call();
    creates++;
    if (!pods.containsKey(request.name())) {
      if (quotaFull) {
        return Optional.of(Waiting.WAITING_QUOTA);
      }
      add(request.name());
    }
    call();
    return Optional.empty();
  }

  public void add(String name) {
    String address = InProcessServerBuilder.generateName();
    var agent = new FakeAgent(name, runtimeWanted, assignment -> onStart.accept(name, assignment));
    try {
      pods.put(
          name,
          new Pod(
              address,
              agent,
              InProcessServerBuilder.forName(address)
                  .directExecutor()
                  .addService(agent)
                  .build()
                  .start()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    starting.add(name);
  }

  /** A new sandbox is starting at the first look. The signal spares the caller its wait. */
  @Override
  public State observe(String name) {
    call();
    changes.raise();
    if (!pods.containsKey(name)) {
      return new State.Lost("The pod was deleted.");
    }
    return starting.remove(name)
        ? new State.Starting(Waiting.WAITING_SCHEDULING)
        : new State.Ready(HostAndPort.fromParts(pods.get(name).address(), 1), Optional.empty());
  }

  @Override
  public void remove(String name) throws IOException {
    call();
    if (removalFails) {
      throw new IOException("the API server is down");
    }
    delete(name);
    call();
  }

  /** As someone other than the controller would. */
  public void delete(String name) {
    Optional.ofNullable(pods.remove(name)).ifPresent(pod -> pod.server().shutdownNow());
  }

  @Override
  public List<String> names() {
    return List.copyOf(pods.keySet());
  }

  /** The controller asks this inside a transaction. */
  @Override
  public Isolation isolation() {
    call();
    return Isolation.ISOLATION_POD;
  }

  @Override
  public Assignment equip(Assignment assignment, Request request) {
    return assignment;
  }

  @Override
  public Optional<JobFailure> causeOf(String name, Finished finished) {
    call();
    return Optional.empty();
  }

  @Override
  public Signal changes() {
    return changes;
  }

  @Override
  public List<Check> check(boolean runsImages) {
    return List.of();
  }

  @Override
  public void close() {
    names().forEach(this::delete);
  }
}
