package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Shell;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The baseline for the time to start. */
final class BarePod {
  private BarePod() {}

  /**
   * From the API server's call until the last of three containers runs, by the clock that they
   * share with this process.
   */
  static double seconds(Installation installation, String image) throws Exception {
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
