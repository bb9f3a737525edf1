package dev.postern.controller.tunnel;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.controller.release.Outbox;
import dev.postern.controller.release.ReleasedEvent;
import dev.postern.document.Times;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.Farewell;
import dev.postern.proto.tunnel.Heartbeat;
import dev.postern.proto.tunnel.Hello;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.proto.tunnel.RequestReceived;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.proto.tunnel.Welcome;
import dev.postern.support.Signal;
import dev.postern.support.Version;
import dev.postern.support.Watchdog;
import dev.postern.support.job.Capabilities;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One control stream. Each attempt has its own sender, so one that is uploading holds up only its
 * own later events. Nothing here is remembered: the next stream starts from the outbox.
 */
final class ControlStream implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ControlStream.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);
  private static final Duration FAREWELL_TIMEOUT = Duration.ofMillis(500);
  private static final Duration WELCOME_TIMEOUT = Duration.ofSeconds(20);

  /** Half the life of a certificate. The next stream brings a new one. */
  private static final Duration MAX_AGE = Duration.ofHours(12);

  /** How many of an attempt's events may have their bytes on the way at once. */
  private static final int MAX_PARALLEL_UPLOADS = 6;

  private interface Work {
    void run() throws Exception;
  }

  private final ManagedChannel control;
  private final BulkChannel bulk;
  private final Outbox outbox;
  private final AttemptControl attempts;
  private final Watchdog watchdog;
  private final Scheduler scheduler;
  private final BlockingClientCall<ConnectRequest, ConnectResponse> stream;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final BlockingQueue<Status> ends = new LinkedBlockingQueue<>();
  private final Map<AttemptId, Signal> senders = new ConcurrentHashMap<>();
  private final ReentrantLock writing = new ReentrantLock(true);
  private final CountDownLatch receiverEnded = new CountDownLatch(1);
  private volatile boolean closing;
  private Duration heartbeat = WELCOME_TIMEOUT;

  ControlStream(
      ManagedChannel control,
      BulkChannel bulk,
      Outbox outbox,
      AttemptControl attempts,
      Watchdog watchdog,
      Scheduler scheduler) {
    this.scheduler = scheduler;
    this.watchdog = watchdog;
    this.control = control;
    this.bulk = bulk;
    this.outbox = outbox;
    this.attempts = attempts;
    stream = TunnelServiceGrpc.newBlockingV2Stub(control).connect();
  }

  void open(String instance) throws StatusException, InterruptedException {
    Hello.Builder hello =
        Hello.newBuilder()
            .setProtocol(Version.PROTOCOL)
            .setVersion(Version.RELEASE)
            .setInstance(instance)
            .addAllCapabilities(Capabilities.ALL)
            .setCapacity(attempts.capacity().getAsInt())
            .setDiskFull(attempts.diskFull().getAsBoolean())
            .addAllHeld(attempts.held().get())
            .addAllWithHeldArtifacts(attempts.withHeldArtifacts().get());
    write(ConnectRequest.newBuilder().setHello(hello));
    Welcome welcome = read(WELCOME_TIMEOUT).getWelcome();
    if (welcome.getProtocol() != Version.PROTOCOL) {
      throw Status.FAILED_PRECONDITION
          .withDescription("the gateway speaks another protocol; upgrade the older of the two")
          .asException();
    }
    // Before any other message, each of which replaces the position that the gateway has.
    attempts.checkLedger().accept(welcome.getLedger());
    heartbeat = Duration.ofSeconds(Math.clamp(welcome.getHeartbeatInterval().getSeconds(), 1, 300));
    bulk.lingerFor(heartbeat);
  }

  /** Returns why the stream ended. {@code progress} is called now and then while it lasts. */
  Status run(Runnable progress) throws InterruptedException {
    attempts.connected().accept(new GatewayCalls(bulk));
    spawn(() -> {
      try (Watchdog.Watch watch = watchdog.watch("handle the gateway's messages", Watchdog.LIMIT)) {
        receive(watch);
      } finally {
        receiverEnded.countDown();
      }
    });
    spawn(this::sendHeartbeats);
    outbox.onAdded(this::wakeSender);
    outbox.waiting().forEach(this::wakeSender);
    Future<?> expiry = scheduler.schedule(MAX_AGE, () -> ends.add(Status.OK));
    try {
      Status end = null;
      while (end == null) {
        progress.run();
        end = ends.poll(PROGRESS_INTERVAL.toSeconds(), TimeUnit.SECONDS);
      }
      return end;
    } finally {
      expiry.cancel(false);
    }
  }

  /** Stops all other writes first, and waits only briefly, since the gateway may not be reading. */
  void sayFarewell(boolean frozen) {
    closing = true;
    bulk.close();
    Thread writer =
        Thread.startVirtualThread(() -> {
          try {
            write(ConnectRequest.newBuilder().setFarewell(Farewell.newBuilder().setFrozen(frozen)));
          } catch (StatusException | InterruptedException _) {
            receiverEnded.countDown();
          }
        });
    awaitAtMost(receiverEnded, FAREWELL_TIMEOUT);
    writer.interrupt();
  }

  private void spawn(Work work) {
    threads.execute(() -> {
      try {
        work.run();
      } catch (Exception | Error e) {
        if (!closing) {
          ends.add(Status.fromThrowable(e));
        }
      }
    });
  }

  private void receive(Watchdog.Watch watch) throws StatusException, InterruptedException {
    while (true) {
      watch.expectWithin(heartbeat.multipliedBy(3).plus(Watchdog.LIMIT));
      ConnectResponse message = read(heartbeat.multipliedBy(3));
      switch (message.getMessageCase()) {
        case OFFER -> attempts.offer().accept(message.getOffer());
        case STORED -> outbox.stored(message.getStored());
        case CANCEL -> attempts.cancel().accept(message.getCancel().getAttempt());
        case ORDER -> attempts.order().accept(message.getOrder());
        case FENCE -> attempts.fence().accept(message.getFence().getAttempt());
        case RELEASE_REQUEST -> take(message.getReleaseRequest());
        case HELD_ARTIFACTS -> attempts.reconcile().accept(message.getHeldArtifacts());
        case WELCOME, HEARTBEAT, MESSAGE_NOT_SET -> {}
      }
    }
  }

  /** Answers from another thread, since the gateway reads only while its own messages are read. */
  private void take(ReleaseRequest request) {
    if (attempts.request().test(request)) {
      spawn(() ->
          write(
              ConnectRequest.newBuilder()
                  .setRequestReceived(RequestReceived.newBuilder().setId(request.getId()))));
    }
  }

  private void sendHeartbeats() throws StatusException, InterruptedException {
    while (true) {
      long seen = attempts.capacityChanges().count();
      Heartbeat.Builder beat = Heartbeat.newBuilder().addAllHeld(attempts.held().get());
      write(
          ConnectRequest.newBuilder()
              .setHeartbeat(
                  beat.setCapacity(attempts.capacity().getAsInt())
                      .setDiskFull(attempts.diskFull().getAsBoolean())));
      scheduler.await(attempts.capacityChanges(), seen, heartbeat);
    }
  }

  /** Never blocks, since it runs at the end of the transaction that added the event. */
  private void wakeSender(AttemptId attempt) {
    try {
      senders.compute(
          attempt,
          (_, running) -> {
            if (running != null) {
              running.raise();
              return running;
            }
            Signal added = new Signal();
            spawn(() -> send(attempt, added));
            return added;
          });
    } catch (RejectedExecutionException _) {
      // This stream has closed, and the next one starts from the outbox.
    }
  }

  /** Lasts until all that the attempt has in the outbox is stored, so nothing is sent twice. */
  private void send(AttemptId attempt, Signal added)
      throws ExecutionException, StatusException, InterruptedException {
    long sent = 0;
    while (true) {
      long seen = added.count();
      if (outbox.has(attempt)) {
        for (List<ReleasedEvent> batch :
            Lists.partition(outbox.after(attempt, sent), MAX_PARALLEL_UPLOADS)) {
          sendInOrder(batch);
          sent = batch.getLast().event().getSequence();
        }
        added.await(seen, heartbeat);
      } else if (senders.compute(attempt, (_, own) -> added.count() == seen ? null : own) == null) {
        // The check and the removal are atomic, so that no event is left without a sender.
        return;
      }
    }
  }

  /** Uploads run in parallel, so that a job's last files cost one round trip and not one each. */
  private void sendInOrder(List<ReleasedEvent> events)
      throws ExecutionException, StatusException, InterruptedException {
    // By digest, since the gateway takes one upload of the same bytes at a time.
    Map<String, Future<?>> uploads = new HashMap<>();
    for (ReleasedEvent released : events) {
      if (released.blob().isPresent()) {
        uploads.computeIfAbsent(released.event().getArtifact().getSha256(), _ -> upload(released));
      }
    }
    for (ReleasedEvent released : events) {
      if (released.blob().isPresent()) {
        requireNonNull(uploads.get(released.event().getArtifact().getSha256())).get();
      }
      write(ConnectRequest.newBuilder().setEvent(released.event()));
    }
  }

  private Future<?> upload(ReleasedEvent released) {
    return threads.submit(() -> {
      try {
        BlobUpload.ensure(bulk.borrow(), released);
        return released;
      } finally {
        bulk.giveBack();
      }
    });
  }

  /** Closes the channel if the gateway says nothing within the limit. */
  private ConnectResponse read(Duration limit) throws StatusException, InterruptedException {
    Status silent =
        Status.DEADLINE_EXCEEDED.withDescription(
            "the gateway was silent for " + Times.format(limit));
    Future<?> timeout =
        scheduler.schedule(
            limit,
            () -> {
              ends.add(silent);
              control.shutdownNow();
            });
    try {
      return Optional.ofNullable(stream.read())
          .orElseThrow(() ->
              Status.UNAVAILABLE.withDescription("the gateway ended the stream").asException());
    } catch (StatusException e) {
      throw Optional.ofNullable(ends.peek()).map(Status::asException).orElse(e);
    } finally {
      timeout.cancel(false);
    }
  }

  /** Blocks while the gateway is not reading. */
  private void write(ConnectRequest.Builder message) throws StatusException, InterruptedException {
    writing.lockInterruptibly();
    try {
      if (!closing || message.hasFarewell()) {
        stream.write(message.setLedger(attempts.ledgerPosition().get()).build());
      }
    } finally {
      writing.unlock();
    }
  }

  private void awaitAtMost(CountDownLatch latch, Duration limit) {
    Future<?> timeout = scheduler.schedule(limit, latch::countDown);
    Uninterruptibles.awaitUninterruptibly(latch);
    timeout.cancel(false);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    control.shutdownNow();
    bulk.close();
    CountDownLatch terminated = new CountDownLatch(1);
    Thread.startVirtualThread(() -> {
      threads.close();
      terminated.countDown();
    });
    awaitAtMost(terminated, CLOSE_TIMEOUT);
    if (!threads.isTerminated()) {
      LOG.warn(
          "A thread of the closed connection has not ended after {}, and is left behind",
          Times.format(CLOSE_TIMEOUT));
    }
  }
}
