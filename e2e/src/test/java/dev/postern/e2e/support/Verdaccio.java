package dev.postern.e2e.support;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A private npm registry that serves nothing without a token, and mirrors the machine's registry.
 */
public final class Verdaccio implements AutoCloseable {
  private final Path directory;
  private final String url;
  private final Shell.Running process;
  private final String token;

  public Verdaccio(String address, Path directory) throws Exception {
    this.directory = Files.createDirectories(directory);
    url = "http://" + address + ":" + Shell.freePort();
    Shell.run(
        directory,
        "npm",
        "install",
        "--prefix",
        ".",
        "--no-audit",
        "--no-fund",
        "--ignore-scripts",
        "verdaccio@6.1.6");
    Files.writeString(
        directory.resolve("config.yaml"),
        """
        storage: ./storage
        auth: { htpasswd: { file: ./htpasswd } }
        uplinks: { mirror: { url: "%s", timeout: 120s, max_fails: 100 } }
        packages:
          "@shop/*": { access: $authenticated, publish: $authenticated }
          "**": { access: $authenticated, proxy: mirror }
        web: { enable: false }
        # With its default kind of token, every request costs a bcrypt of the password.
        security: { api: { jwt: { sign: { expiresIn: 1d } } } }
        log: { type: stdout, format: json, level: http }
        """
            .formatted(GeneratedApps.npmRegistry()));
    process =
        Shell.start(
            directory,
            Map.of(),
            "node",
            "node_modules/verdaccio/bin/verdaccio",
            "--config",
            "config.yaml",
            "--listen",
            url);
    var signUp =
        HttpRequest.newBuilder(URI.create(url + "/-/user/org.couchdb.user:runner"))
            .header("Content-Type", "application/json")
            .PUT(
                HttpRequest.BodyPublishers.ofString(
                    "{\"name\": \"runner\", \"password\": \"" + UUID.randomUUID() + "\"}"))
            .build();
    try (HttpClient client = HttpClient.newHttpClient()) {
      String answer =
          Shell.eventually()
              .ignoreExceptions()
              .until(
                  () -> client.send(signUp, HttpResponse.BodyHandlers.ofString()).body(),
                  body -> body.contains("token"));
      token = Shell.JSON.readTree(answer).get("token").asString();
    }
  }

  public String url() {
    return url;
  }

  public String token() {
    return token;
  }

  /** Publishes a package of the scope "@shop", whose module is a text. */
  public void publish(String name, String version, String text) throws Exception {
    Path source = Files.createTempDirectory(directory, "package");
    Files.writeString(
        source.resolve("package.json"),
        Shell.JSON.writeValueAsString(Map.of("name", "@shop/" + name, "version", version)));
    Files.writeString(source.resolve("index.js"), "module.exports = '" + text + "'");
    Shell.run(
        source,
        "npm",
        "publish",
        "--registry=" + url,
        "--" + url.replace("http:", "") + "/:_authToken=" + token);
  }

  /** The paths that it has served to the holder of the token. */
  public List<String> served() throws IOException {
    return Files.readAllLines(process.outFile()).stream()
        .filter(line -> line.contains("\"user\":\"runner\"") && line.contains("\"status\":200"))
        .map(line -> Shell.JSON.readTree(line).at("/request/url").asString(""))
        .toList();
  }

  public void stop() throws IOException {
    process.close();
  }

  @Override
  public void close() throws IOException {
    stop();
  }
}
