package dev.postern.agent.browser;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.options.WaitUntilState;
import dev.postern.agent.browser.PendingWork.Kind;
import dev.postern.support.job.Builtin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** A page, and the waiting that makes steps need no sleeps. */
final class Tab {
  static final Duration PATIENCE = Duration.ofSeconds(5);
  static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  static final WaitUntilState OPENED = WaitUntilState.DOMCONTENTLOADED;
  static final Consumer<Page> RELOAD =
      page -> page.reload(new Page.ReloadOptions().setWaitUntil(OPENED));

  private static final Duration UNANSWERED = Duration.ofSeconds(15);
  private static final Duration LONGEST_SAVE = Duration.ofSeconds(10);
  private static final int MAX_NAMED = 3;

  /** Something to find out from the page. */
  interface Question<T> {
    T ask() throws StepFailure;
  }

  private final Page page;
  private final PendingRequests traffic;
  private final PageProblems sightings;
  private volatile Optional<Duration> timeout = Optional.empty();
  private boolean crashed;
  private boolean hung;

  Tab(Page page, PageProblems sightings) {
    this.page = page;
    this.sightings = sightings;
    traffic = new PendingRequests(page);
    sightings.watch(page);
    page.onCrash(_ -> crashed = true);
  }

  Page page() {
    return page;
  }

  PendingRequests traffic() {
    return traffic;
  }

  /** Of the page that is opened next, or 0. It is then no server error. */
  void expectStatus(int status) {
    sightings.expectStatus(status);
  }

  int status() {
    return traffic.status();
  }

  /** For the waits from now on. Empty means the default. */
  void setTimeout(Optional<Duration> timeout) {
    this.timeout = timeout;
  }

