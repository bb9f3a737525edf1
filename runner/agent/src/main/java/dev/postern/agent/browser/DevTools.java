package dev.postern.agent.browser;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.microsoft.playwright.CDPSession;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Chromium's own protocol, for what Playwright does not offer. It ends with its page. */
final class DevTools {
  private final CDPSession session;

  DevTools(Page page) {
    session = page.context().newCDPSession(page);
  }

  @CanIgnoreReturnValue
  JsonObject send(String method, Map<String, ?> parameters) {
    return session.send(method, new Gson().toJsonTree(parameters).getAsJsonObject());
  }

  /**
   * Decides on each request whose URL matches: the headers to add, or empty to block it.
   * Playwright's routes are not asked about a redirect, and carry added headers along to wherever
   * it leads.
   */
  void intercept(
      List<String> patterns, Function<JsonObject, Optional<Map<String, String>>> decision) {
    session.on(
        "Fetch.requestPaused",
        event -> {
          JsonObject request = event.getAsJsonObject("request");
          Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          request
              .getAsJsonObject("headers")
              .asMap()
              .forEach((name, value) -> headers.put(name, value.getAsString()));
          Optional<Map<String, String>> added = decision.apply(request);
          added.ifPresent(headers::putAll);
          try {
            send(
                added.isEmpty() ? "Fetch.failRequest" : "Fetch.continueRequest",
                added.isEmpty()
                    ? Map.of("requestId", event.get("requestId"), "errorReason", "BlockedByClient")
                    : Map.of(
                        "requestId",
                        event.get("requestId"),
                        "headers",
                        headers.entrySet().stream()
                            .map(header ->
                                Map.of("name", header.getKey(), "value", header.getValue()))
                            .toList()));
          } catch (PlaywrightException _) {
            // The page gave the request up, or has closed.
          }
        });
    send(
        "Fetch.enable",
        Map.of(
            "patterns", patterns.stream().map(pattern -> Map.of("urlPattern", pattern)).toList()));
  }
}
