package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;

/**
 * A fake of the Messages API, Bedrock's InvokeModel and chat completions. It refuses a request that
 * their documentation would, and otherwise answers from the script whose name is in the prompt.
 */
public final class FakeModel implements AutoCloseable {
  public static final String KEY = "key-of-the-fake-model";

  /** What to answer next. */
  public sealed interface Turn {}

  /** The input is JSON, with ' for ". REF stands for the latest snapshot's first button. */
  public record Use(String tool, String input) implements Turn {}

  public record Words(String text) implements Turn {}

  public record Fault(int status, String code, String retryAfter) implements Turn {}

  public final List<String> requests = new CopyOnWriteArrayList<>();
  public final List<String> violations = new CopyOnWriteArrayList<>();
  private final Map<String, Deque<Turn>> scripts = new ConcurrentHashMap<>();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final String api;
  private long notBefore = System.nanoTime();

  public FakeModel(String api) throws IOException {
    this.api = api;
    server.createContext("/", this::serve);
    server.start();
  }

  /** The last turn repeats. */
  public void script(String name, Turn... turns) {
    scripts.put(name, new ArrayDeque<>(List.of(turns)));
  }

  public static Use finish(String verdict) {
    return new Use("finish", "{'verdict': '" + verdict + "', 'reason': 'So it seems.'}");
  }

  /** For --model. Bedrock is reached with a signature, and the others with a key. */
  public Path settings(Path directory, String more) throws IOException {
    return Files.writeString(
        directory.resolve("model.conf"),
        "model { api = %s, name = \"vendor.fake-v1:0\", region = eu-central-1, images = true, url = \"http://127.0.0.1:%d%s\", %s\n%s }"
            .formatted(
                api,
                server.getAddress().getPort(),
                api.equals("openai") ? "/v1" : "",
                api.equals("bedrock") ? "" : "key.env = MODEL_KEY",
                more));
  }

  public static Postern withKeys(Postern postern) {
    return postern
        .with("MODEL_KEY", KEY)
        .with("AWS_ACCESS_KEY_ID", "fake")
        .with("AWS_SECRET_ACCESS_KEY", KEY);
  }

  private void serve(HttpExchange exchange) throws IOException {
    String text = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    requests.add(text);
    Turn turn;
    try {
      JsonNode request = Shell.JSON.readTree(text);
      assertThat(System.nanoTime() - notBefore).as("a retry before its time").isPositive();
      ModelRules.check(api, exchange, text, request);
      String prompt =
          request
              .at(api.equals("openai") ? "/messages/1/content" : "/messages/0/content")
              .asString();
      Deque<Turn> script =
          scripts.get(scripts.keySet().stream().filter(prompt::contains).findFirst().orElseThrow());
      turn = script.size() > 1 ? script.removeFirst() : script.getFirst();
    } catch (AssertionError | Exception e) {
      violations.add(e.toString());
      turn = new Fault(400, "invalid_request_error", "");
    }
    byte[] body =
        Shell.JSON.writeValueAsBytes(
            turn instanceof Fault fault ? refusal(fault, exchange) : answer(turn, text));
    exchange.getResponseHeaders().add("Content-Type", "application/json");
    exchange.sendResponseHeaders(turn instanceof Fault fault ? fault.status() : 200, body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
  }

  private Object refusal(Fault fault, HttpExchange exchange) {
    if (!fault.retryAfter().isEmpty()) {
      exchange.getResponseHeaders().add("retry-after", fault.retryAfter());
      notBefore =
          System.nanoTime() + Duration.ofSeconds(Long.parseLong(fault.retryAfter())).toNanos();
    }
    String message = "Refused for the key " + KEY;
    if (api.equals("bedrock")) {
      exchange
          .getResponseHeaders()
          .add("x-amzn-ErrorType", fault.code() + ":http://internal.example/");
      return Map.of("message", message);
    }
    return api.equals("openai")
        ? Map.of("error", Map.of("message", message, "type", "error", "code", fault.code()))
        : Map.of("type", "error", "error", Map.of("type", fault.code(), "message", message));
  }

  private Object answer(Turn turn, String request) {
    String id = "call_" + requests.size();
    String ref = request.replaceFirst("(?s).*button [^\\[]*\\[ref=(\\w+)].*", "$1");
    String input =
        turn instanceof Use use ? use.input().replace('\'', '"').replace("REF", ref) : "";
    if (api.equals("openai")) {
      return Map.of(
          "usage",
          Map.of("total_tokens", 1000),
          "choices",
          List.of(
              Map.of(
                  "finish_reason",
                  turn instanceof Use ? "tool_calls" : "stop",
                  "message",
                  turn instanceof Use use
                      ? Map.of(
                          "role",
                          "assistant",
                          "tool_calls",
                          List.of(
                              Map.of(
                                  "id",
                                  id,
                                  "type",
                                  "function",
                                  "function",
                                  Map.of("name", use.tool(), "arguments", input))))
                      : Map.of(
                          "role",
                          "assistant",
                          "content",
                          ((Words) turn).text(),
                          "tool_calls",
                          List.of()))));
    }
    return Map.of(
        "type",
        "message",
        "role",
        "assistant",
        "usage",
        Map.of("input_tokens", 900, "output_tokens", 100),
        "stop_reason",
        turn instanceof Use ? "tool_use" : "end_turn",
        "content",
        List.of(
            Map.of("type", "thinking", "thinking", "Hm.", "signature", "signed"),
            turn instanceof Use use
                ? Map.of(
                    "type",
                    "tool_use",
                    "id",
                    id,
                    "name",
                    use.tool(),
                    "input",
                    Shell.JSON.readTree(input))
                : Map.of("type", "text", "text", ((Words) turn).text())));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
