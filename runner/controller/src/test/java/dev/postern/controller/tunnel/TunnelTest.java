package dev.postern.controller.tunnel;

import static dev.postern.controller.tunnel.FakeGateway.HEARTBEAT;
import static dev.postern.controller.tunnel.TunnelFixture.attempt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import dev.postern.controller.jobs.GatewayLink;
import dev.postern.controller.release.OutboxFixture;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Cancel;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.Fence;
import dev.postern.proto.tunnel.Heartbeat;
import dev.postern.proto.tunnel.Hello;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Order;
import dev.postern.support.job.Artifacts;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.Digests;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The tunnel's client against a fake gateway, with a real outbox and a clock that the test moves.
 */
@Timeout(60)
class TunnelTest {
  private static final AttemptId A = attempt("a");
  private static final AttemptId B = attempt("b");

  @TempDir Path directory;
  private OutboxFixture events;
  private TunnelFixture runner;
  private FakeGateway gateway;
  private FakeScheduler clock;

  @BeforeEach
  void open() throws IOException {
    events = new OutboxFixture(directory);
    runner = new TunnelFixture(events.outbox(), directory);
    gateway = runner.gateway;
    clock = runner.clock;
  }

  @AfterEach
  void close() {
    runner.close();
    events.close();
    assertThat(gateway.protocolErrors).isEmpty();
  }

  /** Jitter takes up to half off a pause. */
  private void assertPauseOfUpTo(long millis) throws InterruptedException {
    assertThat(runner.pause().toMillis()).isBetween(millis / 2, millis);
  }

  private List<Long> sequencesReceived(int count) throws InterruptedException {
    runner.until(
        count + " events", () -> runner.received(ConnectRequest::hasEvent).size() >= count);
    return runner.received(ConnectRequest::hasEvent).stream()
        .map(request -> request.getEvent().getSequence())
        .toList();
  }

  private List<Long> sequencesInTheOutbox() {
    return events.outbox().after(A, 0).stream().map(each -> each.event().getSequence()).toList();
  }

  @Test
  void pausesDoubleUpToACapAndStartShortAgainOnlyAfterAStableStream() throws Exception {
    runner.first.isUp().set(false);
    runner.second.isUp().set(false);
    runner.tunnel.start();
    for (long millis : List.of(500, 1000, 2000, 4000, 8000, 15_000, 15_000, 15_000)) {
      assertPauseOfUpTo(millis);
      clock.advance(runner.pause());
    }
    assertPauseOfUpTo(15_000);
    assertThat(runner.tunnel.lastProblem()).isEqualTo("first: down. second: down.");

    runner.first.isUp().set(true);
    runner.reconnect();
    runner.breakStream();
    assertPauseOfUpTo(15_000);

    runner.reconnect();
    clock.advance(Duration.ofSeconds(6));
    runner.breakStream();
    assertPauseOfUpTo(250);
  }

  @Test
  void aRefusedEnrolmentStopsTheTunnelWithNoOtherRouteTried() throws Exception {
    gateway.enrolmentStatus = Status.UNAUTHENTICATED.withDescription("the token is spent");
    runner.tunnel.start();
    assertThat(runner.tunnel.awaitRefusal())
        .isEqualTo("the gateway refused this runner: the token is spent");
    assertThat(runner.second.dials()).hasValue(0);
    assertThat(clock.pending()).isEmpty();
  }

  @Test
  void aRevocationEndsAnOpenStreamForGood() throws Exception {
    runner.start();
    gateway.endStream(Status.UNAUTHENTICATED.withDescription("revoked"));
    assertThat(runner.tunnel.awaitRefusal()).endsWith("revoked");
    assertThat(runner.tunnel.isConnected()).isFalse();
    assertThat(clock.pending()).isEmpty();
  }

