package dev.postern.controller.operations;

import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.proto.console.RunnerStatus;
import dev.postern.support.http.MetricsServer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Supplier;

/** The runner's status, as metrics. */
public final class Gauges {
  /** Long enough to reach an approver's next working hours. */
  private static final Duration EXPIRING = Duration.ofHours(24);

  private Gauges() {}

  public static void register(
      MeterRegistry meters,
      Supplier<RunnerStatus> status,
      LivePolicy policy,
      ReleaseGate gate,
      Path data,
      InstantSource clock) {
    for (FieldDescriptor field : RunnerStatus.getDescriptor().getFields()) {
      Gauge.builder(
              "postern.runner." + field.getName(),
              () ->
                  switch (status.get().getField(field)) {
                    case Number count -> count;
                    case Object truth -> truth.equals(true) ? 1 : 0;
                  })
          .register(meters);
    }
    Gauge.builder("postern.runner.policy.refused", () -> policy.problem().isPresent() ? 1 : 0)
        .register(meters);
    MetricsServer.watchDisk(meters, "postern.runner", data);
    Gauge.builder(
            "postern.runner.held.expiring",
            () -> gate.artifacts().countQueuedExpiringBy(clock.instant().plus(EXPIRING)))
        .register(meters);
    Gauge.builder("postern.runner.unsent.age", () -> gate.outbox().longestWait().toSeconds())
        .baseUnit("seconds")
        .register(meters);
  }
}
