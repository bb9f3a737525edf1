package dev.postern.agent.browser;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.TimeoutError;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** A page in a fresh browser context, and the waiting that makes steps need no sleeps. */
final class Tab {
  static final Duration PATIENCE = Duration.ofSeconds(5);
  static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
  private static final Duration NAVIGATION = Duration.ofSeconds(60);

  /** A request that is older is taken for a long poll, which settling does not wait for. */
  private static final Duration SETTLE = Duration.ofSeconds(2);

  private static final Set<String> AWAITED =
      Set.of("document", "script", "stylesheet", "fetch", "xhr");
  private static final String IDLE =
      "() => new Promise(done => requestIdleCallback(() => done(true), { timeout: 300 }))";

  /**
   * A server-rendered React page shows its buttons before it listens to them. It polls by itself,
   * since Playwright's polling needs eval, which a page's security policy may forbid.
   */
  private static final String HYDRATED =
      """
      element => new Promise(function look(done) {
        const ready = !(self.__next_f || self.__NEXT_DATA__ || self.__reactRouterContext) || !element.isConnected
          || Object.keys(element).some(key => key.startsWith('__reactProps'));
        ready ? done(true) : setTimeout(look, 10, done);
      })\
      """;

  private final Browser browser;
  private final Page page;
  private final Map<Request, Long> inFlight = new HashMap<>();
  private boolean crashed;

  Tab(Browser browser, BrowserContext context) {
    this.browser = browser;
    context.setDefaultTimeout((double) PATIENCE.toMillis());
    context.setDefaultNavigationTimeout((double) NAVIGATION.toMillis());
    page = context.newPage();
    page.onCrash(_ -> crashed = true);
    page.onRequest(request -> {
      if (AWAITED.contains(request.resourceType())) {
        inFlight.put(request, System.nanoTime());
      }
    });
    page.onRequestFinished(inFlight::remove);
    page.onRequestFailed(inFlight::remove);
  }

  Page page() {
    return page;
  }

  boolean isBlank() {
    return page.url().equals("about:blank");
  }

  boolean isBroken() {
    return crashed || !browser.isConnected();
  }

  /** True while the page waits for something that may yet change it. */
  boolean isLoading() {
    return !inFlight.isEmpty();
  }

  void open(String url) {
    inFlight.clear();
    try {
      page.navigate(url);
    } catch (PlaywrightException e) {
      // An error status with no body. The built-in check and the expectations judge that.
      if (!PlaywrightErrors.summary(e).contains("ERR_HTTP_RESPONSE_CODE_FAILURE")) {
        throw e;
      }
    }
    settle();
  }

  /** Waits, briefly, until the page has what it asked for and has done its work. */
  void settle() {
    for (int round = 0; round < 3 && !isBlank(); round++) {
      tolerate(() ->
          page.waitForCondition(
              this::isQuiet,
              new Page.WaitForConditionOptions().setTimeout((double) SETTLE.toMillis())));
      tolerate(() -> page.waitForFunction(IDLE));
      if (isQuiet()) {
        return;
      }
    }
  }

  private boolean isQuiet() {
    return inFlight.values().stream()
        .allMatch(since -> System.nanoTime() - since > SETTLE.toNanos());
  }

  void awaitHydration(Locator element) {
    tolerate(() -> page.waitForFunction(HYDRATED, element.elementHandle()));
  }

  /** Some of Playwright's calls have no timeout, and never return from a page that spins. */
  boolean isResponsive() {
    return tolerate(() -> page.waitForFunction("true"));
  }

  @CanIgnoreReturnValue
  private static boolean tolerate(Runnable waiting) {
    try {
      waiting.run();
      return true;
    } catch (TimeoutError _) {
      return false;
    }
  }
}
