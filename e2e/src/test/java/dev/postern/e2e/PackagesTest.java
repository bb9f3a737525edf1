package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import dev.postern.e2e.support.Verdaccio;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The package gateway of a local runner, between npm and a real private registry. */
class PackagesTest {
  /** The token is spelt in halves, or the search would find its own command. */
  private static final String SETTINGS =
      """
      env: { npm_config_fetch_retries: 0 }
      setup: |
        npm install
        node -p 'require("@shop/tea")' >index.html
        test -z "$(node -e 'process.emitWarning("A proxy is used")' 2>&1)"
        HALVES
        if grep -rlsF "$a$b" "$HOME/../.." /proc/[0-9]*/environ /proc/[0-9]*/cmdline; then exit 9; fi
      start: test -z "$HTTP_PROXY$npm_config_proxy" && node server.js
      requirements: [steps: [request: { path: /, contains: green tea }]]
      """;

  @TempDir Path directory;

  private Shell.Result review(Deployment deployment, Repo app, String... more) throws Exception {
    return deployment.call(
        Stream.concat(Stream.of("review", app.url(), "--json", "--out", "out"), Stream.of(more))
            .toArray());
  }

  private String setupLog() throws Exception {
    return Files.readString(directory.resolve("deployment/out/artifacts/setup.log"));
  }

  @Test
  void aPrivatePackageReachesOnlyTheRepositorysOwnCommitsAndOutlastsItsRegistry() throws Exception {
    try (Verdaccio registry = new Verdaccio("127.0.0.1", directory.resolve("verdaccio"));
        Deployment deployment =
            new Deployment(directory.resolve("deployment"), Map.of("NPM", registry.token()))) {
      registry.publish("tea", "1.0.0", "green tea");
      String token = registry.token();
      Repo app =
          Repo.app(
                  directory.resolve("app"),
                  SETTINGS.replace(
                      "HALVES", "a=" + token.substring(0, 60) + " b=" + token.substring(60)))
              .write("package.json", "{\"dependencies\": {\"@shop/tea\": \"^1.0.0\"}}")
              .commit();
      app.git("switch", "--create", "more");
      app.write("package.json", "{\"dependencies\": {\"@shop/coffee\": \"1\"}}").commit();
      app.git("switch", "--detach", "main");
      app.git(
          "update-ref",
          "refs/pull/1/head",
          app.write("by", "a fork").commit().git("rev-parse", "HEAD"));
      app.git("switch", "main");
      deployment.configureRunner(
          """
          policy = open, cache.size = 0
          profiles.shop { repositories = ["file:///*"], registries.npm { url = "%s", token.env = NPM } }
          """
              .formatted(registry.url()));
      deployment.startRunner(deployment.token("enrol"));

      Shell.Result own = review(deployment, app);
      assertThat(own.exitCode()).as("%s%n%s", own, setupLog()).isZero();

      assertThat(review(deployment, app, "--ref=refs/pull/1/head").out())
          .contains("it got no secrets");
      assertThat(setupLog()).contains("E401");

      int served = registry.served().size();
      assertThat(review(deployment, app, "--ref=more", "--offline").out())
          .contains("Not stored, and the job is offline: @shop/coffee");
      assertThat(review(deployment, app, "--offline").exitCode()).as(setupLog()).isZero();
      assertThat(registry.served()).hasSize(served);

      registry.stop();
      assertThat(review(deployment, app).exitCode()).as(setupLog()).isZero();
      assertThat(setupLog()).contains("so stored packages are used");
    }
  }
}
