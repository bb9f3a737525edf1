package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a review costs with no Postern, in seconds, on the cluster's own machine and with the
 * runtime image's Node.js.
 */
final class Baselines {
  private final Repo repository;
  private final String start;
  private final Path directory;
  private final Map<String, String> variables;

  Baselines(Repo repository, String start, Path directory) throws Exception {
    this.repository = repository;
    this.start = start;
    this.directory = Files.createDirectories(directory);
    String programs =
        Shell.run(
            Shell.CHECKOUT,
            "bash",
            "-c",
            "source scripts/common.sh; echo \"$cache/runtimes/node-22/bin\"");
    variables =
        Map.of(
            "PATH",
            programs + ":" + System.getenv("PATH"),
            "CI",
            "true",
            "NEXT_TELEMETRY_DISABLED",
            "1",
            "npm_config_registry",
            GeneratedApps.npmRegistry(),
            "npm_config_cache",
            directory.resolve("npm").toString(),
            "npm_config_update_notifier",
            "false");
    // Warms npm's cache and the dev server's.
    var _ = run("floor", repository.url());
  }

  double floor() throws Exception {
    return run("floor");
  }

  double plainScript() throws Exception {
    double seconds = run("clone", repository.url());
    Shell.run(directory, "rm", "-rf", "clone");
    return seconds;
  }

  /** The median milliseconds of the last hundred of 400, on one page. */
  double screenshot() throws Exception {
    return run("floor", "", "400") * 1000;
  }

  private double run(String where, String... source) throws Exception {
    return Double.parseDouble(
            Shell.run(
                directory,
                variables,
                "sh",
                "-c",
                "exec node \"$@\"",
                "sh",
                Shell.CHECKOUT.resolve("e2e/src/test/resources/speed/baseline.cjs"),
                Shell.CHECKOUT.resolve("target/postern/libexec/playwright/package"),
                directory.resolve(where),
                start,
                source))
        / 1000;
  }

  /**
   * From the API server's call until the last of three containers runs, by the clock that they
   * share with this process.
   */
  static double barePod(Installation installation, String image) throws Exception {
    int port = Shell.freePort();
    Map<String, Object> security =
        Map.of(
            "runAsNonRoot",
            true,
            "runAsUser",
            10001,
            "allowPrivilegeEscalation",
            false,
            "capabilities",
            Map.of("drop", List.of("ALL")),
            "seccompProfile",
            Map.of("type", "RuntimeDefault"));
    String pod =
        Shell.JSON.writeValueAsString(
            Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Pod",
                "metadata",
                Map.of("name", "bare"),
                "spec",
                Map.of(
                    "terminationGracePeriodSeconds",
                    0,
                    "containers",
                    Stream.of("a", "b", "c")
                        .map(name ->
                            Map.of(
                                "name",
                                name,
                                "image",
                                image,
                                "securityContext",
                                security,
                                "command",
                                List.of("sh", "-c", "date +%s%3N; exec sleep 60")))
                        .toList())));
    try (Shell.Running proxy = installation.start("kubectl", "proxy", "--port=" + port);
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      Shell.eventually().until(() -> Files.readString(proxy.outFile()).contains("serve"));
      var pods =
          HttpRequest.newBuilder(
                  URI.create(
                      "http://127.0.0.1:"
                          + port
                          + "/api/v1/namespaces/"
                          + installation.sandboxNamespace
                          + "/pods"))
              .header("Content-Type", "application/json");
      client.send(pods.build(), HttpResponse.BodyHandlers.discarding());
      long began = System.currentTimeMillis();
      assertThat(
              client
                  .send(
                      pods.POST(HttpRequest.BodyPublishers.ofString(pod)).build(),
                      HttpResponse.BodyHandlers.discarding())
                  .statusCode())
          .isEqualTo(201);
      Thread.sleep(Duration.ofSeconds(3));
      installation.inSandboxes("wait", "pod/bare", "--for=condition=Ready");
      long running =
          installation
              .inSandboxes("logs", "bare", "--all-containers")
              .lines()
              .mapToLong(Long::parseLong)
              .max()
              .orElseThrow();
      installation.inSandboxes("delete", "pod", "bare");
      return (running - began) / 1000.0;
    }
  }
}
