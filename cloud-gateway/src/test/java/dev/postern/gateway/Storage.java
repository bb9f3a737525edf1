package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.postern.support.Ids;
import dev.postern.support.Programs;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** What a test's gateway stands on. The servers are real, and are started once. */
enum Storage {
  SQLITE_AND_DISK,
  POSTGRES_AND_S3;

  private static int postgres;
  private static int s3;

  /** The lines of gateway.conf for an empty database and an empty prefix. */
  String settings() throws Exception {
    if (this == SQLITE_AND_DISK) {
      return "";
    }
    start();
    String name = "test" + Ids.next();
    sql("CREATE DATABASE " + name);
    return """
    database = "postgresql://postern:p%%40ss@127.0.0.1:%d/%s", secretKey = %s
    s3 { endpoint = "http://127.0.0.1:%d", bucket = postern, prefix = %2$s, accessKey = postern, secretKey = s3-secret }
    """
        .formatted(postgres, name, "k".repeat(32), s3);
  }

  static void sql(String statement) throws Exception {
    try (var connection =
            DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + postgres + "/postgres", "postern", "p@ss");
        var command = connection.createStatement()) {
      command.execute(statement);
    }
  }

  private static synchronized void start() throws Exception {
    assumeTrue(
        Programs.find("weed", System.getenv()).isPresent(),
        "SeaweedFS is not installed; run: scripts/tools servers");
    if (s3 != 0) {
      return;
    }
    List<ServerSocket> reserved = new ArrayList<>();
    while (reserved.size() < 9) {
      reserved.add(new ServerSocket(0, 0, InetAddress.getLoopbackAddress()));
    }
    List<String> ports = reserved.stream().map(socket -> "" + socket.getLocalPort()).toList();
    for (ServerSocket socket : reserved) {
      socket.close();
    }
    postgres = Integer.parseInt(ports.getLast());
    s3 = Integer.parseInt(ports.getFirst());
    run("postgres", List.of(ports.getLast()));
    run("s3", ports.subList(0, 8));
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> {
          sql("SELECT 1");
          assertThat(
                  new ProcessBuilder(
                          "curl",
                          "-fsS",
                          "--noproxy",
                          "*",
                          "--aws-sigv4",
                          "aws:amz:us-east-1:s3",
                          "-u",
                          "postern:s3-secret",
                          "-X",
                          "PUT",
                          "http://127.0.0.1:" + s3 + "/postern")
                      .start()
                      .waitFor())
              .isZero();
        });
  }

  private static void run(String kind, List<String> ports) throws IOException {
    Path directory = Files.createTempDirectory("postern-" + kind);
    Process server =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(
                            System.getProperty("postern.checkout") + "/scripts/test-server",
                            kind,
                            directory.toString()),
                        ports.stream())
                    .toList())
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target", kind + ".log").toFile())
            .start();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              server.descendants().forEach(ProcessHandle::destroyForcibly);
              server.destroyForcibly().onExit().join();
              try {
                Directories.delete(directory);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            }));
  }
}
