package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.Daemon;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The installed gateway, with helpers from the controller's tests around it, and an API token. */
final class BenchServers implements AutoCloseable {
  private static final Path INSTALLED = Shell.CHECKOUT.resolve("target/postern");
  private static final String CLASSES =
      INSTALLED.resolve("lib/postern-cli.jar")
          + ":"
          + Shell.CHECKOUT.resolve("runner/controller/target/test-classes");

  final Daemon gateway;
  final String tunnel = "127.0.0.1:" + Shell.freePort();
  private final String rest = "127.0.0.1:" + Shell.freePort();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<Daemon> daemons = new ArrayList<>();
  private final Path directory;
  private final String options;
  private final String token;

  /** {@code options} are for each server's JVM. */
  BenchServers(Path directory, String options) throws Exception {
    this.directory = directory;
    this.options = options;
    token = token("api");
    gateway =
        start(
            "gateway",
            Map.of("POSTERN_JAVA_OPTIONS", options),
            Postern.BUILT,
            "gateway",
            "serve",
            "--data",
            "gateway",
            "--listen",
            rest,
            "--tunnel-listen",
            tunnel);
    Shell.eventually().until(() -> gateway.log().contains("serves REST"));
  }

  String token(Object... kind) throws Exception {
    return Shell.run(
        directory,
        Postern.BUILT,
        "gateway",
        "token",
        "create",
        "--data",
        "gateway",
        "--tenant",
        "acme",
        "--kind",
        kind);
  }

  Daemon start(String name, Map<String, String> variables, Object... command) throws IOException {
    daemons.add(new Daemon(directory.resolve(name + ".log"), variables, command));
    return daemons.getLast();
  }

  /** The command for a main class of the controller's tests. */
  static List<Object> helper(String name, Object... options) {
    return List.of(
        INSTALLED.resolve("runtime/bin/java"),
        options,
        "-XX:+UseSerialGC",
        "--enable-native-access=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-cp",
        CLASSES,
        "dev.postern.controller." + name);
  }

  /**
   * A real controller, started by the installed command. If it is {@code scripted}, its sandboxes
   * are fakes inside it.
   */
  Daemon runner(String policy, boolean scripted) throws Exception {
    String name = "runner" + daemons.size();
    Files.writeString(
        directory.resolve(name + ".conf"),
        "gateway = \"%s\", tunnel.transport = grpc, driver = local, capacity = 100, policy = %s, profiles.all.repositories = [\"*\"]"
            .formatted(tunnel, policy));
    Daemon runner =
        start(
            name,
            Map.of(
                "POSTERN_ENROL_TOKEN",
                token("enrol"),
                "POSTERN_JAVA_OPTIONS",
                options
                    + (scripted
                        ? " -cp " + CLASSES + " dev.postern.controller.scripted.ScriptedRunner"
                        : "")),
            Postern.BUILT,
            "runner",
            "serve",
            scripted
                ? List.of(name + ".conf", name)
                : List.of("--config", name + ".conf", "--data", name));
    Shell.eventually()
        .untilAsserted(() -> assertThat(runner.log()).contains("Connected to the gateway"));
    return runner;
  }

  /** The installed command, as a caller of this gateway. */
  List<Object> command(Object... words) {
    return List.of(
        "env", "POSTERN_TOKEN=" + token, Postern.BUILT, words, "--gateway", "http://" + rest);
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + rest + path))
        .header("Authorization", "Bearer " + token);
  }

  /** The ref is a fake agent's script. */
  String submit(String ref) throws Exception {
    String answer =
        client
            .send(
                request("/v1/jobs")
                    .POST(
                        HttpRequest.BodyPublishers.ofString(
                            Shell.JSON.writeValueAsString(
                                Map.of(
                                    "source",
                                    Map.of(
                                        "git",
                                        Map.of("url", "https://git.example/shop", "ref", ref))))))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .body();
    assertThat(answer).contains("\"id\"");
    return Shell.JSON.readTree(answer).get("id").asString();
  }

  /** Waits for a job to pass. */
  @CanIgnoreReturnValue
  JsonNode passed(String id) throws Exception {
    JsonNode job =
        Shell.JSON.readTree(
            client
                .send(
                    request("/v1/jobs/" + id + "/watch").build(),
                    HttpResponse.BodyHandlers.ofString())
                .body()
                .strip()
                .lines()
                .toList()
                .getLast()
                .substring("data: ".length()));
    assertThat(job.get("outcome").asString()).as(job.toString()).isEqualTo("passed");
    return job;
  }

  @Override
  public void close() {
    daemons.forEach(Daemon::close);
    client.shutdownNow();
  }
}