  @Test
  void threeMissedHeartbeatsEndTheStreamAndAnyMessageStartsTheCountAgain() throws Exception {
    runner.start();
    Duration limit = HEARTBEAT.multipliedBy(3);
    clock.advance(limit.minusSeconds(1));
    runner.sync();
    runner.until("the next read", () -> clock.pending().contains(limit));
    clock.advance(limit.minusSeconds(1));
    runner.sync();
    runner.until("the next read", () -> clock.pending().contains(limit));

    clock.advance(limit);
    assertPauseOfUpTo(250);
    assertThat(runner.tunnel.isConnected()).isFalse();
    assertThat(runner.tunnel.lastProblem()).isEqualTo("first: the gateway was silent for 15m.");
  }

  @Test
  void aGatewayThatNeverAnswersTheHelloIsGivenUp() throws Exception {
    gateway.welcomes = false;
    runner.tunnel.start();
    runner.until("the hello", () -> !gateway.streams.isEmpty() && !clock.pending().isEmpty());
    clock.advance(Duration.ofSeconds(20));
    assertPauseOfUpTo(250);
    assertThat(runner.tunnel.lastProblem()).isEqualTo("first: the gateway was silent for 20s.");
  }

  @Test
  void aStreamIsReplacedAfterTwelveHoursToRenewTheCertificate() throws Exception {
    runner.start();
    for (int step = 0; step < 12 * 6; step++) {
      runner.sync();
      runner.until("the next read", () -> clock.pending().contains(HEARTBEAT.multipliedBy(3)));
      clock.advance(Duration.ofMinutes(10));
    }
    runner.reconnect();
    assertThat(gateway.enrolments).hasValue(2);
  }

  @Test
  void theNextRouteIsTriedAtOnceAndIsThenPreferred() throws Exception {
    runner.first.isUp().set(false);
    runner.start();
    assertThat(runner.tunnel.route()).isEqualTo("second");

    runner.first.isUp().set(true);
    runner.breakStream();
    runner.reconnect();
    assertThat(runner.first.dials()).hasValue(1);
  }

  @Test
  void theHelloAndEachHeartbeatListTheHeldAttemptsAndTheCapacity() throws Exception {
    runner.held.addAll(List.of(A, B));
    runner.start();
    Hello hello = gateway.streams.getFirst().getFirst().getHello();
    assertThat(hello.getHeldList()).containsExactly(A, B);
    assertThat(hello.getCapacity()).isEqualTo(4);

    runner.held.remove(A);
    clock.advance(HEARTBEAT);
    runner.until(
        "a timed heartbeat", () -> runner.received(ConnectRequest::hasHeartbeat).size() == 2);
    runner.setCapacity(0);
    runner.until(
        "an early heartbeat", () -> runner.received(ConnectRequest::hasHeartbeat).size() == 3);
    assertThat(runner.received(ConnectRequest::hasHeartbeat))
        .map(ConnectRequest::getHeartbeat)
        .extracting(Heartbeat::getHeldList, Heartbeat::getCapacity)
        .containsExactly(tuple(List.of(A, B), 4), tuple(List.of(B), 4), tuple(List.of(B), 0));
  }

