package dev.postern.e2e.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Balancer;
import dev.postern.e2e.support.Daemon;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import dev.postern.e2e.support.SmallDisk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Two gateways on PostgreSQL and S3 behind a balancer, each a process of its own, and their
 * runners.
 */
public final class Fleet implements AutoCloseable {
  private static final List<String> S3 =
      List.of(
          "curl",
          "-fsS",
          "--noproxy",
          "*",
          "--aws-sigv4",
          "aws:amz:us-east-1:s3",
          "-u",
          "postern:s3-secret");

  public final Path directory;
  public final Balancer balancer;
  final List<Daemon> gateways = new ArrayList<>();
  final List<Daemon> runners = new ArrayList<>();
  final PostgresPair database;

  /** Each gateway's and each runner's own, by its name. */
  final Map<String, SmallDisk> disks = new TreeMap<>();

  /** By job, the ids of the webhook calls that said it had finished. */
  final Map<String, Set<String>> announced = new ConcurrentHashMap<>();

  private final Daemon store;
  private final String bucket;
  private final String runnerDisk;
  private final List<Integer> restPorts;
  private final HttpServer service =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final AtomicInteger turn = new AtomicInteger();
  private final String admin;
  private final String token;

  /** {@code address} is where the balancer listens, and {@code runnerDisk} a size such as 256m. */
  public Fleet(Path directory, String address, String heartbeat, String lease, String runnerDisk)
      throws Exception {
    this.runnerDisk = runnerDisk;
    this.directory = Files.createDirectories(directory);
    // PostgreSQL has a user of its own, which must be able to get to its data.
    for (Path each = directory; each.getNameCount() > 1; each = each.getParent()) {
      each.toFile().setExecutable(true, false);
    }
    List<Integer> ports = Shell.freePorts(13);
    Path script = Shell.CHECKOUT.resolve("scripts/test-server");
    database = new PostgresPair(directory);
    store =
        new Daemon(
            directory.resolve("s3.log"),
            Map.of(),
            script,
            "s3",
            directory.resolve("s3"),
            ports.subList(0, 8));
    bucket = "http://127.0.0.1:" + ports.getFirst() + "/postern";
    restPorts = ports.subList(9, 11);
    balancer = new Balancer(address, ports.subList(11, 13));
    try {
      Shell.eventually().untilAsserted(() -> Shell.run(directory, S3, "-X", "PUT", bucket));

      Files.writeString(
          directory.resolve("gateway.conf"),
          """
          heartbeat = %s, lease = %s, secretKey = "%s"
          database = "%s"
          s3 { endpoint = "http://127.0.0.1:%d", bucket = postern, accessKey = postern, secretKey = s3-secret }
          """
              .formatted(heartbeat, lease, UUID.randomUUID(), database.url(), ports.getFirst()));
      for (int index = 0; index < 2; index++) {
        disks.put("gateway" + index, SmallDisk.at(directory.resolve("gateway" + index), "64m"));
        gateways.add(
            new Daemon(
                directory.resolve("gateway" + index + ".log"),
                Map.of(),
                Postern.BUILT,
                "gateway",
                "serve",
                "--config",
                "gateway.conf",
                "--data",
                "gateway" + index,
                "--listen",
                "127.0.0.1:" + restPorts.get(index),
                "--tunnel-listen",
                "127.0.0.1:" + ports.get(11 + index)));
      }
      admin =
          Shell.run(
              directory,
              Postern.BUILT,
              "gateway",
              "token",
              "create",
              "--kind",
              "admin",
              "--config",
              "gateway.conf",
              "--data",
              "command");
      service.createContext(
          "/",
          exchange -> {
            announced
                .computeIfAbsent(
                    Shell.JSON.readTree(exchange.getRequestBody()).at("/data/id").asString(),
                    _ -> ConcurrentHashMap.newKeySet())
                .add(exchange.getRequestHeaders().getFirst("webhook-id"));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
          });
      service.start();
      call(
          admin,
          "PUT",
          "/v1/admin/tenants/acme",
          Map.of(
              "requestsPerSecond",
              10_000,
              "webhookUrl",
              "http://127.0.0.1:" + service.getAddress().getPort()));
      token = token(Map.of("kind", "api"));
    } catch (Exception | AssertionError e) {
      close();
      throw e;
    }
  }

  public String token(Map<String, Object> request) throws Exception {
    return Shell.JSON
        .readTree(call(admin, "POST", "/v1/admin/tenants/acme/tokens", request))
        .get("secret")
        .asString();
  }

  /** Starts a real controller with fake sandboxes. */
  @CanIgnoreReturnValue
  public Daemon addRunner(String gateway, String pool) throws Exception {
    String name = "runner" + runners.size();
    disks.put(name, SmallDisk.at(directory.resolve(name), runnerDisk));
    Path settings =
        Files.writeString(
            directory.resolve(name + ".conf"),
            "gateway = \""
                + gateway
                + "\", tunnel.transport = grpc, driver = local, capacity = 8, warm.size = 0, policy = open, profiles.all.repositories = [\"*\"]");
    Path installed = Shell.CHECKOUT.resolve("target/postern");
    runners.add(
        new Daemon(
            directory.resolve(name + ".log"),
            Map.of("POSTERN_ENROL_TOKEN", token(Map.of("kind", "enrol", "pool", pool))),
            installed.resolve("runtime/bin/java"),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Djdk.virtualThreadScheduler.parallelism=64",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:SharedArchiveFile=" + installed.resolve("lib/postern-cli.jsa"),
            "-Djava.io.tmpdir=" + directory,
            "-cp",
            installed.resolve("lib/postern-cli.jar")
                + ":"
                + Shell.CHECKOUT.resolve("runner/controller/target/test-classes"),
            "dev.postern.controller.scripted.ScriptedRunner",
            settings,
            directory.resolve(name)));
    return runners.getLast();
  }

