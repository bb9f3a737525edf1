package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.support.config.Section;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Pem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL as a cloud offers it, with real servers. */
class ManagedDatabaseTest {
  @TempDir Path directory;
  private final List<Process> servers = new ArrayList<>();
  private int port;

  @BeforeEach
  void start() throws Exception {
    assertThat(directory.toFile().setExecutable(true, false)).isTrue();
    CertificateAuthority corp = authority("corp");
    Identity server = corp.server(List.of("localhost"));
    Path data = Files.createDirectory(directory.resolve("postgres"));
    Files.writeString(data.resolve("server.pem"), Pem.of(server.certificate()));
    Files.writeString(data.resolve("server.key"), Pem.of(server.key()));
    port = serve("postgres");
  }

  @AfterEach
  void stop() {
    servers.forEach(ManagedDatabaseTest::kill);
  }

  @CanIgnoreReturnValue
  private CertificateAuthority authority(String name) throws IOException {
    CertificateAuthority authority = CertificateAuthority.create(name, InstantSource.system());
    Files.writeString(directory.resolve(name + ".pem"), Pem.of(authority.certificate()));
    return authority;
  }

  private static void kill(Process server) {
    List<ProcessHandle> children = server.descendants().toList();
    server.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private int serve(String kind) throws IOException {
    int own;
    try (var free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      own = free.getLocalPort();
    }
    servers.add(
        new ProcessBuilder(
                System.getProperty("postern.checkout") + "/scripts/test-server",
                kind,
                directory.resolve(kind).toString(),
                "" + own,
                "" + port)
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target", "managed-" + kind + ".log").toFile())
            .start());
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> sql(own, "SELECT 1").equals("1"));
    return own;
  }

  private static String sql(int port, String query) throws SQLException {
    try (var connection =
            DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/postgres", "postern", "p@ss");
        var statement = connection.createStatement();
        var rows = statement.executeQuery(query)) {
      return rows.next() ? rows.getString(1) : "";
    }
  }

  private static String settings(String hosts, String options) {
    return "database = \"postgresql://postern:p%40ss@"
        + hosts
        + "/postgres"
        + options
        + "\", secretKey = "
        + "k".repeat(32)
        + "\n";
  }

  private GatewayData open(String settings) throws IOException {
    return GatewayData.open(
        GatewayConfig.from(Section.parse("test", settings, directory), directory.resolve("data")),
        InstantSource.system());
  }

  @Test
  void theManualsUrlTrustsAPrivateCaAndNoOtherCaOrName() throws Exception {
    String verified = settings("localhost:" + port, "?sslmode=verify-full");
    authority("stranger");

    try (GatewayData data = open(verified + "authorities = corp.pem")) {
      assertThat(
              data.database()
                  .select("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
                  .one(Boolean.class))
          .isTrue();
    }
    for (String wrong : List.of("", "authorities = stranger.pem")) {
      assertThatThrownBy(() -> open(verified + wrong))
          .hasMessageContaining("give its CA in the setting authorities")
          .hasMessageNotContaining("p@ss");
    }
    assertThatThrownBy(
            () -> open(verified.replace("localhost", "127.0.0.1") + "authorities = corp.pem"))
        .hasMessageContaining("could not be verified");
  }

  @Test
  void behindPgBouncerTheTimeoutHoldsAndJobsAreDispatched() throws Exception {
    String pooled = settings("127.0.0.1:" + serve("pgbouncer"), "");

    try (GatewayData data = open(pooled)) {
      assertThat(
              data.database().select("SHOW idle_in_transaction_session_timeout").one(String.class))
          .isEqualTo("20s");
    }
    try (TestGateway gateway = new TestGateway(directory.resolve("data"), pooled)) {
      FakeRunner runner = new FakeRunner(gateway, gateway.newRunner("acme"));
      assertThat(gateway.submitOverRest(gateway.token("acme"), "shop").statusCode()).isEqualTo(201);
      assertThat(runner.next().hasOffer()).isTrue();
    }
  }

  @Test
  void writesGoToThePrimaryWhenTheStandbyIsNamedFirstAndAfterAFailover() throws Exception {
    int standby = serve("standby");
    try (TestGateway gateway =
        new TestGateway(
            directory.resolve("data"),
            settings("127.0.0.1:" + standby + ",127.0.0.1:" + port, ""))) {
      String token = gateway.token("acme");
      assertThat(gateway.submitOverRest(token, "before").statusCode()).isEqualTo(201);
      Awaitility.await()
          .ignoreExceptions()
          .until(() -> sql(standby, "SELECT count(*) FROM jobs").equals("1"));

      kill(servers.getFirst());
      assertThat(sql(standby, "SELECT pg_promote()")).isEqualTo("t");

      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> gateway.submitOverRest(token, "after").statusCode() == 201);
      assertThat(gateway.call(token, "GET", "/v1/jobs", "").body())
          .contains("example/before", "example/after");
    }
  }
}
