package dev.postern.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * A gateway and a local runner as separate processes, started as their operators would start them.
 */
public final class Deployment implements AutoCloseable {
  private final Path directory;
  private final int restPort;
  private final int tunnelPort = Shell.freePort();
  private final Postern postern;
  private final Postern caller;
  private Shell.Running gateway;
  private Shell.Running runner;
  private String manager;

  public Deployment(Path directory) throws Exception {
    this(directory, Map.of());
  }

  public Deployment(Path directory, Map<String, String> variables) throws Exception {
    this(directory, variables, "");
  }

  /** {@code settings} is the rest of gateway.conf. */
  public Deployment(Path directory, Map<String, String> variables, String settings)
      throws Exception {
    this(directory, variables, settings, Shell.freePort());
  }

  /** For settings that name the gateway's own address. */
  public Deployment(Path directory, Map<String, String> variables, String settings, int restPort)
      throws Exception {
    this.restPort = restPort;
    this.directory = Files.createDirectories(directory);
    postern = new Postern(Postern.BUILT, directory, variables);
    Files.writeString(
        directory.resolve("gateway.conf"), "heartbeat = 2s\nlease = 60s\n" + settings);
    startGateway();
    caller = postern.with("POSTERN_TOKEN", token("api"));
  }

  public String token(String kind) throws Exception {
    return administer("token", "create", "--kind", kind).out().strip();
  }

  /** Runs "postern gateway" on its data, for the tenant. */
  public Shell.Result administer(Object... arguments) throws Exception {
    return postern.run("gateway", arguments, "--data", gatewayData(), "--tenant", "acme");
  }

  /** A token with the scope manage. */
  public String manager() throws Exception {
    if (manager == null) {
      manager = administer("token", "create", "--kind", "api", "--scopes", "manage").out().strip();
    }
    return manager;
  }

  public Shell.Result manage(Object... arguments) throws Exception {
    return postern.with("POSTERN_TOKEN", manager()).run(arguments, "--gateway", url());
  }

  public String url() {
    return "http://127.0.0.1:" + restPort;
  }

  public int restPort() {
    return restPort;
  }

  public int tunnelPort() {
    return tunnelPort;
  }

  public Path gatewayData() {
    return directory.resolve("gateway-data");
  }

  public Path runnerData() {
    return directory.resolve("runner-data");
  }

  public Path runnerConfig() {
    return directory.resolve("runner.conf");
  }

  public void startGateway() throws Exception {
    gateway =
        postern.start(
            "gateway",
            "serve",
            "--config",
            "gateway.conf",
            "--data",
            gatewayData(),
            "--listen",
            "127.0.0.1:" + restPort,
            "--tunnel-listen",
            "127.0.0.1:" + tunnelPort);
    Shell.eventually().until(() -> gateway.err().contains("serves REST"));
  }

  /** {@code settings} is the rest of runner.conf. No sandbox is kept warm, which saves a core. */
  public void configureRunner(String settings) throws IOException {
    configureRunnerWithDefaults("warm.size = 0\n" + settings);
  }

  public void configureRunnerWithDefaults(String settings) throws IOException {
    // With "auto", a runner that misses the tunnel would also try port 443, which is not ours.
    String own = "gateway = \"127.0.0.1:" + tunnelPort + "\", tunnel.transport = grpc";
    Files.writeString(runnerConfig(), own + "\ndriver = local\n" + settings);
  }

  /** The token is empty for a runner that has enrolled. */
  public Shell.Running launchRunner(String enrolmentToken) throws IOException {
    return launchRunner(enrolmentToken, postern.variables());
  }

  public Shell.Running launchRunner(String enrolmentToken, Map<String, String> variables)
      throws IOException {
    runner =
        new Postern(Postern.BUILT, directory, variables)
            .with("POSTERN_ENROL_TOKEN", enrolmentToken)
            .start("runner", "serve", "--config", runnerConfig(), "--data", runnerData());
    return runner;
  }

  public void startRunner(String enrolmentToken) throws Exception {
    runner = launchRunner(enrolmentToken);
    Shell.eventually()
        .untilAsserted(() -> assertThat(runner.err()).contains("Connected to the gateway"));
  }

  public Shell.Running gateway() {
    return gateway;
  }

  public Shell.Running runner() {
    return runner;
  }

  /** Starts the postern command as a caller of this gateway. */
  public Shell.Running begin(Object... arguments) throws IOException {
    return caller.start(arguments, "--gateway", url());
  }

  @CanIgnoreReturnValue
  public Shell.Result call(Object... arguments) throws Exception {
    return begin(arguments).await();
  }

  public JsonNode get(String path) throws Exception {
    return send("GET", path, "");
  }

  @CanIgnoreReturnValue
  public JsonNode post(String path, String body) throws Exception {
    return send("POST", path, body);
  }

  private JsonNode send(String method, String path, String body) throws Exception {
    try (HttpClient client = HttpClient.newHttpClient()) {
      return Shell.JSON.readTree(
          client
              .send(
                  HttpRequest.newBuilder(URI.create(url() + path))
                      .version(HttpClient.Version.HTTP_1_1)
                      .header("Authorization", "Bearer " + caller.variables().get("POSTERN_TOKEN"))
                      .method(method, HttpRequest.BodyPublishers.ofString(body))
                      .build(),
                  HttpResponse.BodyHandlers.ofString())
              .body());
    }
  }

  /** Waits until a review that was begun shows this phase, and returns its job's id. */
  @CanIgnoreReturnValue
  public static String awaitPhase(Shell.Running review, String phase) throws IOException {
    Shell.eventually()
        .until(() -> review.err().contains("  " + phase) || !review.process().isAlive());
    assertThat(review.err()).as(Files.readString(review.outFile())).contains("  " + phase);
    return review.err().replaceFirst("(?s).*? as job (\\w+).*", "$1");
  }

  @Override
  public void close() throws IOException {
    if (runner != null) {
      runner.close();
    }
    gateway.close();
  }
}
