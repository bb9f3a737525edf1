package dev.postern.agent.browser.user;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.Destinations;
import dev.postern.agent.browser.driver.DevTools;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stops each navigation that {@link Destinations} refuses, before it is sent. It is the whole
 * browser's, since a page's own interception misses a popup's first request, and it pauses only
 * documents. They, and the connections with a bad certificate, wait until the thread that made it
 * is in a call of Playwright.
 */
public final class NavigationGuard implements AutoCloseable {
  private final Destinations destinations;
  private final Optional<DevTools> tools;
  private final Optional<DevTools> certificates;

  public NavigationGuard(Browser browser, Destinations destinations) {
    this.destinations = destinations;
    tools = destinations.areAllOpen() ? Optional.empty() : Optional.of(new DevTools(browser));
    tools.ifPresent(open ->
        open.pause(
            (destinations.hidesFiles() ? Stream.of("Request", "Response") : Stream.of("Request"))
                .map(stage -> Map.of("resourceType", "Document", "requestStage", stage))
                .toList(),
            paused -> decide(open, paused)));
    certificates =
        destinations.mayBeExcused() ? Optional.of(new DevTools(browser)) : Optional.empty();
    certificates.ifPresent(open -> open.acceptBadCertificates(destinations::acceptsBadCertificate));
  }

  public boolean isActive() {
    return tools.isPresent() || certificates.isPresent();
  }

  private void decide(DevTools open, JsonObject paused) {
    JsonElement id = paused.get("requestId");
    String url = paused.getAsJsonObject("request").get("url").getAsString();
    boolean answered = paused.has("responseStatusCode") || paused.has("responseErrorReason");
    String type = answered ? contentType(paused) : "text/html";
    // One that failed has no body.
    int status =
        paused.has("responseStatusCode") ? paused.get("responseStatusCode").getAsInt() : 404;
    if ((answered ? destinations.refusalOfBody(url, status, type) : destinations.refusalOf(url))
        .isEmpty()) {
      open.send("Fetch.continueRequest", Map.of("requestId", id));
    } else if (!answered && isTab(open, paused.get("frameId"))) {
      // The tab keeps the page that it has.
      open.send("Fetch.failRequest", Map.of("requestId", id, "errorReason", "Aborted"));
    } else {
      // An empty document, so that a page which waits for its frame to load goes on. An error
      // keeps its status, by which RefusedNavigations knows that it was refused.
      open.send(
          "Fetch.fulfillRequest",
          Map.of(
              "requestId",
              id,
              "responseCode",
              answered && status >= 400 ? status : 200,
              "responseHeaders",
              List.of(Map.of("name", "Content-Type", "value", type)),
              "body",
              ""));
    }
  }

  private static String contentType(JsonObject paused) {
    return Stream.ofNullable(paused.getAsJsonArray("responseHeaders"))
        .flatMap(headers -> headers.asList().stream())
        .map(JsonElement::getAsJsonObject)
        .filter(header -> header.get("name").getAsString().matches("(?i)content-type"))
        .map(header -> header.get("value").getAsString())
        .collect(Collectors.joining(", "));
  }

  /** A tab's top frame has the id of its target. Most other frames are no target at all. */
  private static boolean isTab(DevTools open, JsonElement frame) {
    try {
      return open.send("Target.getTargetInfo", Map.of("targetId", frame))
          .getAsJsonObject("targetInfo")
          .get("type")
          .getAsString()
          .equals("page");
    } catch (PlaywrightException _) {
      return false;
    }
  }

  /** Only once no page of the application is open. */
  @Override
  public void close() {
    tools.ifPresent(DevTools::detach);
    certificates.ifPresent(DevTools::detach);
  }
}
