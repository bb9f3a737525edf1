package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import tools.jackson.databind.JsonNode;

/**
 * The webhook of {@link FakeGitHub}, and its log. As at GitHub, nothing is sent again unless the
 * App asks, and each attempt is an entry of its own with the event's one GUID.
 */
final class FakeDeliveries {
  private record Attempt(Map<String, Object> entry, Callable<String> again) {}

  private final List<Attempt> log = new CopyOnWriteArrayList<>();
  private final Path directory;
  private final String ownSecret;

  FakeDeliveries(Path directory, String ownSecret) {
    this.directory = directory;
    this.ownSecret = ownSecret;
  }

  /** Returns the gateway's answer and its status, which is 000 if it was not reached. */
  String send(String gateway, String type, JsonNode event, String secret, Object... curl)
      throws Exception {
    return send(UUID.randomUUID(), gateway, type, event.deepCopy(), secret, curl);
  }

  private String send(
      UUID guid, String gateway, String type, JsonNode event, String secret, Object... curl)
      throws Exception {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
    String answer =
        Shell.start(
                directory,
                Map.of(),
                "curl",
                "-sS",
                "--noproxy",
                "*",
                "-w",
                "%{http_code}",
                "-H",
                "Content-Type: application/json",
                "-H",
                "X-GitHub-Event: " + type,
                "-H",
                "X-GitHub-Delivery: " + guid,
                "-H",
                "X-Hub-Signature-256: sha256="
                    + HexFormat.of().formatHex(mac.doFinal(event.toString().getBytes(UTF_8))),
                "--data-binary",
                event.toString(),
                curl,
                gateway + "/v1/github/webhook")
            .await()
            .out();
    int status = Integer.parseInt(answer.substring(answer.length() - 3));
    // An event with another secret is not GitHub's.
    if (secret.equals(ownSecret)) {
      synchronized (log) {
        log.add(
            new Attempt(
                Map.of(
                    "id",
                    log.size() + 1,
                    "guid",
                    guid.toString(),
                    "delivered_at",
                    Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                    "status",
                    status == 200
                        ? "OK"
                        : status == 0 ? "failed to connect" : "Invalid HTTP Response: " + status,
                    "status_code",
                    status == 0 ? 502 : status,
                    "event",
                    type,
                    "action",
                    event.get("action").asString()),
                () -> send(guid, gateway, type, event, secret, curl)));
      }
    }
    return answer;
  }

  /** Newest first. */
  List<Map<String, Object>> entries() {
    return log.stream().map(Attempt::entry).toList().reversed();
  }

  /** GitHub answers first, and delivers afterwards. */
  void sendAgain(int id) {
    Thread.startVirtualThread(new FutureTask<>(log.get(id - 1).again()));
  }
}
