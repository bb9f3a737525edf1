package dev.postern.support.http;

import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The port for probes and Prometheus. It takes no token, so it shows only counts. */
public final class Monitor implements Closeable {
  private final Optional<HttpListener> listener;

  private Monitor(Optional<HttpListener> listener) {
    this.listener = listener;
  }

  public static PrometheusMeterRegistry newRegistry() {
    return new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  }

  /** Listens nowhere when there is no address. */
  public static Monitor start(
      Optional<HostAndPort> address, PrometheusMeterRegistry meters, BooleanSupplier ready)
      throws IOException {
    if (address.isEmpty()) {
      return new Monitor(Optional.empty());
    }
    new JvmMemoryMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    return new Monitor(
        Optional.of(
            HttpListener.start(
                address.get(),
                Optional.empty(),
                routes -> {
                  routes.get("/healthz", context -> context.result("ok"));
                  routes.get(
                      "/readyz", context -> context.status(ready.getAsBoolean() ? 200 : 503));
                  routes.get(
                      "/metrics",
                      context ->
                          context
                              .contentType("text/plain; version=0.0.4; charset=utf-8")
                              .result(meters.scrape()));
                })));
  }

  @Override
  public void close() {
    listener.ifPresent(HttpListener::close);
  }
}
