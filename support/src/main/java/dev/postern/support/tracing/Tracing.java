package dev.postern.support.tracing;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Records a job's spans once they have ended. Their ids follow from the job's, so the gateway and
 * the runner add to one trace with nothing passed between them, and across restarts.
 */
public interface Tracing extends AutoCloseable {
  Tracing OFF = _ -> {};

  /** The name of a trace's first span. */
  String JOB = "job";

  /**
   * A span that has ended.
   *
   * @param path the names from below the job's span down to this one, unique in the job
   * @param attributes only ids and names from a fixed list, and never what a job has or shows
   */
  record Ended(
      String job,
      List<String> path,
      String name,
      Instant start,
      Instant end,
      boolean failed,
      Map<String, String> attributes) {}

  void record(Ended span);

  @Override
  default void close() {}

  /** Off unless one of OpenTelemetry's own variables names a collector. */
  static Tracing from(Map<String, String> environment, String service) {
    return Stream.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
            .allMatch(name -> environment.getOrDefault(name, "").isBlank())
        ? OFF
        : OtlpTracing.start(service);
  }
}
