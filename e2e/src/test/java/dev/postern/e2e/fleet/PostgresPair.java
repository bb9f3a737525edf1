package dev.postern.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Daemon;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real PostgreSQL that can fail over to a standby, on the other of two ports. */
final class PostgresPair implements AutoCloseable {
  private static final Path SCRIPT = Shell.CHECKOUT.resolve("scripts/test-server");

  private final Path directory;
  private final List<Integer> ports = Shell.freePorts(2);
  private int generation;
  private volatile Daemon primary;

  PostgresPair(Path directory) throws IOException {
    this.directory = directory;
    primary = start("postgres", 0);
    create();
  }

  private Daemon start(String kind, int number) throws IOException {
    return new Daemon(
        directory.resolve("postgres.log"),
        Map.of(),
        SCRIPT,
        kind,
        directory.resolve("postgres" + number),
        ports.get(number % 2),
        ports.get((number + 1) % 2));
  }

  String url() {
    return "postgresql://postern:p%%40ss@127.0.0.1:%d,127.0.0.1:%d/gateway"
        .formatted(ports.get(0), ports.get(1));
  }

  Daemon primary() {
    return primary;
  }

  private String sql(int number, String statement) throws Exception {
    return Shell.run(
        directory,
        Map.of("PGPASSWORD", "p@ss"),
        "psql",
        "-XAt",
        "-h127.0.0.1",
        "-p" + ports.get(number % 2),
        "-Upostern",
        "postgres",
        "-c",
        statement);
  }

  private void await(int number, String statement, String answer) {
    Shell.eventually()
        .untilAsserted(() -> {
          primary.revive();
          assertThat(sql(number, statement)).isEqualTo(answer);
        });
  }

  /** Leaves an empty database in place of the gateway's. */
  void create() {
    await(generation, "DROP DATABASE IF EXISTS gateway WITH (FORCE)", "DROP DATABASE");
    await(generation, "CREATE DATABASE gateway", "CREATE DATABASE");
  }

  /**
   * As a managed service does: the standby is synchronous, so it has every commit when the primary
   * dies.
   */
  void failOver() throws Exception {
    await(generation, "SELECT 1", "1");
    Daemon standby = start("standby", generation + 1);
    await(generation + 1, "SELECT pg_is_in_recovery()", "t");
    await(generation, "ALTER SYSTEM SET synchronous_standby_names = '*'", "ALTER SYSTEM");
    await(generation, "SELECT pg_reload_conf()", "t");
    await(generation, "SELECT sync_state FROM pg_stat_replication", "sync");
    // Waits for the standby, and so for all that was committed before.
    await(generation, "CREATE TABLE failover" + generation + " ()", "CREATE TABLE");
    primary.kill();
    primary = standby;
    Shell.run(directory, "rm", "-rf", "postgres" + generation++);
    await(generation, "SELECT pg_promote()", "t");
  }

  @Override
  public void close() {
    primary.close();
  }
}
