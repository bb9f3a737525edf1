package dev.postern.controller.tunnel;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.postern.controller.jobs.GatewayLink;
import dev.postern.controller.release.Outbox;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.LedgerPosition;
import dev.postern.proto.tunnel.Order;
import dev.postern.support.Signal;
import dev.postern.support.Watchdog;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.pki.Keys;
import dev.postern.support.storage.Digests;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A real tunnel and outbox between a fake gateway and fake attempts, on a fake clock. */
final class TunnelFixture implements AutoCloseable {
  /** Only a failing test waits this long. */
  private static final Duration GIVE_UP = Duration.ofSeconds(20);

  private final Signal changes = new Signal();
  private final Watchdog watchdog = Watchdog.start(Ticker.systemTicker());
  private final Signal capacityChanges = new Signal();
  private final Enrolment enrolment;
  private final Outbox outbox;
  private volatile int capacity = 4;

  final FakeScheduler clock = new FakeScheduler(changes);
  final FakeGateway gateway = new FakeGateway(changes);
  final FakeGateway.FakeRoute first = gateway.route("first");
  final FakeGateway.FakeRoute second = gateway.route("second");

  /** What reached the fake attempts, such as "offer a". */
  final List<String> calls = new CopyOnWriteArrayList<>();

  final List<AttemptId> held = new CopyOnWriteArrayList<>();
  final AtomicReference<GatewayLink.Caller> caller = new AtomicReference<>();

  /** Runs at the end of each call to the fake attempts. */
  volatile Runnable afterCall = () -> {};

  Tunnel tunnel;

  TunnelFixture(Outbox outbox, Path directory) throws IOException {
    this.outbox = outbox;
    enrolment =
        Enrolment.of(
            Keys.generate(),
            Optional.of(new EnrolmentToken("secret", Digests.of("fake"))),
            directory.resolve("gateway.pin"));
    tunnel = newTunnel();
  }

  private Tunnel newTunnel() {
    var attempts =
        new AttemptControl(
            () -> capacity,
            () -> false,
            capacityChanges,
            () -> held,
            List::of,
            caller::set,
            offer -> record("offer", offer.getAttempt()),
            order -> record("order", order.getAttempt()),
            attempt -> record("cancel", attempt),
            attempt -> record("fence", attempt),
            _ -> true,
            _ -> {},
            LedgerPosition::getDefaultInstance,
            _ -> {});
    return new Tunnel(List.of(first, second), enrolment, outbox, attempts, watchdog, clock);
  }

  private void record(String call, AttemptId attempt) {
    calls.add(call + " " + attempt.getJobId());
    changes.raise();
    afterCall.run();
  }

  static AttemptId attempt(String job) {
    return AttemptId.newBuilder().setJobId(job).setNumber(1).build();
  }

  void setCapacity(int jobs) {
    capacity = jobs;
    capacityChanges.raise();
  }

  /** Waits for the tunnel's own threads. Each message, timer and call wakes it. */
  void until(String what, BooleanSupplier condition) throws InterruptedException {
    long start = System.nanoTime();
    for (long seen = changes.count(); !condition.getAsBoolean(); seen = changes.count()) {
      assertThat(gateway.protocolErrors).isEmpty();
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as("the wait for " + what)
          .isLessThan(GIVE_UP);
      changes.await(seen, Duration.ofSeconds(1));
    }
  }

  void start() throws InterruptedException {
    int before = gateway.streams.size();
    tunnel.start();
    untilConnectedAfter(before);
  }

  /** As a new process does, which keeps nothing but its files. */
  void restart() throws InterruptedException {
    tunnel.close();
    tunnel = newTunnel();
    start();
  }

  /** A stream is fully open once it has its timers for heartbeats, silence and age. */
  private void untilConnectedAfter(int streams) throws InterruptedException {
    until(
        "a new stream",
        () ->
            gateway.streams.size() > streams
                && !received(ConnectRequest::hasHeartbeat).isEmpty()
                && clock
                    .pending()
                    .containsAll(
                        List.of(
                            FakeGateway.HEARTBEAT,
                            FakeGateway.HEARTBEAT.multipliedBy(3),
                            Duration.ofHours(12))));
  }

  /** The messages of one kind on the latest stream. */
  List<ConnectRequest> received(Predicate<ConnectRequest> kind) {
    return gateway.streams.getLast().stream().filter(kind).toList();
  }

  /** Waits until the tunnel pauses before its next try, and returns how long it means to. */
  Duration pause() throws InterruptedException {
    until("a pause", () -> clock.pause().isPresent());
    return clock.pause().orElseThrow();
  }

  void reconnect() throws InterruptedException {
    Duration pause = pause();
    int before = gateway.streams.size();
    clock.advance(pause);
    untilConnectedAfter(before);
  }

  void breakStream() {
    gateway.endStream(Status.UNAVAILABLE.withDescription("broken"));
  }

  /** Returns once the tunnel has handled all that the gateway sent before. */
  void sync() throws InterruptedException {
    int before = calls.size();
    gateway.send(ConnectResponse.newBuilder().setOrder(Order.getDefaultInstance()));
    until("the gateway's messages", () -> calls.size() > before);
  }

  @Override
  public void close() {
    gateway.close();
    tunnel.close();
    watchdog.close();
  }
}
