package dev.postern.gateway.tunnel;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.gateway.access.Runner;
import dev.postern.gateway.jobs.Leases;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Cancel;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Fence;
import dev.postern.proto.tunnel.Heartbeat;
import dev.postern.proto.tunnel.Hello;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Stored;
import dev.postern.proto.tunnel.Welcome;
import dev.postern.support.Signal;
import dev.postern.support.Version;
import dev.postern.support.document.Times;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One runner's control stream. Its lock orders all that is sent, whichever thread sends it. */
final class Connection implements StreamObserver<ConnectRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int MAX_CAPACITY = 1000;

  private final Runner runner;
  private final StreamObserver<ConnectResponse> out;
  private final Connections connections;
  private final Leases leases;
  private final Signal dispatchable;
  private final Duration heartbeat;
  private volatile long heardAt = System.nanoTime();

  @GuardedBy("this")
  private Set<AttemptId> toldToCancel = Set.of();

  @GuardedBy("this")
  private int capacity;

  @GuardedBy("this")
  private boolean greeted;

  @GuardedBy("this")
  private boolean closed;

  Connection(
      Runner runner,
      StreamObserver<ConnectResponse> out,
      Connections connections,
      Leases leases,
      Signal dispatchable,
      Duration heartbeat) {
    this.runner = runner;
    this.out = out;
    this.connections = connections;
    this.leases = leases;
    this.dispatchable = dispatchable;
    this.heartbeat = heartbeat;
  }

  Runner runner() {
    return runner;
  }

  @Override
  public void onNext(ConnectRequest request) {
    heardAt = System.nanoTime();
    if (request.hasHello()) {
      // Outside this stream's lock, so that two streams of one runner cannot wait for each other.
      connections
          .add(this)
          .ifPresent(earlier ->
              earlier.close(
                  Status.ABORTED.withDescription(
                      "a newer stream of this runner replaced this one")));
    }
    try {
      handle(request);
    } catch (RuntimeException e) {
      LOG.warn("A message of runner {} could not be handled", runner.id(), e);
      close(Status.INTERNAL.withDescription("the gateway failed; see its log"));
    }
  }

  private synchronized void handle(ConnectRequest request) {
    if (closed) {
      connections.remove(this);
      return;
    }
    if (request.hasHello() == greeted) {
      close(Status.FAILED_PRECONDITION.withDescription("a stream starts with one Hello"));
      return;
    }
    switch (request.getMessageCase()) {
      case HELLO -> greet(request.getHello());
      case HEARTBEAT -> {
        send(ConnectResponse.newBuilder().setHeartbeat(Heartbeat.getDefaultInstance()));
        leases.extend(runner, request.getHeartbeat().getHeldList()).forEach(this::fence);
        if (request.getHeartbeat().hasCapacity()
            && request.getHeartbeat().getCapacity() != capacity) {
          capacity = Math.clamp(request.getHeartbeat().getCapacity(), 0, MAX_CAPACITY);
          dispatchable.raise();
        }
      }
      case EVENT -> record(request.getEvent());
      case MESSAGE_NOT_SET -> {}
    }
  }

  private synchronized void greet(Hello hello) {
    if (hello.getProtocol() != Version.PROTOCOL) {
      close(
          Status.FAILED_PRECONDITION.withDescription(
              "the gateway (%s) speaks protocol %d and the runner %d; upgrade the older one"
                  .formatted(Version.RELEASE, Version.PROTOCOL, hello.getProtocol())));
      return;
    }
    greeted = true;
    capacity = Math.clamp(hello.getCapacity(), 0, MAX_CAPACITY);
    send(
        ConnectResponse.newBuilder()
            .setWelcome(
                Welcome.newBuilder()
                    .setProtocol(Version.PROTOCOL)
                    .setVersion(Version.RELEASE)
                    .setHeartbeatInterval(Times.toProto(heartbeat))));
    leases.extend(runner, hello.getHeldList()).forEach(this::fence);
    leases
        .resume(runner, hello.getHeldList())
        .forEach(offer -> send(ConnectResponse.newBuilder().setOffer(offer)));
    LOG.info(
        "Runner {} of {}/{} connected, with room for {} jobs",
        runner.id(),
        runner.tenant(),
        runner.pool(),
        capacity);
    dispatchable.raise();
  }

  private void record(Event event) {
    switch (leases.record(runner, event)) {
      case STORED ->
          send(
              ConnectResponse.newBuilder()
                  .setStored(
                      Stored.newBuilder()
                          .setAttempt(event.getAttempt())
                          .setSequence(event.getSequence())
                          .setReceipt(leases.receipt(event))));
      case FENCED -> fence(event.getAttempt());
      case OUT_OF_ORDER ->
          close(
              Status.FAILED_PRECONDITION.withDescription(
                  "event " + event.getSequence() + " came out of order"));
    }
  }

  /** Offers one job if there is one and the runner has room, and says whether it did. */
  synchronized boolean offerOne() {
    Optional<Offer> offer = closed ? Optional.empty() : leases.take(runner, capacity);
    offer.ifPresent(next -> send(ConnectResponse.newBuilder().setOffer(next)));
    return offer.isPresent();
  }

  synchronized void passOnCancellations() {
    if (greeted) {
      Set<AttemptId> cancelled = Set.copyOf(leases.cancelled(runner));
      for (AttemptId attempt : cancelled) {
        if (!toldToCancel.contains(attempt)) {
          send(ConnectResponse.newBuilder().setCancel(Cancel.newBuilder().setAttempt(attempt)));
        }
      }
      toldToCancel = cancelled;
    }
  }

  void closeIfSilentFor(Duration limit) {
    if (System.nanoTime() - heardAt > limit.toNanos()) {
      close(
          Status.DEADLINE_EXCEEDED.withDescription("no heartbeat came for " + Times.format(limit)));
    }
  }

  private void fence(AttemptId attempt) {
    send(ConnectResponse.newBuilder().setFence(Fence.newBuilder().setAttempt(attempt)));
  }

  private synchronized void send(ConnectResponse.Builder message) {
    if (!closed) {
      out.onNext(message.build());
    }
  }

  synchronized void close(Status status) {
    if (!closed) {
      closed = true;
      connections.remove(this);
      LOG.info("Runner {} disconnected: {}", runner.id(), status.getDescription());
      out.onError(status.asException());
    }
  }

  @Override
  public void onError(Throwable cause) {
    close(Status.CANCELLED.withDescription("the stream broke"));
  }

  @Override
  public void onCompleted() {
    close(Status.CANCELLED.withDescription("the runner ended the stream"));
  }
}
