package dev.postern.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.client.GatewayClient;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.ledger.Verifier;
import dev.postern.controller.operations.RunnerBackup;
import dev.postern.document.Document;
import dev.postern.document.Json;
import dev.postern.gateway.GatewayBackup;
import dev.postern.gateway.GatewayConfig;
import dev.postern.proto.Artifact;
import dev.postern.proto.api.Job;
import dev.postern.support.config.Section;
import dev.postern.support.page.ReportText;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each archive holds the data directories of a gateway and a local runner, exactly as a release
 * left them, with that release's view of its one job and its ledger. The job's screenshot is held,
 * and its review.log was approved while the gateway was down. The keys and the token guard nothing
 * else.
 */
class StoredDataTest {
  @TempDir Path data;

  @ParameterizedTest
  @CsvSource({
    "format-1.zip, 2026-12-30T00:00:00Z, false",
    "format-1.zip, 2026-12-30T00:00:00Z, true"
  })
  void whatAReleaseStoredOpensWhole(String archive, Instant dayAfter, boolean throughABackup)
      throws Exception {
    unpack(archive);
    if (throughABackup) {
      backUpLoseAndRestore();
    }
    Job before =
        Document.json("job.json", Files.readString(data.resolve("job.json")))
            .readInto(Job.newBuilder())
            .build();
    List<String> oldLedger = Files.readAllLines(data.resolve("ledger.jsonl"));

    try (TestDeployment deployment = new TestDeployment(data)) {
      GatewayClient client = deployment.client(Files.readString(data.resolve("token")).strip());
      assertThat(client.get(before.getId())).isEqualTo(before);
      assertThat(Json.compact(client.repositories().get("shop")))
          .contains("file:///srv/example/git/Shop", "API_KEY");

      // With no token, so it is the same runner; and before its items expire.
      deployment.startRunner(
          "policy = policy.conf, profiles.all.repositories = [\"*\"]",
          Optional.empty(),
          new ProcessContext(
              System.getenv(),
              data.resolve("no agent"),
              InstantSource.offset(
                  InstantSource.system(), Duration.between(Instant.now(), dayAfter)),
              _ -> {}));
      Job after = deployment.approveAll(client, List.of(before.getId())).getFirst();

      assertThat(after.getFindings(0).getDetail()).isEqualTo(before.getFindings(0).getDetail());
      assertThat(ReportText.released(after))
          .extracting(Artifact::getName)
          .containsExactlyInAnyOrder("start.log", "review.log", "total-unmet.png");
      for (Artifact artifact : ReportText.released(after)) {
        assertThat(client.isIntact(after.getId(), artifact)).as(artifact.getName()).isTrue();
      }
      List<String> ledger = new ArrayList<>();
      try (ConsoleClient console = deployment.console()) {
        console.forEachLine(ledger::add);
      }
      Verifier verifier = new Verifier(Files.readAllLines(data.resolve("checkpoint.json")), false);
      ledger.forEach(verifier::accept);
      assertThat(verifier.problems()).isEmpty();
      assertThat(ledger)
          .hasSizeGreaterThan(oldLedger.size())
          .startsWith(oldLedger.toArray(String[]::new));
    }
  }

  private void backUpLoseAndRestore() throws IOException {
    var key = Map.of("POSTERN_BACKUP_KEY", "b".repeat(32));
    var gateway =
        GatewayBackup.of(
            GatewayConfig.from(Section.empty(), data.resolve("gateway")),
            key,
            true,
            InstantSource.system());
    var runner = RunnerBackup.of(data.resolve("runner"), key, InstantSource.system());
    assertThat(gateway.writeTo(data.resolve("gateway.backup")).missing()).isZero();
    assertThat(runner.writeTo(data.resolve("runner.backup")).missing()).isZero();
    for (String file : List.of("gateway/gateway.db", "runner/runner.db")) {
      assertThat(Files.readString(data.resolve(file), ISO_8859_1))
          .as("the release can still open it")
          .doesNotContain("V9__", "V2__requests");
      Directories.delete(data.resolve(file).getParent());
    }
    try (InputStream first = Files.newInputStream(data.resolve("gateway.backup"));
        InputStream second = Files.newInputStream(data.resolve("runner.backup"))) {
      assertThat(gateway.restore(first, false).contents()).startsWith("1 job");
      assertThat(runner.restore(second, false, Optional.empty()).contents()).contains("held item");
    }
  }

  private void unpack(String archive) throws IOException {
    try (var zip = new ZipInputStream(getClass().getResourceAsStream("/stored/" + archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = data.resolve(entry.getName());
        Files.createDirectories(entry.isDirectory() ? file : file.getParent());
        if (!entry.isDirectory()) {
          Files.copy(zip, file);
        }
      }
    }
  }
}