  public void awaitRunners() {
    runners.forEach(runner ->
        Shell.eventually()
            .untilAsserted(() -> assertThat(runner.log()).contains("Connected to the gateway")));
  }

  /** Loses the database, after a last backup. The bucket stays. */
  void restoreTheDatabase() throws Exception {
    Object[] options = {
      "--config=gateway.conf", "--data", Files.createTempDirectory(directory, "restore")
    };
    gateways.forEach(Daemon::kill);
    Shell.eventually()
        .untilAsserted(() -> {
          database.primary().revive();
          Shell.run(
              directory,
              Postern.BUILT,
              "gateway",
              "backup",
              "--no-artifacts",
              "--out=gateway.backup",
              options);
        });
    database.create();
    Shell.run(directory, Postern.BUILT, "gateway", "restore", "gateway.backup", options);
    Files.delete(directory.resolve("gateway.backup"));
  }

  /** Loses a runner's disk, after a last backup. */
  void restoreARunner(int index) throws Exception {
    var key = Map.of("POSTERN_BACKUP_KEY", "b".repeat(32));
    String name = "runner" + index;
    runners.get(index).kill();
    Shell.run(
        directory, key, Postern.BUILT, "runner", "backup", "--out=runner.backup", "--data", name);
    Shell.run(directory, "find", name, "-mindepth", "1", "-delete");
    Shell.run(directory, key, Postern.BUILT, "runner", "restore", "runner.backup", "--data", name);
    Files.delete(directory.resolve("runner.backup"));
  }

  public void keepARunnerAway(Duration time) {
    runners.getFirst().keepAway(time);
  }

  public boolean haveFinished(List<String> ids) {
    return announced.keySet().containsAll(ids);
  }

  /** Returns the job's id. The key makes it safe to repeat. */
  public String submit(String pool, String url, String ref, String title) throws Exception {
    return Shell.JSON
        .readTree(
            call(
                token,
                "POST",
                "/v1/jobs",
                Map.of(
                    "pool",
                    pool,
                    "title",
                    title,
                    "idempotencyKey",
                    UUID.randomUUID(),
                    "source",
                    Map.of("git", Map.of("url", url, "ref", ref)))))
        .get("id")
        .asString();
  }

  public JsonNode get(String path) throws Exception {
    return Shell.JSON.readTree(call(token, "GET", path, Map.of()));
  }

  public JsonNode finished(String id) {
    return Shell.eventually().until(() -> get("/v1/jobs/" + id), job -> job.has("outcome"));
  }

  /** By its signed URL, straight from the S3 server. */
  public byte[] download(String job, String artifact) throws Exception {
    return client
        .send(
            HttpRequest.newBuilder(
                    URI.create(
                        get("/v1/jobs/" + job + "/artifacts/" + artifact + "/url")
                            .get("url")
                            .asString()))
                .build(),
            HttpResponse.BodyHandlers.ofByteArray())
        .body();
  }

  /** The key of every object in the bucket. */
  List<String> objects() throws Exception {
    List<String> keys = new ArrayList<>();
    for (int before = -1; keys.size() > before; ) {
      before = keys.size();
      Pattern.compile("<Key>(.*?)</Key>")
          .matcher(
              Shell.run(
                  directory,
                  S3,
                  bucket + (keys.isEmpty() ? "" : "?marker=" + keys.getLast().replace("/", "%2F"))))
          .results()
          .forEach(key -> keys.add(key.group(1)));
    }
    return keys;
  }

  /** Tries the replicas in turn until one answers, as a careful caller would. */
  @CanIgnoreReturnValue
  private byte[] call(String bearer, String method, String path, Map<String, Object> body)
      throws Exception {
    String problem = "";
    for (long start = System.nanoTime();
        System.nanoTime() - start < Duration.ofMinutes(3).toNanos();
        Thread.sleep(100)) {
      try {
        var answer =
            client.send(
                HttpRequest.newBuilder(
                        URI.create(
                            "http://127.0.0.1:" + restPorts.get(turn.getAndIncrement() % 2) + path))
                    .timeout(Duration.ofSeconds(30))
                    .header("Authorization", "Bearer " + bearer)
                    .method(
                        method,
                        HttpRequest.BodyPublishers.ofByteArray(
                            method.equals("GET")
                                ? new byte[0]
                                : Shell.JSON.writeValueAsBytes(body)))
                    .build(),
                HttpResponse.BodyHandlers.ofByteArray());
        problem = new String(answer.body(), UTF_8);
        if (answer.statusCode() != 503) {
          assertThat(answer.statusCode()).as("%s %s: %s", method, path, problem).isLessThan(300);
          return answer.body();
        }
      } catch (IOException e) {
        problem = e.toString();
      }
    }
    throw new AssertionError("no gateway answered: " + problem + "\n" + gateways.getFirst().log());
  }

  /** Keeps the servers' logs in e2e/target. */
  @Override
  public void close() throws IOException {
    Stream.of(runners, gateways, List.of(store)).flatMap(List::stream).forEach(Daemon::close);
    database.close();
    for (SmallDisk disk : disks.values()) {
      disk.close();
    }
    balancer.close();
    service.stop(0);
    client.shutdownNow();
    try (var logs = Files.newDirectoryStream(directory, "*.log")) {
      for (Path log : logs) {
        Files.copy(
            log,
            Files.createDirectories(Shell.CHECKOUT.resolve("e2e/target/fleet"))
                .resolve(log.getFileName()),
            StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }
}
