package dev.postern.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.postern.document.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A fake of a GitHub App's webhook and its log of deliveries, for tests that move the gateway's
 * clock. It only notes new check runs, and checks no credentials: the end-to-end tests' fake does.
 */
final class FakeHook implements AutoCloseable {
  private static final String SECRET = "the-secret-of-the-webhook";

  record Event(String guid, String type, String action, String body) {
    Event(String type, Map<String, ?> body) {
      this(UUID.randomUUID().toString(), type, "" + body.get("action"), Json.compact(body));
    }
  }

  private record Attempt(Event event, Map<String, ?> entry) {}

  /** The events that the App has asked for again. */
  final List<Event> askedFor = new CopyOnWriteArrayList<>();

  /** The name and the job of each check run, in the order of their making. */
  final List<String> runs = new CopyOnWriteArrayList<>();

  final AtomicInteger readings = new AtomicInteger();
  volatile TestGateway gateway;
  volatile boolean reachesGateway = true;

  private final List<Attempt> log = new CopyOnWriteArrayList<>();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  FakeHook() throws IOException {
    server.createContext("/api/v3/app/hook/deliveries", this::serve);
    server.createContext("/api/v3/", this::takeAnything);
    server.start();
  }

  /** The lines of gateway.conf. */
  String settings(Path directory) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    Path key =
        Files.writeString(
            directory.resolve("app.pem"),
            "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(
                    Base64.getMimeEncoder()
                        .encodeToString(generator.generateKeyPair().getPrivate().getEncoded())));
    return """
    publicUrl = "https://gateway.example"
    github { url = "%s", appId = 1, privateKey = "%s", webhookSecret = %s }
    """
        .formatted(url(), key, SECRET);
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Returns the gateway's answer. */
  @CanIgnoreReturnValue
  String deliver(Event event) throws IOException, InterruptedException {
    if (!reachesGateway) {
      log(event, 502);
      return "";
    }
    HttpResponse<String> answer = post(event);
    log(event, answer.statusCode());
    return answer.body();
  }

  /** The gateway takes it, but GitHub has stopped waiting. */
  void deliverSlowly(Event event) throws IOException, InterruptedException {
    var _ = post(event);
    log(event, 504);
  }

  private HttpResponse<String> post(Event event) throws IOException, InterruptedException {
    return client.send(
        HttpRequest.newBuilder(gateway.gateway.url().resolve("/v1/github/webhook"))
            .header("X-GitHub-Event", event.type())
            .header("X-GitHub-Delivery", event.guid())
            .header(
                "X-Hub-Signature-256",
                "sha256="
                    + Hashing.hmacSha256(SECRET.getBytes(UTF_8)).hashString(event.body(), UTF_8))
            .POST(HttpRequest.BodyPublishers.ofString(event.body()))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private synchronized void log(Event event, int status) {
    log.add(
        new Attempt(
            event,
            Map.of(
                "id",
                log.size(),
                "guid",
                event.guid(),
                "delivered_at",
                gateway.now.get().toString(),
                "status",
                status == 200 ? "OK" : "failed",
                "status_code",
                status,
                "event",
                event.type(),
                "action",
                event.action())));
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (exchange.getRequestMethod().equals("GET")) {
        exchange.sendResponseHeaders(200, 0);
        exchange
            .getResponseBody()
            .write(
                new Gson()
                    .toJson(log.stream().map(Attempt::entry).toList().reversed())
                    .getBytes(UTF_8));
        readings.incrementAndGet();
        return;
      }
      String id = exchange.getRequestURI().getPath().replaceAll(".*/(\\d+)/attempts", "$1");
      Event event = log.get(Integer.parseInt(id)).event();
      deliver(event);
      askedFor.add(event);
      exchange.sendResponseHeaders(202, -1);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void takeAnything(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (exchange.getRequestURI().getPath().endsWith("/shop/check-runs")) {
        JsonObject run =
            new Gson()
                .fromJson(
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8), JsonObject.class);
        runs.add(run.get("name").getAsString() + " " + run.get("external_id").getAsString());
      }
      exchange.sendResponseHeaders(201, 0);
      exchange.getResponseBody().write("{\"id\": 1, \"token\": \"ghs_fake\"}".getBytes(UTF_8));
    }
  }

  @Override
  public void close() {
    server.stop(0);
    client.shutdownNow();
  }
}
