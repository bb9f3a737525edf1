package dev.postern.support.http;

import com.google.common.net.HostAndPort;
import io.javalin.http.Context;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The port for probes and Prometheus. It takes no token, so it shows only counts. */
public final class MetricsServer {
  private MetricsServer() {}

  public static PrometheusMeterRegistry newRegistry() {
    return new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  }

  /** The gauges PREFIX_disk_free_bytes and PREFIX_disk_size_bytes. */
  public static void watchDisk(MeterRegistry meters, String prefix, Path directory) {
    Gauge.builder(prefix + ".disk.free", directory.toFile()::getUsableSpace)
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder(prefix + ".disk.size", directory.toFile()::getTotalSpace)
        .baseUnit("bytes")
        .register(meters);
  }

  /** Listens nowhere when there is no address. It is healthy while no task is {@code stalled}. */
  public static Closeable start(
      Optional<HostAndPort> address,
      PrometheusMeterRegistry meters,
      BooleanSupplier ready,
      Supplier<List<String>> stalled)
      throws IOException {
    if (address.isEmpty()) {
      return () -> {};
    }
    new JvmMemoryMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    HttpListener listener =
        HttpListener.start(
            address.get(),
            Optional.empty(),
            routes -> {
              routes.get("/healthz", context -> answerHealth(context, stalled.get()));
              routes.get("/readyz", context -> context.status(ready.getAsBoolean() ? 200 : 503));
              routes.get(
                  "/metrics",
                  context ->
                      context
                          .contentType("text/plain; version=0.0.4; charset=utf-8")
                          .result(meters.scrape()));
            });
    return listener::close;
  }

  private static void answerHealth(Context context, List<String> stalled) {
    context
        .status(stalled.isEmpty() ? 200 : 503)
        .result(
            stalled.isEmpty() ? "ok" : "stalled trying to " + String.join(", and to ", stalled));
  }
}
