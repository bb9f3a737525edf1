package dev.postern.support.tracing;

import dev.postern.support.Version;
import dev.postern.support.storage.Digests;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Sends spans as OTLP over HTTP. OpenTelemetry's own variables say where and how. */
record OtlpTracing(OpenTelemetrySdk sdk) implements Tracing {
  private static final ScopedValue<Ended> STARTING = ScopedValue.newInstance();

  static Tracing start(String service) {
    try {
      return new OtlpTracing(
          AutoConfiguredOpenTelemetrySdk.builder()
              .disableShutdownHook()
              .addPropertiesSupplier(() ->
                  Map.of(
                      "otel.service.name", service, "otel.exporter.otlp.protocol", "http/protobuf"))
              .addPropertiesCustomizer(
                  _ -> Map.of("otel.metrics.exporter", "none", "otel.logs.exporter", "none"))
              .addTracerProviderCustomizer((provider, _) -> provider.setIdGenerator(new IdsOfJob()))
              .build()
              .getOpenTelemetrySdk());
    } catch (ConfigurationException | IllegalStateException e) {
      LoggerFactory.getLogger(OtlpTracing.class)
          .warn(
              "No traces are sent, since an OTEL_ variable is not valid. Postern sends only http/protobuf ({})",
              e.getClass().getSimpleName());
      return OFF;
    }
  }

  @Override
  public void record(Ended ended) {
    SpanBuilder builder =
        sdk.getTracer("dev.postern", Version.RELEASE)
            .spanBuilder(ended.name())
            .setStartTimestamp(ended.start())
            .setNoParent()
            .setAttribute("postern.job", ended.job());
    ended.attributes().forEach((name, value) -> builder.setAttribute("postern." + name, value));
    if (!ended.path().isEmpty()) {
      String parent = spanId(ended.job(), ended.path().subList(0, ended.path().size() - 1));
      builder.setParent(
          Context.root()
              .with(
                  Span.wrap(
                      SpanContext.createFromRemoteParent(
                          traceId(ended.job()),
                          parent,
                          TraceFlags.getSampled(),
                          TraceState.getDefault()))));
    }
    ScopedValue.where(STARTING, ended)
        .run(() ->
            builder
                .startSpan()
                .setStatus(ended.failed() ? StatusCode.ERROR : StatusCode.UNSET)
                .end(ended.end()));
  }

  private static String traceId(String job) {
    return Digests.of(job).substring(0, 32);
  }

  private static String spanId(String job, List<String> path) {
    return Digests.of(job + "/" + String.join("/", path)).substring(0, 16);
  }

  private static final class IdsOfJob implements IdGenerator {
    @Override
    public String generateSpanId() {
      return spanId(STARTING.get().job(), STARTING.get().path());
    }

    @Override
    public String generateTraceId() {
      return traceId(STARTING.get().job());
    }
  }

  @Override
  public void close() {
    sdk.shutdown().join(2, TimeUnit.SECONDS);
  }
}
