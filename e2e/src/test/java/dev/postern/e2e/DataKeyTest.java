package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A runner whose keys lay beside its data is given a data key, as the chart gives it one. */
class DataKeyTest {
  private static final String KEY = "5d41402abc4b2a76b9719d911017c592";

  private static final String SETTINGS =
      """
      setup: mkdir -p node_modules; echo installed >node_modules/mark
      start: node server.js
      cache: { skipSetup: true }
      """;

  private static final String ZSTD_MAGIC =
      new String(HexFormat.of().parseHex("28b52ffd"), ISO_8859_1);

  @TempDir Path directory;

  private static List<String> contents(Path data) throws IOException {
    try (Stream<Path> all = Files.walk(data)) {
      return all.filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
          .map(DataKeyTest::read)
          .toList();
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void theKeysLeaveTheDirectoryAndAllThatItHeldStillOpens() throws Exception {
    Repo app = Repo.app(directory.resolve("app"), SETTINGS);
    try (Deployment deployment = new Deployment(directory.resolve("deployment"))) {
      Path data = deployment.runnerData();
      Postern owner = Postern.in(directory);
      deployment.configureRunner(
          "policy = standard, approvals.consolePort = 0, profiles.shop.repositories = [\"file:///*\"]");
      deployment.startRunner(deployment.token("enrol"));
      assertThat(deployment.call("review", app.url()).exitCode()).isZero();
      Shell.eventually()
          .until(() -> deployment.runner().err().contains("Saved the dependency cache"));
      deployment.runner().stop();
      Files.writeString(
          directory.resolve("checkpoint"), owner.run("audit", "checkpoint", "--data", data).out());
      String oldKey = read(data.resolve("secrets.key"));
      String oldToken = read(data.resolve("console.token"));

      Shell.Running runner = deployment.launchRunner("", Map.of("POSTERN_DATA_KEY", KEY));
      Shell.eventually()
          .untilAsserted(() -> assertThat(runner.err()).contains("Connected to the gateway"));

      String token = read(data.resolve("console.token"));
      List<String> copy = contents(data);
      assertThat(copy.stream().filter(text -> text.startsWith(ZSTD_MAGIC)).count())
          .as("caches in clear")
          .isZero();
      assertThat(List.of("PRIVATE KEY", KEY, oldKey, oldToken, token))
          .noneMatch(secret -> copy.stream().anyMatch(text -> text.contains(secret)));
      assertThat(token).isNotEqualTo(oldToken);
      String held =
          owner
              .run("approvals", "list", "--all", "--json", "--data", data)
              .json()
              .at("/items/0/id")
              .asString();
      assertThat(owner.run("approvals", "show", held, "--out", "held", "--data", data).exitCode())
          .isZero();
      assertThat(directory.resolve("held")).isNotEmptyFile();
      runner.stop();

      assertThat(
              owner
                  .with("POSTERN_DATA_KEY", KEY)
                  .run("audit", "verify", "--checkpoint", "checkpoint", "--data", data)
                  .out())
          .contains("intact");
      assertThat(owner.run("audit", "export", "--data", data).out()).contains("admitted");
      assertThat(owner.run("audit", "checkpoint", "--data", data).err())
          .contains("set POSTERN_DATA_KEY");
    }
  }
}
