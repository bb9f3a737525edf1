package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What someone on call relies on: alerts, the runbook, dashboards, logs by job and traces. */
class OnCallTest {
  @TempDir Path directory;

  private static Path chart(String name) {
    return Shell.CHECKOUT.resolve("helm/postern-" + name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gateway", "runner"})
  void eachAlertPassesItsTestAndLinksToItsEntryAndEachPanelsQueryIsValid(String name)
      throws Exception {
    String rendered =
        Shell.run(
            chart(name),
            "helm",
            "template",
            name,
            ".",
            "--namespace=postern",
            "--values=ci/values.yaml",
            "--set=metrics.alerts=true,metrics.dashboard=true");
    JsonNode rules =
        new YAMLMapper()
            .readTree(
                Stream.of(rendered.split("\n---"))
                    .filter(each -> each.contains("kind: PrometheusRule"))
                    .findFirst()
                    .orElseThrow())
            .get("spec");
    Files.writeString(directory.resolve("rules.yaml"), rules.toString());
    String tests =
        Files.readString(
            Files.copy(chart(name).resolve("ci/alerts-test.yaml"), directory.resolve("test.yaml")));
    List<Map<String, String>> queries =
        Shell.JSON
            .readTree(chart(name).resolve("files/dashboard.json"))
            .findValuesAsString("expr")
            .stream()
            .map(
                query -> Map.of("record", "panel", "expr", query.replace("$__rate_interval", "5m")))
            .toList();
    Shell.JSON.writeValue(
        directory.resolve("panels.yaml"),
        Map.of("groups", List.of(Map.of("name", "panels", "rules", queries))));

    assertThat(Shell.run(directory, "promtool", "test", "rules", "test.yaml")).contains("SUCCESS");
    assertThat(Shell.run(directory, "promtool", "check", "rules", "--lint=none", "panels.yaml"))
        .contains(queries.size() + " rules found");
    assertThat(rendered).contains("grafana_dashboard");
    assertThat(rules.at("/groups/0/rules"))
        .isNotEmpty()
        .allSatisfy(rule -> {
          String alert = rule.get("alert").asString();
          assertThat(tests).contains("alertname: " + alert + ",");
          assertThat(rule.at("/annotations/runbook_url").asString())
              .isEqualTo("docs/runbook.md#" + alert.toLowerCase(Locale.ROOT));
          assertThat(Shell.CHECKOUT.resolve("docs/runbook.md"))
              .content()
              .contains("\n### " + alert + "\n");
        });
  }

  @Test
  void aJobHasOneTraceAndItsOwnLogLinesAndEveryMetricThatIsQueriedExists() throws Exception {
    List<ExportTraceServiceRequest> exported = new CopyOnWriteArrayList<>();
    HttpServer fakeCollector =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    fakeCollector.createContext(
        "/v1/traces",
        exchange -> {
          exported.add(ExportTraceServiceRequest.parseFrom(exchange.getRequestBody()));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    fakeCollector.start();
    List<Integer> ports = Shell.freePorts(2);
    String settings = "metricsListen = \"127.0.0.1:%d\", backup.directory = backups\n";
    try (Deployment deployment =
        new Deployment(
            directory,
            Map.of(
                "POSTERN_LOG_FORMAT",
                "json",
                "POSTERN_BACKUP_KEY",
                "b".repeat(32),
                "OTEL_EXPORTER_OTLP_ENDPOINT",
                "http://127.0.0.1:" + fakeCollector.getAddress().getPort()),
            settings.formatted(ports.get(0)))) {
      deployment.configureRunner(
          settings.formatted(ports.get(1)) + "policy = open, profiles.all.repositories = [\"*\"]");
      deployment.startRunner(deployment.token("enrol"));
      Repo app =
          Repo.app(directory.resolve("canary-repository"), "setup: echo canary-output; exit 1");
      String job = deployment.call("review", app.url(), "--json").json().get("id").asString();

      StringBuilder metrics = new StringBuilder();
      for (int port : ports) {
        metrics.append(
            Shell.run(
                directory,
                "curl",
                "-fsS",
                "--noproxy",
                "*",
                "http://127.0.0.1:" + port + "/metrics"));
      }
      for (String file :
          List.of(
              "gateway/files/alerts.yaml",
              "gateway/files/dashboard.json",
              "runner/files/alerts.yaml",
              "runner/files/dashboard.json")) {
        // The egress proxy is a server of its own, and this job uses no cache.
        assertThat(
                Pattern.compile("(?:postern|jvm)_(?!proxy|cache)\\w+")
                    .matcher(Files.readString(chart(file)))
                    .results()
                    .map(MatchResult::group))
            .isNotEmpty()
            .allSatisfy(metric -> assertThat(metrics).containsPattern("\n" + metric + "[{ ]"));
      }
      Shell.eventually()
          .untilAsserted(() ->
              assertThat(
                      directory
                          .resolve("backups")
                          .toFile()
                          .list((_, file) -> file.endsWith(".backup")))
                  .hasSize(2));
      Function<String, List<JsonNode>> ofJob =
          log ->
              log.lines()
                  .map(Shell.JSON::readTree)
                  .filter(line -> line.path("job").asString("").equals(job))
                  .toList();
      assertThat(ofJob.apply(deployment.runner().stop().err()))
          .extracting(line -> line.get("message").asString())
          .anyMatch(text -> text.contains("is admitted"))
          .anyMatch(text -> text.contains("ended: setup-failed"));
      assertThat(ofJob.apply(deployment.gateway().stop().err()))
          .extracting(line -> line.get("state").asString())
          .containsExactlyInAnyOrder("queued", "running", "finished");
    } finally {
      fakeCollector.stop(0);
    }

    List<Span> spans =
        exported.stream()
            .flatMap(each -> each.getResourceSpansList().stream())
            .flatMap(each -> each.getScopeSpansList().stream())
            .flatMap(each -> each.getSpansList().stream())
            .toList();
    Map<Object, String> names =
        spans.stream().collect(Collectors.toMap(Span::getSpanId, Span::getName));
    assertThat(spans)
        .extracting(span -> names.getOrDefault(span.getParentSpanId(), "") + " > " + span.getName())
        .contains(
            " > job", "job > queued", "job > attempt", "attempt > checkout", "attempt > setup");
    assertThat(spans.stream().map(Span::getTraceId).distinct()).hasSize(1);
    assertThat(exported.toString())
        .contains("postern-gateway", "postern-runner", "setup-failed")
        .doesNotContain("canary");
  }
}