  @Test
  void eventsStayInTheOutboxUntilAcknowledgedAndTheRestAreResentAfterABreak() throws Exception {
    events.addPhase(A);
    runner.start();
    assertThat(sequencesReceived(1)).containsExactly(1L);
    events.addPhase(A);
    events.addResult(A);
    assertThat(sequencesReceived(3)).containsExactly(1L, 2L, 3L);
    assertThat(sequencesInTheOutbox()).containsExactly(1L, 2L, 3L);

    gateway.acknowledge(A, 1);
    runner.sync();
    assertThat(sequencesInTheOutbox()).containsExactly(2L, 3L);

    runner.breakStream();
    runner.reconnect();
    assertThat(sequencesReceived(2)).containsExactly(2L, 3L);
    gateway.acknowledge(A, 3);
    runner.sync();
    assertThat(events.outbox().waiting()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAVAILABLE", "OUT_OF_RANGE"})
  void aBrokenUploadResumesAtTheGatewaysOffsetBeforeItsEventIsSent(Status.Code fault)
      throws Exception {
    byte[] bytes = new byte[Artifacts.CHUNK_BYTES * 2 + 7];
    new Random(1).nextBytes(bytes);
    events.addArtifact(A, bytes);
    gateway.uploadFault.set(fault.toStatus());
    runner.tunnel.start();
    if (fault == Status.Code.UNAVAILABLE) {
      runner.reconnect();
    }
    runner.until("the artifact's event", () -> !gateway.applied.isEmpty());
    assertThat(gateway.uploadOffsets).containsExactly(0L, (long) Artifacts.CHUNK_BYTES);
    assertThat(gateway.blob(Digests.of(bytes)).toByteArray()).isEqualTo(bytes);
  }

  @Test
  void offersOrdersCancelsAndFencesReachTheAttemptsInOrder() throws Exception {
    runner.start();
    gateway.send(ConnectResponse.newBuilder().setOffer(Offer.newBuilder().setAttempt(A)));
    gateway.send(ConnectResponse.newBuilder().setOrder(Order.newBuilder().setAttempt(A)));
    gateway.send(ConnectResponse.newBuilder());
    gateway.send(ConnectResponse.newBuilder().setCancel(Cancel.newBuilder().setAttempt(A)));
    gateway.send(ConnectResponse.newBuilder().setFence(Fence.newBuilder().setAttempt(B)));
    runner.until("four calls", () -> runner.calls.size() == 4);
    assertThat(runner.calls).containsExactly("offer a", "order a", "cancel a", "fence b");
  }

  @Test
  void closingIsBoundedThoughTheGatewayIgnoresTheFarewellAndAHandlerHangs() throws Exception {
    Semaphore hang = new Semaphore(0);
    runner.afterCall = hang::acquireUninterruptibly;
    gateway.endsAtFarewell = false;
    runner.start();
    runner.sync();

    Thread closing = Thread.startVirtualThread(runner.tunnel::closeAsFrozen);
    try {
      runner.until(
          "the farewell", () -> !runner.received(each -> each.getFarewell().getFrozen()).isEmpty());
      for (Duration limit : List.of(Duration.ofMillis(500), Duration.ofSeconds(10))) {
        runner.until("a limit of " + limit, () -> clock.pending().contains(limit));
        clock.advance(limit);
      }
      closing.join();
      assertThat(runner.tunnel.isConnected()).isFalse();
    } finally {
      hang.release();
    }
  }

  @Test
  void aGitTokenIsCheckedAndOnlyARefusalFailsTheJob() throws Exception {
    runner.start();
    GatewayLink.Caller caller = runner.caller.get();
    gateway.gitToken = "fake-token";
    assertThat(caller.gitToken(A, true)).isEqualTo("fake-token-write");

    gateway.gitToken = "fake-token\nsecond-line";
    assertThatThrownBy(() -> caller.gitToken(A, false)).isInstanceOf(JobFailure.class);
    gateway.gitTokenStatus = Status.PERMISSION_DENIED.withDescription("not installed");
    assertThatThrownBy(() -> caller.gitToken(A, false))
        .isInstanceOf(JobFailure.class)
        .hasMessageContaining("not installed");
    gateway.gitTokenStatus = Status.UNAVAILABLE;
    assertThatThrownBy(() -> caller.gitToken(A, false)).isInstanceOf(GatewayLink.Unavailable.class);
  }

  @Test
  void aSnapshotIsReadOnlyWhileItsStreamLasts() throws Exception {
    gateway.blobs.put("snapshot", ByteString.copyFromUtf8("source"));
    runner.start();
    GatewayLink.Caller caller = runner.caller.get();
    try (InputStream bytes = caller.snapshot(A, "snapshot")) {
      assertThat(bytes).hasContent("source");
    }
    runner.tunnel.close();
    assertThatThrownBy(() -> caller.snapshot(A, "snapshot"))
        .isInstanceOf(GatewayLink.Unavailable.class);
  }
}
