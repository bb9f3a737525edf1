package dev.postern.controller.operations;

import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.proto.console.RunnerStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The runner's status, as metrics. */
public final class Gauges {
  private Gauges() {}

  public static void register(
      MeterRegistry meters, Supplier<RunnerStatus> status, LivePolicy policy, Path data) {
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
    Gauge.builder("postern.runner.disk.free", () -> data.toFile().getUsableSpace())
        .baseUnit("bytes")
        .register(meters);
  }
}
