package dev.postern.agent.browser.page;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.options.WaitUntilState;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.CallTimeout;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.driver.SelectorEngine;
import dev.postern.agent.browser.page.PendingWork.Kind;
import dev.postern.support.job.Builtin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** A page, and the waiting that makes steps need no sleeps. */
public final class Tab {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);
  public static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  public static final WaitUntilState OPENED = WaitUntilState.DOMCONTENTLOADED;
  public static final Consumer<Page> RELOAD =
      page -> page.reload(new Page.ReloadOptions().setWaitUntil(OPENED));

  /** Runs before a page's own scripts, to note the work that waits ask about. */
  public static final String WATCH = Scripts.read(Tab.class, "watch.js");

  private static final Duration UNANSWERED = Duration.ofSeconds(15);
  private static final Duration LONGEST_SAVE = Duration.ofSeconds(10);
  private static final int MAX_NAMED = 3;
  private static final String RESTED =
      "async () => (await self[Symbol.for('postern')]?.rested(), true)";
  private static final String WORK = "() => self[Symbol.for('postern')]?.work()";
  private static final String OVERLAY = Scripts.read(Tab.class, "overlay.js");

  /** Something to find out from the page. */
  public interface Question<T> {
    T ask() throws StepFailure;
  }

  private final Page page;
  private final PendingRequests requests;
  private final PageProblems problems;
  private volatile Optional<Duration> timeout = Optional.empty();
  private boolean crashed;
  private boolean hung;
  private boolean lostAnswer;
  private boolean ending;
  private String rested = "";

  /** {@code isOfApplication} tells the URLs of the application from those of third parties. */
  public Tab(Page page, PageProblems problems, Predicate<String> isOfApplication) {
    this.page = page;
    this.problems = problems;
    requests = new PendingRequests(page, isOfApplication);
    problems.watch(page);
    page.onCrash(_ -> crashed = true);
    page.onRequestFailed(request -> {
      if (!lostAnswer && request.existingResponse() != null) {
        noteLostAnswer();
      }
    });
  }

  public Page page() {
    return page;
  }

  public AppUnderTest app() {
    return problems.app();
  }

  public PendingRequests requests() {
    return requests;
  }

  /** Of the page that is opened next, or 0. It is then no server error. */
  public void expectStatus(int status) {
    problems.expectStatus(status);
  }

  public int status() {
    return requests.status();
  }

  /** For the waits from now on. Empty means the default. */
  public void setTimeout(Optional<Duration> timeout) {
    this.timeout = timeout;
  }

  public Duration timeout() {
    return timeout.orElse(Wait.DEFAULT_TIMEOUT);
  }

  public boolean isUnused() {
    return page.url().equals("about:blank") && page.opener() == null;
  }

  public boolean isReadable() {
    return !hung && !page.isClosed() && !isUnused();
  }

  /**
   * A context's recordings would wait for ever for a page that began to spin as it loaded, and for
   * the headers of an answer that was cut off with its frame. Only the page's end stops that.
   */
  public void unblockRecordings() {
    ending = true;
    if (hung || lostAnswer) {
      page.close();
    }
  }

  private void noteLostAnswer() {
    lostAnswer = true;
    try {
      if (ending) {
        page.close();
      }
    } catch (PlaywrightException _) {
      // Its context has closed meanwhile.
    }
  }

  public boolean hasCrashed() {
    return crashed;
  }

  /**
   * Opens, reloads or goes back, and sees whether the page is usable. {@code move} must not wait
   * for the load event, which one picture can hold up for ever.
   */
  public void navigate(Consumer<Page> move) throws StepFailure {
    page.setDefaultNavigationTimeout((double) timeout().toMillis());
    try {
      move.accept(page);
    } catch (TimeoutError _) {
      throw timedOut(
          requests.work(app()::excerptOfUrl).stream()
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
    requireUsable();
  }

  /** Waits, briefly, until the page has what it asked for and has done its work. */
  public void settle() {
    for (int round = 0; round < 3 && isReadable(); round++) {
      awaitEvents(requests::isSettled, Wait.THINK_TIME);
      rest();
      if (requests.isSettled()) {
        return;
      }
    }
  }

  /** Waits until the page has drawn what it was doing, and not for the network. */
  public void rest() {
    try {
      // Not waitForFunction, whose own script takes longer to load than the wait.
      var _ = isReadable() && askAcrossNavigation(() -> page.evaluate(RESTED) != null);
    } catch (StepFailure _) {
      // A hung page is the next step's to report.
    } catch (PlaywrightException e) {
      if (!page.isClosed()) {
        throw e;
      }
    }
  }

  public void awaitPictures() {
    awaitEvents(requests::hasWhatItShows, Wait.THINK_TIME);
  }

  public void awaitSaved() {
    awaitEvents(() -> !requests.isSaving(), Comparators.min(LONGEST_SAVE, timeout()));
  }

  /** Before an input, since a button may be drawn before the script that listens to it has come. */
  public void awaitScripts() throws StepFailure {
    if (requests.isSettled() && !requests.awaitsCode()) {
      return;
    }
    awaitEvents(() -> !requests.awaitsCode(), Wait.IDLE);
    var _ = await(Wait.SCRIPTS, () -> !requests.awaitsCode());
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
  public void awaitNavigation() {
    if (requests.isNavigating()) {
      settle();
    }
  }

  /** Notes an error overlay or a blank page, and throws if that blocks. */
  public void requireUsable() throws StepFailure {
    if (!hung && !isReadable()) {
      return;
    }
    // A dev server sends its overlay a moment after the script that did not compile.
    var _ =
        holdsSoon(() -> {
          requireNoOverlay();
          return !requests.hasBrokenScript();
        });
    if (!holds(() -> !isBlank())) {
      problems.unusable(Builtin.BLANK_PAGE, page, "is blank.");
    }
  }

  private boolean isBlank() {
    return requests.status() / 100 == 2
        && requests.status() != 204
        && problems.wants(Builtin.BLANK_PAGE)
        && page.locator(SelectorEngine.NOT_BLANK).count() == 0;
  }

  private void requireNoOverlay() throws StepFailure {
    if (page.evaluate(OVERLAY) instanceof String overlay) {
      problems.unusable(Builtin.ERROR_OVERLAY, page, "shows a dev server's error: " + overlay);
    }
  }

  public boolean looksBusy() throws StepFailure {
    return askAcrossNavigation(() -> page.locator(SelectorEngine.BUSY).count() > 0);
  }

  /**
   * Asks until the answer is yes, or the page has no work left that could make it so.
   *
   * @throws StepFailure as unverified, if time runs out first
   */
  public boolean holds(Question<Boolean> condition) throws StepFailure {
    return await(Wait.CHANGE, condition);
  }

  /** As {@link #holds}, for what a step can do without. It gives up sooner, and in silence. */
  public boolean holdsSoon(Question<Boolean> condition) throws StepFailure {
    return await(Wait.BRIEF, condition);
  }

  /** Asks for as long as the page has work of the kind that this wait is for. */
  public boolean await(Wait wait, Question<Boolean> condition) throws StepFailure {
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
            if (frame.evaluate(WORK) instanceof List<?> reported) {
              for (Object each : reported) {
                PendingWork.parse(each).ifPresent(work::add);
                if (each instanceof String script) {
                  requests.forget(script);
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
    work.addAll(requests.work(app()::excerptOfUrl));
    return work;
  }

  private StepFailure timedOut(List<PendingWork> work) {
    problems.note("The page never came to rest, so the wait ran to its limit.");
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

  /** As {@link #holds}, until the question has an answer. Empty if it never has. */
  public <T> Optional<T> awaitAnswer(Question<Optional<T>> question) throws StepFailure {
    AtomicReference<Optional<T>> found = new AtomicReference<>(Optional.empty());
    var _ =
        holds(() -> {
          found.set(question.ask());
          return requireNonNull(found.get()).isPresent();
        });
    return requireNonNull(found.get());
  }

  /** Learns what the policy covers now, with selectors that reach across shadow roots as well. */
  public void readCovered() throws StepFailure {
    for (Locator elements : app().cover().locators(frames())) {
      try {
        run(() -> app().cover().read(elements));
      } catch (PlaywrightException _) {
        // A page that has gone has reported its own.
      }
    }
  }

  /** Waits for the answers and the short timers that may still fill the page. */
  public void awaitRest() throws StepFailure {
    if (!rested.equals(page.url())) {
      var _ = await(Wait.ABSENCE_BEFORE_INPUT, () -> false);
      rested = page.url();
    }
  }

  public void awaitIdle() throws StepFailure {
    var _ = holds(() -> false);
  }

  /** A frame that has not begun to load has nothing to show, and would never answer. */
  public List<Frame> frames() {
    return page.frames().stream().filter(frame -> !frame.url().isEmpty()).toList();
  }

  /** False if the page went away in the middle of the question. */
  public boolean askAcrossNavigation(Question<Boolean> condition) throws StepFailure {
    try {
      return ask(condition);
    } catch (PlaywrightException e) {
      if (PlaywrightErrors.isOfPassingPage(e)) {
        return false;
      }
      throw e;
    }
  }

  /** As {@link #ask}, for a call with no result. */
  public void run(Runnable call) throws StepFailure {
    ask(() -> {
      call.run();
      return true;
    });
  }

  /** Gives up on a page that does not answer. None does while the next one is on its way. */
  @CanIgnoreReturnValue
  public <T> T ask(Question<T> question) throws StepFailure {
    if (!hung) {
      try (CallTimeout timer =
          new CallTimeout(() -> requests.isNavigating() ? timeout() : answerLimit())) {
        try {
          return question.ask();
        } catch (PlaywrightException e) {
          hung = timer.hasFired();
          if (!hung) {
            throw e;
          }
        }
      }
    }
    throw requests.isNavigating()
        ? timedOut(requests.work(app()::excerptOfUrl))
        : StepFailure.timedOut(answerLimit(), "The page has stopped responding.");
  }

  private Duration answerLimit() {
    return Comparators.max(UNANSWERED, timeout.orElse(UNANSWERED));
  }
}
