package dev.postern.agent.browser;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Request;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What one page is waiting for from the network. */
final class Traffic {
  /** A fetch that is older is taken for a long poll. */
  static final Duration LONG_POLL = Duration.ofSeconds(2);

  private static final Set<String> CODE = Set.of("document", "script", "stylesheet");
  private static final Set<String> DATA = Set.of("fetch", "xhr");

  private final Map<Request, Long> inFlight = new ConcurrentHashMap<>();
  private long endedAt = System.nanoTime();
  private int status;
  private boolean brokenScript;

  Traffic(Page page) {
    page.onRequest(request -> {
      // Dev servers keep a stream of their own open, under a path such as /__nuxt_dev__.
      if (!(request.resourceType().equals("eventsource") && request.url().contains("/__"))) {
        inFlight.put(request, System.nanoTime());
      }
    });
    page.onRequestFinished(this::ended);
    page.onRequestFailed(this::ended);
    page.onResponse(response -> {
      Request request = response.request();
      if (request.isNavigationRequest() && page.mainFrame().equals(request.frame())) {
        status = response.status();
        brokenScript = false;
        // The browser does not report the end of all that the page before had asked for.
        inFlight.keySet().removeIf(other -> !other.equals(request));
      }
      brokenScript |= request.resourceType().equals("script") && response.status() >= 500;
    });
  }

  private void ended(Request request) {
    inFlight.remove(request);
    endedAt = System.nanoTime();
  }

  /** Of the page's own document, or 0. */
  int status() {
    return status;
  }

  boolean hasBrokenScript() {
    return brokenScript;
  }

  boolean isNavigating() {
    return inFlight.keySet().stream().anyMatch(Request::isNavigationRequest);
  }

  /** True while the page waits for something that is likely to change it. */
  boolean isLoading() {
    return inFlight.keySet().stream()
        .map(Request::resourceType)
        .anyMatch(type -> CODE.contains(type) || DATA.contains(type));
  }

  boolean isSettled() {
    return inFlight.entrySet().stream()
        .noneMatch(each ->
            System.nanoTime() - each.getValue() < LONG_POLL.toNanos()
                && (CODE.contains(each.getKey().resourceType())
                    || DATA.contains(each.getKey().resourceType())));
  }

  boolean hasBeenSilentFor(Duration time) {
    return inFlight.isEmpty() && System.nanoTime() - endedAt >= time.toNanos();
  }
}
