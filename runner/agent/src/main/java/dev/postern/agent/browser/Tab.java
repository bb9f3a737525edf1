package dev.postern.agent.browser;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.options.ScreenshotAnimations;
import dev.postern.agent.journal.PhaseLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A page in a fresh browser context, and the waiting that makes steps need no sleeps. */
final class Tab implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(5);
  static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
  private static final Duration NAVIGATION = Duration.ofSeconds(60);

  /** A request that is older is taken for a long poll, which settling does not wait for. */
  private static final Duration SETTLE = Duration.ofSeconds(2);

  private static final Set<String> AWAITED =
      Set.of("document", "script", "stylesheet", "fetch", "xhr");
  private static final String IDLE =
      "() => new Promise(done => requestIdleCallback(() => done(true), { timeout: 300 }))";

  /** A server-rendered React page shows its buttons before it listens to them. */
  private static final String HYDRATED =
      """
      element => !(self.__next_f || self.__NEXT_DATA__ || self.__reactRouterContext) || !element.isConnected
          || Object.keys(element).some(key => key.startsWith('__reactProps'))\
      """;

  private final Browser browser;
  private final BrowserContext context;
  private final Page page;
  private final Site site;
  private final Map<Request, Long> inFlight = new HashMap<>();
  private boolean crashed;

  Tab(Browser browser, Site site, BuiltinChecks checks, PhaseLog log) {
    this.browser = browser;
    this.site = site;
    context =
        browser.newContext(
            new Browser.NewContextOptions()
                .setViewportSize(1280, 720)
                .setAcceptDownloads(false)
                .setLocale("en-US"));
    context.setDefaultTimeout((double) PATIENCE.toMillis());
    context.setDefaultNavigationTimeout((double) NAVIGATION.toMillis());
    checks.watch(context);
    context.onConsoleMessage(
        message -> log.note("console." + message.type() + ": " + message.text()));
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

  /** Password fields, and whatever shows a known secret, are covered before the capture. */
  byte[] screenshot(boolean fullPage) throws StepFailure {
    if (!isResponsive()) {
      throw StepFailure.unmet("The page has stopped responding.");
    }
    List<Locator> covered = new ArrayList<>();
    for (Frame frame : page.frames()) {
      covered.add(frame.locator("input[type=password]"));
      if (!site.secrets().isEmpty()) {
        covered.add(
            frame.getByText(
                Pattern.compile(
                    site.secrets().stream()
                        .map(Elements::literal)
                        .collect(Collectors.joining("|")))));
        Locator fields = frame.locator("input, textarea");
        List<?> values =
            (List<?>)
                requireNonNull(
                    fields.evaluateAll(
                        "fields => fields.map(field => field.value + ' ' + field.placeholder)"));
        IntStream.range(0, values.size())
            .filter(index ->
                site.secrets().stream().anyMatch(String.valueOf(values.get(index))::contains))
            .forEach(index -> covered.add(fields.nth(index)));
      }
    }
    return page.screenshot(
        new Page.ScreenshotOptions()
            .setFullPage(fullPage)
            .setMask(covered)
            .setMaskColor("#444c56")
            .setAnimations(ScreenshotAnimations.DISABLED)
            .setTimeout((double) LONGEST_WAIT.toMillis()));
  }

  @Override
  public void close() {
    if (browser.isConnected()) {
      context.close();
    }
  }
}