  Duration timeout() {
    return timeout.orElse(Wait.DEFAULT_TIMEOUT);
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

  /**
   * Opens, reloads or goes back, and sees whether the page is fit to go on with. {@code move} must
   * not wait for the load event, which one picture can hold up for ever.
   */
  void navigate(Consumer<Page> move) throws StepFailure {
    page.setDefaultNavigationTimeout((double) timeout().toMillis());
    try {
      move.accept(page);
    } catch (TimeoutError _) {
      throw timedOut(
          traffic.work(sightings::address).stream()
              .filter(work -> work.kind() != Kind.CHANGE)
              .toList());
    } catch (PlaywrightException e) {
      // An error status with no body is for the checks to judge, and a page may send the browser
      // on.
      if (!PlaywrightErrors.summary(e)
          .matches(".*(ERR_HTTP_RESPONSE_CODE_FAILURE|interrupted by another navigation).*")) {
        throw e;
      }
    }
    awaitPictures();
    settle();
    requireSound();
  }

  /** Waits, briefly, until the page has what it asked for and has done its work. */
  void settle() {
    for (int round = 0; round < 3 && isReadable(); round++) {
      awaitEvents(traffic::isSettled, Wait.MOMENT);
      rest();
      if (traffic.isSettled()) {
        return;
      }
    }
  }

  /** Waits until the page has drawn what it was doing, and not for the network. */
  void rest() {
    try {
      // Not waitForFunction, whose own script takes longer to load than the wait.
      var _ = isReadable() && askAcrossNavigation(() -> page.evaluate(Scripts.RESTED) != null);
    } catch (StepFailure _) {
      // A hung page is the next step's to report.
    } catch (PlaywrightException e) {
      if (!page.isClosed()) {
        throw e;
      }
    }
  }

  void awaitPictures() {
    awaitEvents(traffic::hasWhatItShows, Wait.MOMENT);
  }

  void awaitSaved() {
    awaitEvents(() -> !traffic.isSaving(), Comparators.min(LONGEST_SAVE, timeout()));
  }

  /** Before an input, since a button may be drawn before the script that listens to it has come. */
  void awaitScripts() throws StepFailure {
    if (traffic.isSettled() && !traffic.awaitsCode()) {
      return;
    }
    awaitEvents(() -> !traffic.awaitsCode(), Wait.IDLE);
    var _ = await(Wait.SCRIPTS, () -> !traffic.awaitsCode());
    settle();
  }

  /** For a condition that needs no call to the browser. It may also become true as time passes. */
  private void awaitEvents(BooleanSupplier condition, Duration limit) {
    for (long start = System.nanoTime();
        !page.isClosed()
            && !condition.getAsBoolean()
            && System.nanoTime() - start < limit.toNanos(); ) {
      try {
        page.waitForCondition(condition, new Page.WaitForConditionOptions().setTimeout(250));
      } catch (PlaywrightException e) {
        if (!(e instanceof TimeoutError || page.isClosed())) {
          throw e;
        }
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
    var _ =
        holdsSoon(() -> {
          requireNoOverlay();
          return !traffic.hasBrokenScript();
        });
    if (!holds(() -> !isBlank())) {
      sightings.unsound(Builtin.BLANK_PAGE, page, "is blank.");
    }
  }

  private boolean isBlank() {
    return traffic.status() / 100 == 2
        && traffic.status() != 204
        && sightings.wants(Builtin.BLANK_PAGE)
        && page.locator(Engine.NOT_BLANK).count() == 0;
  }

  private void requireNoOverlay() throws StepFailure {
    if (page.evaluate(Scripts.OVERLAY) instanceof String overlay) {
      sightings.unsound(Builtin.ERROR_OVERLAY, page, "shows a dev server's error: " + overlay);
    }
  }

  boolean looksBusy() throws StepFailure {
    return askAcrossNavigation(() -> page.locator(Engine.BUSY).count() > 0);
  }

  /**
   * Asks until the answer is yes, or the page has no work left that could make it so.
   *
   * @throws StepFailure as unverified, if time runs out first
   */
  boolean holds(Question<Boolean> condition) throws StepFailure {
    return await(Wait.CHANGE, condition);
  }

  /** As {@link #holds}, for what a step can do without. It gives up sooner, and in silence. */
  boolean holdsSoon(Question<Boolean> condition) throws StepFailure {
    return await(Wait.BRIEF, condition);
  }

  /** Asks for as long as the page has work of the kind that this wait is for. */
  boolean await(Wait wait, Question<Boolean> condition) throws StepFailure {
    long start = System.nanoTime();
    long endingAt = start;
    boolean hadWork = false;
    // What has only just been asked for is given time to begin.
    Duration least = wait == Wait.CHANGE || wait == Wait.BRIEF ? Wait.IDLE : Duration.ZERO;
    for (int pause = 10; !askAcrossNavigation(condition); pause = Math.min(100, pause * 2)) {
      if (!least.isZero()) {
        var _ =
            askAcrossNavigation(() -> {
              requireNoOverlay();
              return true;
            });
      }
      if (System.nanoTime() - start >= least.toNanos()) {
        List<PendingWork> work = work();
        Duration waited = Duration.ofNanos(System.nanoTime() - start);
        List<PendingWork> awaited =
            awaited(wait, work, waited, Duration.ofNanos(System.nanoTime() - endingAt));
        // Twice, after work has been seen, since its end may be about to start more.
        if (awaited.isEmpty() && !hadWork) {
          return askAcrossNavigation(condition);
        }
        hadWork = !awaited.isEmpty();
        if (hadWork && waited.compareTo(timeout()) >= 0) {
          boolean held = askAcrossNavigation(condition);
          if (held || wait == Wait.BRIEF) {
            return held;
          }
          throw timedOut(awaited);
        }
        if (awaited.stream().anyMatch(wait::isRenewedBy)) {
          endingAt = System.nanoTime();
        }
      }
      page.waitForTimeout(pause);
    }
    return true;
  }

  /** The page is searched for a spinner only if that would decide it. */
  private List<PendingWork> awaited(
      Wait wait, List<PendingWork> work, Duration waited, Duration sinceEnding) throws StepFailure {
    Function<Boolean, List<PendingWork>> given =
        busy ->
            work.stream()
                .filter(
                    each -> wait.isFor(each, new Wait.Progress(waited, sinceEnding, timeout, busy)))
                .toList();
    return given.apply(given.apply(false).isEmpty() && !given.apply(true).isEmpty() && looksBusy());
  }

  private List<PendingWork> work() throws StepFailure {
    List<PendingWork> work = new ArrayList<>();
    boolean answered =
        askAcrossNavigation(() -> {
          for (Frame frame : frames()) {
            if (frame.evaluate(Scripts.WORK) instanceof List<?> reported) {
              for (Object each : reported) {
                PendingWork.parse(each).ifPresent(work::add);
                if (each instanceof String script) {
                  traffic.forget(script);
                }
              }
            }
          }
          return true;
        });
    if (!answered) {
      work.add(new PendingWork(Kind.CODE, "another page", Duration.ZERO, false));
    }
    // Last, so that it has the requests that the page made meanwhile.
    work.addAll(traffic.work(sightings::address));
    return work;
  }

  private StepFailure timedOut(List<PendingWork> work) {
    sightings.note("The page never came to rest, so the wait ran to its limit.");
    List<String> named =
        work.stream()
            .filter(each ->
                each.kind() != Kind.CHANGE
                    || work.stream().allMatch(other -> other.kind() == Kind.CHANGE))
            .sorted(Comparator.comparing(PendingWork::kind))
            .map(PendingWork::description)
            .distinct()
            .toList();
    return StepFailure.timedOut(
        timeout(),
        named.isEmpty()
            ? "The page had not loaded."
            : "The page was still waiting for "
                + String.join(", ", named.subList(0, Math.min(MAX_NAMED, named.size())))
                + (named.size() > MAX_NAMED
                    ? " and " + (named.size() - MAX_NAMED) + " more."
                    : "."));
  }

  void awaitIdle() throws StepFailure {
    var _ = holds(() -> false);
  }

  /** A frame that has not begun to load has nothing to show, and would never answer. */
  List<Frame> frames() {
    return page.frames().stream().filter(frame -> !frame.url().isEmpty()).toList();
  }

  /** False if the page went away in the middle of the question. */
  boolean askAcrossNavigation(Question<Boolean> condition) throws StepFailure {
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
          new Watchdog(() ->
              traffic.isNavigating()
                  ? timeout()
                  : Comparators.max(UNANSWERED, timeout.orElse(UNANSWERED)))) {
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
    throw traffic.isNavigating()
        ? timedOut(traffic.work(sightings::address))
        : StepFailure.timedOut(
            Comparators.max(UNANSWERED, timeout.orElse(UNANSWERED)),
            "The page has stopped responding.");
  }
}
