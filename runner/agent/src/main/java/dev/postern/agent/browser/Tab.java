package dev.postern.agent.browser;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import dev.postern.support.job.Builtin;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** A page, and the waiting that makes steps need no sleeps. */
final class Tab {
  static final Duration PATIENCE = Duration.ofSeconds(5);
  static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
  static final Duration NAVIGATION = Duration.ofSeconds(60);

  /** A page that has had nothing to do for this long will not change by itself. */
  private static final Duration IDLE = Duration.ofMillis(750);

  private static final Duration UNANSWERED = Duration.ofSeconds(15);

  /** Something to find out from the page. */
  interface Question<T> {
    T ask() throws StepFailure;
  }

  private final Page page;
  private final Traffic traffic;
  private final Sightings sightings;
  private boolean crashed;
  private boolean hung;

  Tab(Page page, Sightings sightings) {
    this.page = page;
    this.sightings = sightings;
    traffic = new Traffic(page);
    sightings.watch(page);
    page.onCrash(_ -> crashed = true);
  }

  Page page() {
    return page;
  }

  int status() {
    return traffic.status();
  }

  boolean isUnused() {
    return page.url().equals("about:blank") && page.opener() == null;
  }

  boolean isReadable() {
    return !hung && !page.isClosed() && !isUnused();
  }

  boolean hasCrashed() {
    return crashed;
  }

  /** Opens, reloads or goes back, and sees whether the page is fit to go on with. */
  void navigate(Consumer<Page> move) throws StepFailure {
    try {
      move.accept(page);
    } catch (PlaywrightException e) {
      // An error status with no body is for the checks to judge, and a page may send the browser
      // on.
      if (!PlaywrightErrors.summary(e)
          .matches(".*(ERR_HTTP_RESPONSE_CODE_FAILURE|interrupted by another navigation).*")) {
        throw e;
      }
    }
    settle();
    requireSound();
  }

  /** Waits, briefly, until the page has what it asked for and has done its work. */
  void settle() {
    for (int round = 0; round < 3 && isReadable(); round++) {
      try {
        page.waitForCondition(
            traffic::isSettled,
            new Page.WaitForConditionOptions().setTimeout((double) Traffic.LONG_POLL.toMillis()));
        // Not waitForFunction, whose own script takes longer to load than the wait. A hung page is
        // the next step's to report.
        var _ = askAcrossNavigation(() -> page.evaluate(Scripts.RESTED) != null);
      } catch (StepFailure _) {
        return;
      } catch (PlaywrightException e) {
        if (!(e instanceof TimeoutError || page.isClosed())) {
          throw e;
        }
      }
      if (traffic.isSettled()) {
        return;
      }
    }
  }

  /** One that began between two steps of a session has been waiting for the guard. */
  void awaitNavigation() {
    if (traffic.isNavigating()) {
      settle();
    }
  }

  /** Notes an error overlay or a blank page, and throws if that blocks. */
  void requireSound() throws StepFailure {
    if (!hung && !isReadable()) {
      return;
    }
    // A dev server sends its overlay a moment after the script that did not compile.
    if (!holds(() -> !(isBlank() || traffic.hasBrokenScript())) && ask(this::isBlank)) {
      sightings.unsound(Builtin.BLANK_PAGE, page, "is blank.");
    }
  }

  private boolean isBlank() throws StepFailure {
    return look()
        && traffic.status() / 100 == 2
        && traffic.status() != 204
        && sightings.wants(Builtin.BLANK_PAGE);
  }

  /** True if the page shows nothing. */
  @CanIgnoreReturnValue
  private boolean look() throws StepFailure {
    Object seen = page.evaluate(Scripts.LOOK);
    if (seen instanceof String overlay) {
      sightings.unsound(Builtin.ERROR_OVERLAY, page, "shows a dev server's error: " + overlay);
    }
    return Objects.equals(seen, true);
  }

  /**
   * Asks until the answer is yes. It gives up once the page is idle, and otherwise waits longer
   * while the page is loading, as when a dev server compiles the next route.
   */
  boolean holds(Question<Boolean> condition) throws StepFailure {
    long start = System.nanoTime();
    long loadedAt = start;
    for (int pause = 10; !askAcrossNavigation(condition); pause = Math.min(100, pause * 2)) {
      boolean mayRest = System.nanoTime() - start > IDLE.toNanos();
      boolean idle =
          askAcrossNavigation(() -> {
            look();
            return mayRest && isIdle();
          });
      long now = System.nanoTime();
      loadedAt = traffic.isLoading() ? now : loadedAt;
      if (idle || now - loadedAt > PATIENCE.toNanos() || now - start > LONGEST_WAIT.toNanos()) {
        if (!idle) {
          sightings.note("The page never came to rest, so the wait ran to its limit.");
        }
        return askAcrossNavigation(condition);
      }
      page.waitForTimeout(pause);
    }
    return true;
  }

  void awaitIdle() throws StepFailure {
    var _ = holds(() -> false);
  }

  private boolean isIdle() {
    return traffic.hasBeenSilentFor(IDLE)
        && page.workers().isEmpty()
        && frames().stream()
            .allMatch(
                frame -> Objects.equals(frame.evaluate(Scripts.IDLE, (int) IDLE.toMillis()), true))
        && traffic.hasBeenSilentFor(IDLE);
  }

  /** A frame that has not begun to load has nothing to show, and would never answer. */
  List<Frame> frames() {
    return page.frames().stream().filter(frame -> !frame.url().isEmpty()).toList();
  }

  private boolean askAcrossNavigation(Question<Boolean> condition) throws StepFailure {
    try {
      return ask(condition);
    } catch (PlaywrightException e) {
      if (PlaywrightErrors.isOfPassingPage(e)) {
        return false;
      }
      throw e;
    }
  }

  /** Gives up on a page that does not answer. None does while the next one is on its way. */
  @CanIgnoreReturnValue
  <T> T ask(Question<T> question) throws StepFailure {
    if (!hung) {
      try (Watchdog watchdog =
          new Watchdog(() -> traffic.isNavigating() ? NAVIGATION : UNANSWERED)) {
        try {
          return question.ask();
        } catch (PlaywrightException e) {
          hung = watchdog.hasFired();
          if (!hung) {
            throw e;
          }
        }
      }
    }
    throw StepFailure.unmet("The page has stopped responding.");
  }
}
