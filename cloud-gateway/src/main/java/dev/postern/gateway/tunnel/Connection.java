package dev.postern.gateway.tunnel;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.document.Times;
import dev.postern.gateway.access.ReceiptSigner;
import dev.postern.gateway.access.Runner;
import dev.postern.gateway.access.Runners;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.gateway.jobs.Leases;
import dev.postern.gateway.jobs.StepStore;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Cancel;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Fence;
import dev.postern.proto.tunnel.Heartbeat;
import dev.postern.proto.tunnel.Hello;
import dev.postern.proto.tunnel.LedgerPosition;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.proto.tunnel.Stored;
import dev.postern.proto.tunnel.Welcome;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.Version;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One runner's control stream. Its lock orders all that is sent, whichever thread sends it. */
public final class Connection implements StreamObserver<ConnectRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int MAX_HELD = 20_000;

  /** What all streams share. */
  public record Dependencies(
      Connections connections,
      Leases leases,
      Runners runners,
      ChangeNotifier notifier,
      ReceiptSigner receipts,
      Duration heartbeat) {}

  private final String stream = Ids.next();
  private final Runner runner;
  private final ServerCallStreamObserver<ConnectResponse> out;
  private final Dependencies dependencies;
  private final Leases leases;

  /** The ids of requests that are not to be sent again yet. */
  private final Cache<String, Boolean> sentRequests =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();

  private volatile long heardAt = System.nanoTime();

  @GuardedBy("this")
  private Set<AttemptId> toldToCancel = Set.of();

  @GuardedBy("this")
  private Set<StepStore.Waiting> sentSteps = Set.of();

  @GuardedBy("this")
  private Optional<LedgerPosition> ledger = Optional.empty();

  @GuardedBy("this")
  private boolean greeted;

  @GuardedBy("this")
  private boolean frozen;

  @GuardedBy("this")
  private boolean closed;

  @GuardedBy("this")
  private boolean wantsMessage = true;

  private Connection(
      Runner runner, ServerCallStreamObserver<ConnectResponse> out, Dependencies dependencies) {
    this.runner = runner;
    this.out = out;
    this.dependencies = dependencies;
    leases = dependencies.leases();
  }

  /** Must be called from the gRPC handler itself. */
  static Connection open(
      Runner runner, ServerCallStreamObserver<ConnectResponse> out, Dependencies dependencies) {
    Connection connection = new Connection(runner, out, dependencies);
    // With a handler set, sending on a cancelled stream is dropped instead of thrown.
    out.setOnCancelHandler(() -> {});
    out.disableAutoRequest();
    out.setOnReadyHandler(connection::requestNext);
    dependencies.connections().add(connection);
    return connection;
  }

  Runner runner() {
    return runner;
  }

  /** Back-pressure: each message gets an answer, so read only while answers can be sent. */
  private synchronized void requestNext() {
    if (wantsMessage && !closed && out.isReady()) {
      wantsMessage = false;
      out.request(1);
    }
  }

  @Override
  public synchronized void onNext(ConnectRequest request) {
    heardAt = System.nanoTime();
    guarded(() -> handle(request));
    wantsMessage = true;
    requestNext();
  }

  /**
   * Any failure ends the stream. The runner comes back, and both ends start again from what they
   * have stored.
   */
  private synchronized void guarded(Runnable work) {
    try {
      if (!closed) {
        work.run();
      }
    } catch (RuntimeException e) {
      close(Statuses.of(e));
    }
  }

  private synchronized void handle(ConnectRequest request) {
    if (request.hasHello() == greeted) {
      throw Statuses.failedPrecondition("a stream starts with one Hello");
    }
    if (request.getHello().getHeldCount() + request.getHeartbeat().getHeldCount() > MAX_HELD
        || request.getHello().getWithHeldArtifactsCount() > MAX_HELD) {
      throw Statuses.exhausted("a runner may hold " + MAX_HELD + " attempts");
    }
    if (greeted && request.hasLedger()) {
      ledger = Optional.of(request.getLedger());
    }
    switch (request.getMessageCase()) {
      case HELLO -> greet(request.getHello());
      case HEARTBEAT -> {
        Heartbeat beat = request.getHeartbeat();
        dependencies.runners().heard(runner, stream, beat, ledger);
        ledger = Optional.empty();
        send(ConnectResponse.newBuilder().setHeartbeat(Heartbeat.getDefaultInstance()));
        leases.extend(runner, beat.getHeldList()).forEach(this::fence);
      }
      case EVENT -> record(request.getEvent());
      case REQUEST_RECEIVED ->
          leases.requests().received(runner, request.getRequestReceived().getId());
      case FAREWELL -> {
        frozen = request.getFarewell().getFrozen();
        close(
            Status.CANCELLED.withDescription(
                frozen ? "the runner was frozen" : "the runner is stopping"));
      }
      case MESSAGE_NOT_SET -> {}
    }
  }

  private synchronized void greet(Hello hello) {
    if (hello.getProtocol() != Version.PROTOCOL) {
      throw Statuses.failedPrecondition(
          "the gateway (%s) speaks protocol %d and the runner %d; upgrade the older one"
              .formatted(Version.RELEASE, Version.PROTOCOL, hello.getProtocol()));
    }
    dependencies.runners().connect(runner, stream, hello);
    greeted = true;
    Welcome.Builder welcome =
        Welcome.newBuilder()
            .setProtocol(Version.PROTOCOL)
            .setVersion(Version.RELEASE)
            .setHeartbeatInterval(Times.toProto(dependencies.heartbeat()));
    dependencies.runners().ledgerOf(runner).ifPresent(welcome::setLedger);
    send(ConnectResponse.newBuilder().setWelcome(welcome));
    leases.extend(runner, hello.getHeldList()).forEach(this::fence);
    leases
        .resume(runner, hello.getHeldList(), hello.getCapacity() > 0)
        .forEach(offer -> send(ConnectResponse.newBuilder().setOffer(offer)));
    leases
        .heldAt(runner, hello.getWithHeldArtifactsList())
        .forEach(held -> send(ConnectResponse.newBuilder().setHeldArtifacts(held)));
    leases.requests().sendAgainTo(runner);
    LOG.info(
        "Runner {} of {}/{} connected, with room for {} jobs",
        runner.id(),
        runner.tenant(),
        runner.pool(),
        hello.getCapacity());
    dependencies.notifier().wakeLocally(runner.tenant());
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
                          .setReceipt(dependencies.receipts().receiptFor(event).toString())));
      case FENCED -> fence(event.getAttempt());
    }
  }

  /**
   * Offers one job if there is one and the runner has room, and says whether it did. It also closes
   * a stream that was replaced or revoked.
   */
  synchronized boolean offerOne() {
    List<Offer> offers = new ArrayList<>();
    if (greeted) {
      guarded(() -> leases.take(runner, stream).ifPresent(offers::add));
    }
    offers.forEach(offer -> send(ConnectResponse.newBuilder().setOffer(offer)));
    return !offers.isEmpty();
  }

  synchronized boolean isGreeted() {
    return greeted;
  }

  String stream() {
    return stream;
  }

  synchronized void sendCancels(Set<AttemptId> cancelled) {
    Sets.difference(cancelled, toldToCancel)
        .forEach(attempt ->
            send(ConnectResponse.newBuilder().setCancel(Cancel.newBuilder().setAttempt(attempt))));
    toldToCancel = cancelled;
  }

  synchronized void sendSteps(List<StepStore.Waiting> steps) {
    for (StepStore.Waiting step : steps) {
      if (!sentSteps.contains(step)) {
        guarded(() ->
            leases
                .steps()
                .order(step)
                .ifPresent(order -> send(ConnectResponse.newBuilder().setOrder(order))));
      }
    }
    sentSteps = Set.copyOf(steps);
  }

  synchronized void sendRequests(List<ReleaseRequest> requests) {
    for (ReleaseRequest request : requests) {
      if (sentRequests.asMap().putIfAbsent(request.getId(), true) == null) {
        send(ConnectResponse.newBuilder().setReleaseRequest(request));
      }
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
    if (closed) {
      return;
    }
    closed = true;
    dependencies.connections().remove(this);
    LOG.info("Runner {} disconnected: {}", runner.id(), status.getDescription());
    try {
      ledger.ifPresent(position -> dependencies.runners().keep(runner, stream, position));
      dependencies.runners().left(runner, stream, frozen);
    } catch (RuntimeException e) {
      LOG.debug(
          "Runner {} will count as gone once it has been silent for long enough", runner.id(), e);
    }
    out.onError(status.asException());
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
