package dev.postern.agent.browser.driver;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.CDPSession;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/** Chromium's own protocol, for what Playwright does not offer. A page's session ends with it. */
public final class DevTools {
  private final CDPSession session;

  public DevTools(Page page) {
    session = page.context().newCDPSession(page);
  }

  public DevTools(Browser browser) {
    session = browser.newBrowserCDPSession();
  }

  public void detach() {
    try {
      session.detach();
    } catch (PlaywrightException _) {
      // The browser has ended.
    }
  }

  @CanIgnoreReturnValue
  public JsonObject send(String method, Map<String, ?> parameters) {
    return session.send(method, new Gson().toJsonTree(parameters).getAsJsonObject());
  }

  /** Decides on each connection whose certificate does not verify, by its URL and the error. */
  public void acceptBadCertificates(BiPredicate<String, String> accepted) {
    on(
        "Security.certificateError",
        event -> {
          boolean goOn =
              accepted.test(
                  event.get("requestURL").getAsString(), event.get("errorType").getAsString());
          send(
              "Security.handleCertificateError",
              Map.of("eventId", event.get("eventId"), "action", goOn ? "continue" : "cancel"));
        });
    send("Security.enable", Map.of());
    // Its successor, which Playwright's ignoreHTTPSErrors uses, excuses every origin.
    send("Security.setOverrideCertificateErrors", Map.of("override", true));
  }

  /**
   * Holds each request that matches one of the Fetch domain's patterns, until the handler answers.
   */
  public void pause(List<Map<String, String>> patterns, Consumer<JsonObject> handler) {
    on("Fetch.requestPaused", handler);
    send("Fetch.enable", Map.of("patterns", patterns));
  }

  void on(String name, Consumer<JsonObject> handler) {
    session.on(
        name,
        event -> {
          try {
            handler.accept(event);
          } catch (PlaywrightException _) {
            // The page gave the request up, or it or the browser has closed.
          }
        });
  }
}
