package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Servers;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Dependency caches and warm sandboxes, through a real gateway and runner, on disk and in a real S3
 * server.
 */
class CacheTest {
  /**
   * Stands for a package manager. The application shows which branch installed it, and dies if that
   * is not there.
   */
  private static final String SETTINGS =
      """
      setup: mkdir -p node_modules ~/.npm/_cacache; echo "had [$(cat ~/.npm/_cacache/* 2>/dev/null)]"; cp by node_modules/by; cp by ~/.npm/_cacache; %s
      start: cp node_modules/by index.html; node server.js
      cache: { skipSetup: true }
      requirements: [steps: [request: { path: /, contains: "%s" }]]
      """;

  @TempDir Path directory;
  private Deployment deployment;
  private Repo app;

  private void start(String settings, String profile) throws Exception {
    app =
        Repo.app(directory.resolve("app"), SETTINGS.formatted("", "main"))
            .write("by", "main")
            .commit();
    deployment =
        new Deployment(
            directory.resolve("deployment"),
            Map.of("KEY", "key-5d41402abc4b", "S3_KEY", "postern", "S3_SECRET", "s3-secret"));
    deployment.configureRunner(
        "policy = open\n%s\nprofiles.shop { repositories = [\"file:///*\"], cache.buildBase = false, secrets.variables.KEY.env = KEY\n%s }"
            .formatted(settings, profile.replace("APP", app.url())));
    deployment.startRunner(deployment.token("enrol"));
  }

  @AfterEach
  void stop() throws IOException {
    deployment.close();
    assertThat(Shell.processesWith(deployment.runnerData().resolve("sandboxes").toString()))
        .isEmpty();
  }

  /** Returns the logs of a review that passed, once its sandbox has gone. */
  private String review(String ref) throws Exception {
    Shell.Result result =
        deployment.call("review", app.url(), "--ref", ref, "--out", "out", "--json");
    Path artifacts = directory.resolve("deployment/out/artifacts");
    String logs =
        Files.readString(artifacts.resolve("setup.log"))
            + Files.readString(artifacts.resolve("start.log"));
    assertThat(result.exitCode()).as(result + logs).isZero();
    Shell.eventually()
        .until(() ->
            Stream.of(deployment.runnerData().resolve("sandboxes").toFile().list())
                .allMatch(name -> name.startsWith("postern-warm-")));
    return logs;
  }

  private void branch(String name, String settings, String manifest) throws Exception {
    app.git("switch", "--create", name, "main");
    app.write("postern.yaml", settings)
        .write("by", name)
        .write("package.json", manifest)
        .commit()
        .git("switch", "main");
  }

  private List<Path> stored(String ending) throws IOException {
    try (Stream<Path> files = Files.walk(deployment.runnerData().resolve("cache"))) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  @Test
  void aBranchReadsTheDefaultBranchsCacheAndWritesOnlyItsOwn() throws Exception {
    start("", "");
    assertThat(review("main")).contains("no dependency cache", "had []");
    branch("same", SETTINGS.formatted("", "main"), "{}");
    assertThat(review("same")).contains("exact dependency cache (default)", "Setup is skipped");

    branch("poison", SETTINGS.formatted("", "poison"), "{\"private\": true}");
    assertThat(review("poison")).contains("nearest dependency cache (default)", "had [main]");
    assertThat(review("poison")).contains("exact dependency cache (branch poison)");
    app.write("package.json", "{\"private\": true}").commit();
    assertThat(review("main")).contains("nearest dependency cache (default)", "had [main]");

    int trees = stored("installed.tar.zst").size();
    branch("leaks", SETTINGS.formatted("echo $KEY >node_modules/baked", "leaks"), "{}");
    assertThat(review("leaks")).contains("nearest");
    assertThat(deployment.runner().err()).contains("holds one of the job's secrets");
    assertThat(stored("installed.tar.zst")).hasSize(trees);
  }

  @Test
  @Tag("long")
  void whatAServerWritesAsItStopsIsSaved() throws Exception {
    start("", "");
    app.write(
            "postern.yaml",
            SETTINGS
                .formatted("", "main")
                .replace(
                    "node server.js",
                    "cat node_modules/late || true; trap 'sleep 2; echo at-the-stop >node_modules/late' TERM; node server.js & wait"))
        .commit();
    assertThat(review("main")).doesNotContain("\nat-the-stop");
    assertThat(review("main")).contains("Setup is skipped", "\nat-the-stop");
  }

  @Test
  @Tag("long")
  void aCacheThatIsDamagedOrDoesNotWorkCostsOnlyACleanInstall() throws Exception {
    start("", "");
    assertThat(review("main")).contains("had []");
    Files.writeString(stored("installed.tar.zst").getFirst(), "not an archive");
    assertThat(review("main")).contains("had []");
    assertThat(deployment.runner().err()).contains("cache is damaged or missing, and is deleted");

    branch(
        "spoils",
        SETTINGS.formatted("", "spoils").replace("start: cp", "start: mv"),
        "{\"private\": true}");
    assertThat(review("spoils")).contains("had [main]");
    assertThat(review("spoils"))
        .contains("Setup is skipped", "tried again with a clean install", "had []");
  }

  @Test
  @Tag("long")
  void aWarmSandboxIsPrimedFromABucketUsedOnceAndReplaced() throws Exception {
    int port = Shell.freePort();
    try (Shell.Running _ = Servers.s3(directory.resolve("s3"), "127.0.0.1", port)) {
      start(
          "cache.s3 { bucket = caches, endpoint = \"http://127.0.0.1:%d\", accessKey.env = S3_KEY, secretKey.env = S3_SECRET }"
              .formatted(port),
          "warm.prime = \"APP\"");
      assertThat(review("main")).contains("had []");
      Shell.eventually()
          .untilAsserted(
              () -> assertThat(deployment.runner().err()).contains("is warm and primed"));
      assertThat(stored(".tar.zst")).isEmpty();
      String object =
          stored(".entry")
              .getFirst()
              .toString()
              .replaceFirst(".*/cache/(.*)\\.entry", "$1-installed.tar.zst");
      Servers.curlS3(directory, "-o", "object", "http://127.0.0.1:" + port + "/caches/" + object);
      assertThat(HexFormat.of().formatHex(Files.readAllBytes(directory.resolve("object"))))
          .as("zstd's magic number")
          .isNotEmpty()
          .doesNotStartWith("28b52ffd");
      String primed =
          deployment
              .runner()
              .err()
              .replaceFirst("(?s).*(postern-warm-\\w+) is warm and primed.*", "$1");
      Path sandbox = deployment.runnerData().resolve("sandboxes/" + primed);
      assertThat(sandbox.resolve("workspace/staged/0/source/node_modules/by")).hasContent("main");

      assertThat(review("main")).contains("Setup is skipped");
      Shell.eventually().until(() -> !Files.exists(sandbox));
      Shell.eventually()
          .untilAsserted(() ->
              assertThat(deployment.runner().err())
                  .containsPattern("(?s)warm and primed.*warm and primed"));
      deployment.runner().stop();
      assertThat(deployment.runnerData().resolve("sandboxes")).isEmptyDirectory();
    }
  }
}
