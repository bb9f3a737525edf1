package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Pull requests with a detected install and the real npm, on a runner with default settings. */
@Tag("second-lane")
class PullRequestCacheTest {
  /** It shows its dependency's text, a file that an install may write, and npm's variables. */
  private static final String SERVER =
      """
      const fs = require('fs');
      const made = fs.existsSync('made') ? 'made' : 'nothing';
      const page = `<h1>${require('dependency')}, ${made}, ${process.env.npm_package_version}</h1>`;
      require('http').createServer((_, out) => out.writeHead(200, {'Content-Type': 'text/html'}).end(page)).listen(process.env.PORT);
      """;

  @TempDir Path directory;
  private HttpServer tarballs;
  private Deployment deployment;
  private Repo app;
  private String stored = "env: {MODE: a}";

  @BeforeEach
  void start() throws Exception {
    tarballs = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    tarballs.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            Files.copy(
                directory.resolve("packages" + exchange.getRequestURI()),
                exchange.getResponseBody());
          }
        });
    tarballs.start();
    app = Repo.at(directory.resolve("app")).write("server.js", SERVER);
    dependOn("plain", "");
    deployment = new Deployment(directory.resolve("deployment"));
    deployment.configureRunnerWithDefaults(
        "policy = open\nprofiles.shop { repositories = [\"file:///*\"], allow { variables = true, commands = true } }");
    deployment.startRunner(deployment.token("enrol"));
  }

  @AfterEach
  void stop() throws IOException {
    deployment.close();
    tarballs.stop(0);
  }

  /** Commits a dependency on a new package, which exports its name and has this postinstall. */
  private void dependOn(String name, String script) throws Exception {
    Path packages = directory.resolve("packages");
    Map<String, String> scripts = script.isEmpty() ? Map.of() : Map.of("postinstall", script);
    new Repo(packages.resolve("package"))
        .write("index.js", "module.exports = '" + name + "'")
        .write(
            "package.json",
            Shell.JSON.writeValueAsString(
                Map.of("name", "dependency", "version", "1.0.0", "scripts", scripts)));
    Shell.run(packages, "tar", "czf", name + ".tgz", "package");
    app.write(
            "package.json",
            """
            {"version": "4.2.0", "scripts": {"start": "node server.js"},
             "dependencies": {"dependency": "http://127.0.0.1:%d/%s.tgz"}}
            """
                .formatted(tarballs.getAddress().getPort(), name))
        .commit();
  }

  /** Pushes to a pull request, and returns what its review says of the cache. */
  @CanIgnoreReturnValue
  private String push(int pull, String shows) throws Exception {
    app.write("pushed", "" + System.nanoTime()).commit();
    app.git("update-ref", "refs/pull/" + pull + "/head", "HEAD");
    Path settings =
        Files.writeString(
            directory.resolve("settings.yaml"),
            "%s\nrequirements: [steps: [expect: { text: \"%s, 4.2.0\" }]]"
                .formatted(stored, shows));
    Shell.Result review =
        deployment.call(
            "review",
            app.url(),
            "--ref=refs/pull/" + pull + "/head",
            "--base=main",
            "--config=" + settings,
            "--out=out",
            "--json");
    assertThat(review.exitCode()).as(review.toString()).isZero();
    JsonNode cache = review.json().get("cache");
    return (cache.get("result").asString() + " " + cache.path("reason").asString("")).strip();
  }

  private String setupLog() throws IOException {
    return Files.readString(directory.resolve("deployment/out/artifacts/setup.log"));
  }

  private void awaitLog(String pattern) {
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(deployment.runner().err()).containsPattern("(?s)" + pattern));
  }

  private void awaitSaves(int count) {
    awaitLog("(Saved the dependency cache.*?){" + count + "}");
  }

  @Test
  void theRunnerBuildsTheBasesCacheAndEachPullRequestKeepsWhatItChanges() throws Exception {
    app.git("switch", "--create", "first");
    // As it starts, it spoils what was installed.
    app.write(
        "server.js",
        SERVER + "fs.writeFileSync('node_modules/dependency/index.js', 'module.exports = 666');");
    assertThat(push(1, "plain, nothing")).isEqualTo("miss none-saved");
    awaitLog("Saved the dependency cache of postern-cache-.*warm and primed");

    app.git("switch", "--create", "second", "main");
    assertThat(push(2, "plain, nothing")).isEqualTo("hit");
    assertThat(setupLog())
        .contains("exact dependency cache (branch main)", "The install is skipped")
        .doesNotContain("$ npm");
    String sandbox =
        deployment
            .runner()
            .err()
            .replaceFirst("(?s).*?(postern-warm-\\w+) is warm and primed.*", "$1");
    Shell.eventually()
        .until(() -> !Files.exists(deployment.runnerData().resolve("sandboxes/" + sandbox)));

    dependOn("newer", "");
    assertThat(push(2, "newer, nothing")).isEqualTo("partial changed");
    awaitSaves(3);
    assertThat(push(2, "newer, nothing")).isEqualTo("hit");
    assertThat(setupLog()).contains("exact dependency cache (refs/pull/2)");
  }

  /** A program in a virtual environment names its Python by a full path. */
  @Test
  void aVirtualEnvironmentWorksInTheNextSandbox() throws Exception {
    Path packages = directory.resolve("packages");
    new Repo(packages.resolve("wheel"))
        .write("page.py", "def main(): print('<h1>from a wheel, 4.2.0</h1>')")
        .write("page-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: page\nVersion: 1\n")
        .write("page-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        .write("page-1.dist-info/entry_points.txt", "[console_scripts]\npage = page:main\n")
        .write("page-1.dist-info/RECORD", "");
    Shell.run(packages, "jar", "cMf", "page-1-py3-none-any.whl", "-C", "wheel", ".");
    app.git("rm", "package.json", "server.js");
    app.write(
            "requirements.txt",
            "page @ http://127.0.0.1:%d/page-1-py3-none-any.whl"
                .formatted(tarballs.getAddress().getPort()))
        .commit();
    stored = "start: page >index.html && python -m http.server $PORT";
    app.git("switch", "--create", "work");
    push(1, "from a wheel");
    awaitSaves(1);

    assertThat(push(1, "from a wheel")).isEqualTo("hit");
  }

  @Test
  void anInstallThatWritesIntoTheCheckoutIsNeverSkipped() throws Exception {
    app.git("switch", "--create", "work");
    dependOn("scripted", "touch \"$INIT_CWD/made\"");
    push(1, "scripted, made");
    awaitSaves(1);

    assertThat(push(1, "scripted, made")).isEqualTo("hit other-files");
  }
}
