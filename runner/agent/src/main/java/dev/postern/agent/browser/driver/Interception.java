package dev.postern.agent.browser.driver;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.microsoft.playwright.Page;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Decides on each request of a page, of its frames and of its workers. Playwright's routes are not
 * asked about a redirect, and carry added headers along to wherever it leads.
 */
public final class Interception {
  /** The headers to add to a request, or empty to block it. */
  public interface Decision extends Function<JsonObject, Optional<Map<String, String>>> {}

  private final BiConsumer<String, Map<String, ?>> send;
  private final List<String> patterns;
  private final Decision decision;

  /** Service workers and frames of other sites, whose requests the page's session does not see. */
  private final Map<JsonElement, Interception> children = new HashMap<>();

  private int messages;

  private Interception(
      BiConsumer<String, Map<String, ?>> send, List<String> patterns, Decision decision) {
    this.send = send;
    this.patterns = patterns;
    this.decision = decision;
  }

  /** For the requests whose URL matches one of the patterns. */
  public static void start(Page page, List<String> patterns, Decision decision) {
    DevTools tools = new DevTools(page);
    Interception interception = new Interception(tools::send, patterns, decision);
    for (String event :
        List.of(
            "Fetch.requestPaused", "Target.attachedToTarget", "Target.receivedMessageFromTarget")) {
      tools.on(event, parameters -> interception.hear(event, parameters));
    }
    interception.enable();
  }

  private void enable() {
    send.accept(
        "Fetch.enable",
        Map.of("patterns", patterns.stream().map(each -> Map.of("urlPattern", each)).toList()));
    // Not flat, since Playwright passes on the messages of no session but its own.
    send.accept(
        "Target.setAutoAttach",
        Map.of(
            "autoAttach", true,
            "waitForDebuggerOnStart", true,
            "flatten", false,
            "filter", List.of(Map.of("type", "iframe"), Map.of("type", "service_worker"))));
  }

  private void hear(String event, JsonObject parameters) {
    switch (event) {
      case "Fetch.requestPaused" ->
          decide(parameters.get("requestId"), parameters.getAsJsonObject("request"));
      case "Target.attachedToTarget" -> attach(parameters.get("sessionId"));
      case "Target.receivedMessageFromTarget" -> {
        Interception child = children.get(parameters.get("sessionId"));
        if (child != null
            && JsonValues.parse(parameters.get("message").getAsString()).orElse(null)
                instanceof JsonObject message
            && message.has("method")) {
          child.hear(message.get("method").getAsString(), message.getAsJsonObject("params"));
        }
      }
      default -> {}
    }
  }

  private void attach(JsonElement session) {
    Interception child =
        new Interception(
            (method, parameters) ->
                send.accept(
                    "Target.sendMessageToTarget",
                    Map.of(
                        "sessionId",
                        session,
                        "message",
                        Scripts.literal(
                            Map.of("id", ++messages, "method", method, "params", parameters)))),
            patterns,
            decision);
    children.put(session, child);
    child.enable();
    child.send.accept("Runtime.runIfWaitingForDebugger", Map.of());
  }

  private void decide(JsonElement id, JsonObject request) {
    Optional<Map<String, String>> added = decision.apply(request);
    if (added.isEmpty()) {
      send.accept("Fetch.failRequest", Map.of("requestId", id, "errorReason", "BlockedByClient"));
      return;
    }
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    request
        .getAsJsonObject("headers")
        .asMap()
        .forEach((name, value) -> headers.put(name, value.getAsString()));
    added
        .get()
        .forEach((name, value) ->
            headers.merge(name, value, (own, ours) -> isPlaceholder(own) ? ours : own));
    send.accept(
        "Fetch.continueRequest",
        Map.of("requestId", id, "headers", JsonValues.nameValuePairs(headers)));
  }

  /** What a page sends when it has no token of its own. */
  private static boolean isPlaceholder(String header) {
    return header.matches("(?i)(bearer|token|jwt)? *(null|undefined)?");
  }
}
