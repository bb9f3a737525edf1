package dev.postern.gateway;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.gateway.jobs.JobStore;
import dev.postern.gateway.tunnel.Connections;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The gateway's state, as metrics. Those from the database are the same at every replica. */
final class GatewayGauges {
  private GatewayGauges() {}

  static void register(
      MeterRegistry meters,
      JobStore store,
      Connections connections,
      BooleanSupplier ready,
      InstantSource clock) {
    Map.<String, Supplier<Number>>of(
            "ready", () -> ready.getAsBoolean() ? 1 : 0,
            "runners", connections::count,
            "queued", () -> store.count("queued"),
            "running", () -> store.count("running"),
            "queue.age.seconds", () -> age(store.oldestQueued(), clock),
            "checks.pending", store.checks()::behind,
            "checks.age.seconds", () -> age(store.checks().oldestVerdictBehind(), clock),
            "webhooks.pending", store.webhooks()::pending,
            "webhooks.failing", store.webhooks()::failing)
        // Without the database a scrape would time out, and take the gauge "ready" with it.
        .forEach((name, value) ->
            Gauge.builder(
                    "postern.gateway." + name,
                    () ->
                        ready.getAsBoolean() || Set.of("ready", "runners").contains(name)
                            ? value.get()
                            : Double.NaN)
                .register(meters));
    // From zero, or the first of each would be no increase.
    Stream.of(2, 4, 5).forEach(status -> requests(meters, status));
  }

  /** {@code statusClass} is the first digit of an HTTP status. */
  @CanIgnoreReturnValue
  static Counter requests(MeterRegistry meters, int statusClass) {
    return meters.counter("postern.gateway.requests", "status", statusClass + "xx");
  }

  private static long age(Optional<Instant> since, InstantSource clock) {
    return since.map(time -> Duration.between(time, clock.instant()).toSeconds()).orElse(0L);
  }
}
