package dev.postern.agent.browser;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.CDPSession;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;

/** Chromium's own protocol, for what Playwright does not offer. A page's session ends with it. */
final class DevTools {
  private final CDPSession session;

  DevTools(Page page) {
    session = page.context().newCDPSession(page);
  }

  DevTools(Browser browser) {
    session = browser.newBrowserCDPSession();
  }

  void detach() {
    try {
      session.detach();
    } catch (PlaywrightException _) {
      // The browser has ended.
    }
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
    pause(
        patterns.stream().map(pattern -> Map.of("urlPattern", pattern)).toList(),
        event -> {
          JsonObject request = event.getAsJsonObject("request");
          Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          request
              .getAsJsonObject("headers")
              .asMap()
              .forEach((name, value) -> headers.put(name, value.getAsString()));
          Optional<Map<String, String>> added = decision.apply(request);
          added.ifPresent(headers::putAll);
          send(
              added.isEmpty() ? "Fetch.failRequest" : "Fetch.continueRequest",
              added.isEmpty()
                  ? Map.of("requestId", event.get("requestId"), "errorReason", "BlockedByClient")
                  : Map.of(
                      "requestId",
                      event.get("requestId"),
                      "headers",
                      headers.entrySet().stream()
                          .map(
                              header -> Map.of("name", header.getKey(), "value", header.getValue()))
                          .toList()));
        });
  }

  /** Decides on each connection whose certificate does not verify, by its URL and the error. */
  void acceptBadCertificates(BiPredicate<String, String> accepted) {
    session.on(
        "Security.certificateError",
        event -> {
          boolean goOn =
              accepted.test(
                  event.get("requestURL").getAsString(), event.get("errorType").getAsString());
          try {
            send(
                "Security.handleCertificateError",
                Map.of("eventId", event.get("eventId"), "action", goOn ? "continue" : "cancel"));
          } catch (PlaywrightException _) {
            // The browser is closing.
          }
        });
    send("Security.enable", Map.of());
    // Its successor, which Playwright's ignoreHTTPSErrors uses, excuses every origin.
    send("Security.setOverrideCertificateErrors", Map.of("override", true));
  }

  /**
   * Holds each request that matches one of the Fetch domain's patterns, until the handler answers.
   */
  void pause(List<Map<String, String>> patterns, Consumer<JsonObject> handler) {
    session.on(
        "Fetch.requestPaused",
        event -> {
          try {
            handler.accept(event);
          } catch (PlaywrightException _) {
            // The page gave the request up, or has closed.
          }
        });
    send("Fetch.enable", Map.of("patterns", patterns));
  }
}
