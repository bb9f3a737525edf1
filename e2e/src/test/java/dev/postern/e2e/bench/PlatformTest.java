package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Daemon;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The benchmarks of docs/performance.md that need no cluster. */
@Tag("bench")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class PlatformTest {
  private static final int RUNNERS = 5000;
  private static final int ROUNDS = 3;

  /** Fills the gateway's file with copies of a finished job, up to a number. */
  private static final String FILL =
      """
      import sqlite3, sys
      with sqlite3.connect('gateway/gateway.db', timeout=60) as database:
          columns = ', '.join(row[1] for row in database.execute('PRAGMA table_info(jobs)') if row[1] not in ('position', 'id'))
          missing = int(sys.argv[1]) - database.execute('SELECT count(*) FROM jobs').fetchone()[0]
          database.executemany(f'INSERT INTO jobs (id, {columns}) SELECT lower(hex(randomblob(10))), {columns} FROM jobs WHERE position = 1', [()] * missing)
      """;

  @TempDir Path directory;

  @Test
  void masking() throws Exception {
    String libraries =
        Files.readString(Shell.CHECKOUT.resolve("runner/controller/target/test-libraries"));
    Shell.run(
        directory,
        Path.of(System.getProperty("java.home"), "bin/java"),
        "-cp",
        "%1$s/classes:%1$s/test-classes:%2$s"
            .formatted(Shell.CHECKOUT.resolve("runner/controller/target"), libraries),
        "org.openjdk.jmh.Main",
        "-rf",
        "json",
        "-rff",
        "masking.json",
        "-foe",
        "true");
    List<JsonNode> runs =
        Shell.JSON.readTree(directory.resolve("masking.json")).valueStream().toList();
    assertThat(runs).hasSize(4);
    StringBuilder report = new StringBuilder();
    for (int index = 0; index < runs.size(); index += 2) {
      double small = runs.get(index).at("/primaryMetric/score").asDouble();
      double large = runs.get(index + 1).at("/primaryMetric/score").asDouble();
      report.append(
          String.format(
              Locale.ROOT,
              "%s: %.0f MiB/s; ten times the input costs %.1f x.\n",
              runs.get(index).get("benchmark").asString().replaceFirst(".*\\.", ""),
              40 / large,
              large / small));
    }
    Benchmarks.report("masking", report);
  }

  @Test
  void theCommandsStart() throws Exception {
    Path java = Shell.CHECKOUT.resolve("target/postern/runtime/bin/java");
    double bare = millis(java, "-XX:+UseSerialGC", "--version");
    try (BenchServers servers = new BenchServers(directory, "")) {
      double version = millis(Postern.BUILT, "--version");
      double jobs = millis(servers.command("jobs", "list"));
      Benchmarks.report(
          "command",
          String.format(
              Locale.ROOT,
              "java --version: %.0f ms. postern --version: %.0f ms (%.1f x). postern jobs list: %.0f ms (%.1f x).\n",
              bare,
              version,
              version / bare,
              jobs,
              jobs / bare));
    }
  }

  @Test
  void aPostgresqlService() throws Exception {
    Repo without = Repo.app(directory.resolve("without"), "");
    Repo with =
        Repo.app(
            directory.resolve("with"),
            "services: [{ name: db, image: postgres, env: { POSTGRES_PASSWORD: test, POSTGRES_DB: shop } }]");
    Map<Repo, List<Double>> seconds = Map.of(without, new ArrayList<>(), with, new ArrayList<>());
    for (int round = 0; round < 9; round++) {
      for (Repo app : List.of(without, with)) {
        long began = System.nanoTime();
        Shell.Result review = Postern.in(directory.resolve("home")).run("review", app.path());
        seconds.get(app).add((System.nanoTime() - began) / 1e9);
        assertThat(review.exitCode()).as(review.toString()).isZero();
      }
    }
    double plain = Benchmarks.percentile(seconds.get(without), 0.5);
    double served = Benchmarks.percentile(seconds.get(with), 0.5);
    Benchmarks.report(
        "service",
        String.format(
            Locale.ROOT,
            "A local review: %.2f s. With PostgreSQL: %.2f s (%.2f x, %.2f s more).\n",
            plain,
            served,
            served / plain,
            served - plain));
  }

  /** The median of 21 runs. */
  private double millis(Object... command) throws Exception {
    List<Double> times = new ArrayList<>();
    while (times.size() < 21) {
      long began = System.nanoTime();
      Shell.run(directory, command);
      times.add((System.nanoTime() - began) / 1e6);
    }
    return Benchmarks.percentile(times, 0.5);
  }

  @Test
  void aLargeArtifact() throws Exception {
    double bare =
        Benchmarks.percentile(
            Shell.run(directory, BenchServers.helper("scripted.BareStream", "-Xmx128m"), ROUNDS)
                .lines()
                .map(Double::valueOf)
                .toList(),
            0.5);
    StringBuilder report =
        new StringBuilder(
            String.format(Locale.ROOT, "A bare stream: %.2f s, %.0f MiB/s.\n", bare, 1024 / bare));
    try (BenchServers servers =
        new BenchServers(directory, "-Xmx128m " + System.getProperty("options", ""))) {
      var _ = servers.runner("open", true);
      for (String kind : List.of("picture", "log")) {
        List<Double> times = new ArrayList<>();
        while (times.size() < ROUNDS) {
          long began = System.nanoTime();
          JsonNode job = servers.passed(servers.submit("0-0-" + kind));
          times.add((System.nanoTime() - began) / 1e9);
          assertThat(job.at("/artifacts/0/size").asLong()).isEqualTo(1 << 30);
        }
        double taken = Benchmarks.percentile(times, 0.5);
        report.append(
            String.format(
                Locale.ROOT,
                "A %s: %.2f s, %.0f MiB/s, %.2f of the bare stream.\n",
                kind,
                taken,
                1024 / taken,
                bare / taken));
      }
    }
    Benchmarks.report("artifact", report);
  }

  @Test
  void theControllersMemory() throws Exception {
    try (BenchServers servers = new BenchServers(directory, "")) {
      Daemon real = servers.runner("standard", false);
      Thread.sleep(Duration.ofSeconds(20));
      long idle = real.mebibytes("VmRSS");
      real.stop();
      Daemon scripted = servers.runner("standard", true);
      List<String> jobs = new ArrayList<>();
      while (jobs.size() < 100) {
        jobs.add(servers.submit("1000-30000"));
      }
      for (String job : jobs) {
        servers.passed(job);
      }
      assertThat(
              scripted
                  .log()
                  .replaceFirst("(?s) ended: .*", "")
                  .lines()
                  .filter(line -> line.contains("is admitted")))
          .as("in flight at once")
          .hasSize(100);
      Benchmarks.report(
          "memory",
          "Idle: %d MiB resident. The peak with 100 jobs in flight: %d MiB.\n"
              .formatted(idle, scripted.mebibytes("VmHWM")));
    }
  }

  @Test
  void aGatewayWithManyRunners() throws Exception {
    try (BenchServers servers = new BenchServers(directory, "")) {
      Daemon runners =
          servers.start(
              "runners",
              Map.of("POSTERN_ENROL_TOKEN", servers.token("enrol", "--uses", RUNNERS)),
              BenchServers.helper("tunnel.SimulatedRunners"),
              servers.tunnel,
              RUNNERS,
              Files.createDirectory(directory.resolve("pins")));
      awaitConnected(runners, RUNNERS);
      var _ = dispatch(servers);
      Shell.run(directory, "python3", "-c", FILL, 10_000);
      double fewer = dispatch(servers);
      Shell.run(directory, "python3", "-c", FILL, 100_000);
      double more = dispatch(servers);
      long peak = servers.gateway.mebibytes("VmHWM");

      servers.gateway.kill();
      long began = System.nanoTime();
      awaitConnected(runners, 0);
      servers.gateway.revive();
      awaitConnected(runners, RUNNERS);
      Benchmarks.report(
          "gateway",
          String.format(
              Locale.ROOT,
              "%d runners: at most %d MiB resident; all back %.0f s after a kill. Submit to result: %.1f ms with 10,000 stored jobs, %.1f ms with 100,000 (%.2f x).\n",
              RUNNERS,
              Math.max(peak, servers.gateway.mebibytes("VmHWM")),
              (System.nanoTime() - began) / 1e9,
              fewer,
              more,
              more / fewer));
    }
  }

  private static void awaitConnected(Daemon runners, int count) {
    Shell.eventually()
        .atMost(Duration.ofMinutes(5))
        .until(() -> runners.log().endsWith("\n" + count + " connected\n"));
  }

  /** The median, in milliseconds. */
  private static double dispatch(BenchServers servers) throws Exception {
    List<Double> times = new ArrayList<>();
    while (times.size() < 200) {
      long began = System.nanoTime();
      servers.passed(servers.submit("main"));
      times.add((System.nanoTime() - began) / 1e6);
      Thread.sleep(30);
    }
    return Benchmarks.percentile(times, 0.5);
  }
}
