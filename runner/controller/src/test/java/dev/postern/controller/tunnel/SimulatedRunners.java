package dev.postern.controller.tunnel;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.document.Times;
import dev.postern.proto.Outcome;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Heartbeat;
import dev.postern.proto.tunnel.Hello;
import dev.postern.proto.tunnel.Result;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.support.Ids;
import dev.postern.support.Version;
import dev.postern.support.job.Capabilities;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.pki.Keys;
import io.grpc.ManagedChannel;
import io.grpc.StatusException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Many fake runners in one process, each with its own key and connection. They enrol, beat and come
 * back as real ones do, and pass every job at once. The arguments are the gateway, their number and
 * a directory. Each change in how many are connected is printed.
 */
public final class SimulatedRunners {
  private static final AtomicInteger CONNECTED = new AtomicInteger();

  private SimulatedRunners() {}

  public static void main(String[] arguments) throws Exception {
    Route route = new Route.Direct(HostAndPort.fromString(arguments[0]), Optional.empty());
    var token = Optional.of(EnrolmentToken.parse(System.getenv("POSTERN_ENROL_TOKEN")));
    for (int number = 0; number < Integer.parseInt(arguments[1]); number++) {
      Enrolment enrolment =
          Enrolment.of(Keys.generate(), token, Path.of(arguments[2], "pin-" + number));
      Thread.startVirtualThread(() -> run(enrolment, route));
      Thread.sleep(15);
    }
    Thread.currentThread().join();
  }

  private static void run(Enrolment enrolment, Route route) {
    String instance = Ids.next();
    Backoff backoff = new Backoff();
    while (true) {
      long start = System.nanoTime();
      try {
        hold(enrolment.channel(route, Optional.of(enrolment.certify(route))).build(), instance);
      } catch (IOException | StatusException | InterruptedException _) {
        Uninterruptibles.sleepUninterruptibly(
            backoff.after(Duration.ofNanos(System.nanoTime() - start)));
      }
    }
  }

  private static void hold(ManagedChannel channel, String instance)
      throws StatusException, InterruptedException {
    try {
      var stream = TunnelServiceGrpc.newBlockingV2Stub(channel).connect();
      stream.write(
          ConnectRequest.newBuilder()
              .setHello(
                  Hello.newBuilder()
                      .setProtocol(Version.PROTOCOL)
                      .setInstance(instance)
                      .setCapacity(4)
                      .addAllCapabilities(Capabilities.ALL))
              .build());
      long interval = Times.toDuration(stream.read().getWelcome().getHeartbeatInterval()).toNanos();
      count(1);
      try {
        for (long due = System.nanoTime(); ; ) {
          try {
            ConnectResponse message =
                stream.read(Math.max(1, due - System.nanoTime()), TimeUnit.NANOSECONDS);
            if (message.hasOffer()) {
              stream.write(
                  ConnectRequest.newBuilder()
                      .setEvent(
                          Event.newBuilder()
                              .setAttempt(message.getOffer().getAttempt())
                              .setSequence(1)
                              .setResult(Result.newBuilder().setOutcome(Outcome.OUTCOME_PASSED)))
                      .build());
            }
          } catch (TimeoutException _) {
            stream.write(
                ConnectRequest.newBuilder().setHeartbeat(Heartbeat.getDefaultInstance()).build());
            due = System.nanoTime() + interval;
          }
        }
      } finally {
        count(-1);
      }
    } finally {
      channel.shutdownNow();
    }
  }

  private static synchronized void count(int change) {
    System.out.println(CONNECTED.addAndGet(change) + " connected");
  }
}
