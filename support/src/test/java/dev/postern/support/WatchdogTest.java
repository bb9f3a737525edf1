package dev.postern.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import dev.postern.support.http.MetricsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WatchdogTest {
  private final AtomicLong nanos = new AtomicLong();
  private final List<String> alarms = new ArrayList<>();
  private final Watchdog watchdog =
      new Watchdog(
          new Ticker() {
            @Override
            public long read() {
              return nanos.get();
            }
          },
          alarms::add);

  private void passTheLimit() {
    nanos.addAndGet(Watchdog.LIMIT.plusSeconds(5).toNanos());
  }

  private static String health(int port) throws Exception {
    try (HttpClient client = HttpClient.newHttpClient()) {
      var answer =
          client.send(
              HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/healthz")).build(),
              HttpResponse.BodyHandlers.ofString());
      return answer.statusCode() + " " + answer.body();
    }
  }

  @Test
  void aStuckTaskFailsTheProbeAndIsLoggedOnceUntilItGoesOn() throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Semaphore entered = new Semaphore(0);
    Semaphore proceed = new Semaphore(0);
    try (PeriodicTasks tasks = new PeriodicTasks(watchdog);
        var _ =
            MetricsServer.start(
                Optional.of(HostAndPort.fromParts("127.0.0.1", port)),
                MetricsServer.newRegistry(),
                () -> true,
                watchdog::stalled)) {
      tasks.every(
          Duration.ofMillis(1),
          "tidy",
          () -> {
            entered.release();
            proceed.acquire();
            throw new IOException("the disk is full");
          });
      tasks.everySlow(Duration.ofMillis(1), "wait for the cluster", new Semaphore(0)::acquire);
      entered.acquire();
      assertThat(health(port)).isEqualTo("200 ok");

      passTheLimit();
      assertThat(health(port)).isEqualTo("503 stalled trying to tidy");
      watchdog.report();
      watchdog.report();
      assertThat(alarms)
          .singleElement()
          .asString()
          .contains("Stalled trying to tidy", "Semaphore.acquire", "\"wait for the cluster\"");

      // A round that fails has still come round.
      proceed.release();
      entered.acquire();
      assertThat(health(port)).isEqualTo("200 ok");
    }
    passTheLimit();
    assertThat(watchdog.stalled()).isEmpty();
  }

  @Test
  void aCheckThatKeepsFailingHasStalled() throws Exception {
    Semaphore tried = new Semaphore(0);
    try (PeriodicTasks tasks = new PeriodicTasks(watchdog)) {
      tasks.require(
          "use the database",
          () -> {
            tried.release();
            throw new IOException("no connection is free");
          });
      passTheLimit();
      tried.acquire(2);
      assertThat(watchdog.stalled()).containsExactly("use the database");
    }
  }
}
