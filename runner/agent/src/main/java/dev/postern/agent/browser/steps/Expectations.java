package dev.postern.agent.browser.steps;

import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.SelectorEngine;
import dev.postern.agent.browser.page.Matches;
import dev.postern.agent.browser.page.PendingRequests;
import dev.postern.agent.browser.page.Scrolling;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.page.TextMatcher;
import dev.postern.agent.browser.page.Wait;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.ElementState;
import dev.postern.proto.Expect;
import dev.postern.support.job.StepValues;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * The expect steps that follow one action. Each is met as soon as it is true, so that it can catch
 * what a page shows only briefly. Before the next action they are confirmed, since a page that has
 * not settled may take them back.
 */
final class Expectations {
  private static final int MAX_HIDDEN = 20;
  private static final int MAX_ALERTS = 5;

  /** The input may be meant for a toast. */
  private static final int SCREENS_BEFORE_INPUT = 10;

  /** What the steps after the expectations do with the page. */
  enum Next {
    INPUT,
    /** No input, but a picture for example. */
    LOOK,
    /** They leave it, or there are none. */
    NOTHING
  }

  /** Why an expectation that has held must be checked again. */
  private enum RecheckReason {
    NONE,
    /**
     * It came true while a request was under way, as when a page shows a change before it is saved.
     */
    UNANSWERED,
    /** It came true with no request, which a page may make a moment later. */
    UNSENT,
    /**
     * It was true before the action too, or is an address or a value, which a page may yet correct.
     */
    UNCHANGED,
    /** A count, to which more may be added. */
    GROWING,
    ABSENCE
  }

  private record Held(
      int step,
      Expectation expectation,
      RecheckReason reason,
      boolean wasTrueBefore,
      PageState pageState) {}

  /** How the page stood when an expectation held. */
  private record PageState(String url, boolean awaitedAnswer, boolean wasRefused) {}

  private final RequirementRun run;
  private final TextMatcher texts;
  private final IntConsumer onStep;
  private final Set<Expect> trueBefore = new HashSet<>();
  private final List<Held> held = new ArrayList<>();
  private List<Expect> following = List.of();
  private boolean afterInput;

  private boolean sawElement;

  /**
   * {@code onStep} hears the number of each step that is confirmed, which a failure is then about.
   */
  Expectations(RequirementRun run, TextMatcher texts, IntConsumer onStep) {
    this.run = run;
    this.texts = texts;
    this.onStep = onStep;
  }

  /** {@code following} are the expectations that come after it. */
  void inputBegins(List<Expect> following) {
    afterInput = true;

    run.tab().requests().inputBegins();
    this.following = following;
  }

  /**
   * Notes which of them hold already. No sooner, since what the input is for may still be on its
   * way.
   */
  void inputIsReady() {
    following.stream().filter(this::isTrueNow).forEach(trueBefore::add);
    following = List.of();
  }

  private boolean isTrueNow(Expect expect) {
    try {
      return run.tab().askAcrossNavigation(new Expectation(run, texts, expect, expect)::isTrue);
    } catch (StepFailure | PlaywrightException _) {
      // It fails in its own turn.
      return false;
    }
  }

  void check(int step, Expect expect, Expect written) throws StepFailure {
    Tab tab = run.tab();
    Expectation expectation = new Expectation(run, texts, expect, written);
    boolean absence = StepValues.isOfAbsence(expect);
    boolean wasTrueBefore = afterInput ? trueBefore.contains(expect) : absence;
    if (!tab.askAcrossNavigation(expectation::isTrue)) {
      if (absence && wasTrueBefore) {
        var _ = tab.holds(() -> expectation.isTrue() || showsAlert(expectation));
        requireSoon(expectation);
      } else {
        expectation.await();
      }
      // The steps describe one state after another, and those so far are past.
      held.replaceAll(each ->
          each.reason() == RecheckReason.ABSENCE
              ? each
              : new Held(
                  each.step(), each.expectation(), RecheckReason.NONE, false, each.pageState()));
    }
    expectation.point();
    // The site's own header and menu are on its page of a missing address too.
    sawElement |=
        !absence && !wasTrueBefore && (StepValues.namesElement(expect) || expect.hasTitle());
    PendingRequests requests = tab.requests();
    PageState pageState =
        new PageState(tab.page().url(), requests.awaitsAnswer(), requests.inputWasRefused());
    held.add(
        new Held(
            step, expectation, reasonToRecheck(expect, wasTrueBefore), wasTrueBefore, pageState));
  }

  private RecheckReason reasonToRecheck(Expect expect, boolean wasTrueBefore) throws StepFailure {
    if (StepValues.isOfAbsence(expect)) {
      return RecheckReason.ABSENCE;
    }
    if (wasTrueBefore
        || expect.hasUrl()
        || expect.hasUrlContains()
        || (afterInput && expect.hasValue())) {
      return RecheckReason.UNCHANGED;
    }
    if (expect.hasCount()) {
      return RecheckReason.GROWING;
    }
    boolean requested = run.tab().requests().hasFollowedInput();
    // A spinner and a disabled button are meant to go when the answer comes.
    if (!afterInput
        || expect.getState() == ElementState.ELEMENT_STATE_DISABLED
        || run.tab().looksBusy()) {
      return RecheckReason.NONE;
    }
    return requested ? RecheckReason.UNANSWERED : RecheckReason.UNSENT;
  }

  /**
   * True if an alert that no step expected has come up. It would go by itself, and pass for absent.
   */
  private boolean showsAlert(Expectation absence) throws StepFailure {
    if (absence.matches().isEmpty()
        || !run.tab().requests().isSettled()
        || absence.matches().get().count() == 0
        || absence.matches().get().locator().locator(SelectorEngine.ALERTING).count() == 0) {
      return false;
    }
    for (Held each : held) {
      Optional<Matches> expected = each.expectation().matches();
      if (each.reason() != RecheckReason.ABSENCE
          && expected.isPresent()
          && expected.get().locator().locator(SelectorEngine.ALERTING).count() > 0) {
        return false;
      }
    }
    return !run.tab().looksBusy();
  }

  boolean isEmpty() {
    return held.isEmpty();
  }

  /** True if one of them has found something new, as on a page that says "Not found". */
  boolean sawElement() {
    return sawElement;
  }

  /**
   * Lets the page settle, and throws for one that it has taken back. Then it is ready for the next
   * action.
   */
  void confirm(Next next) throws StepFailure {
    Tab tab = run.tab();
    try {
      if (afterInput && tab.requests().hasFollowedInput()) {
        tab.settle();
      }
      if (tab.isReadable()) {
        confirmAnswered(tab, next == Next.INPUT);
        confirmUnchanged(tab);
        confirmAbsences(tab, next);
      }
    } finally {
      held.clear();
      trueBefore.clear();
      afterInput = false;
      sawElement = false;
    }
  }

  private void confirmAnswered(Tab tab, boolean inputFollows) throws StepFailure {
    List<Held> shown = with(RecheckReason.UNANSWERED, RecheckReason.UNSENT);
    if (!with(RecheckReason.UNSENT).isEmpty() && !inputFollows) {
      // No longer than that, since a toast goes by itself.
      if (tab.await(Wait.SAVE, tab.requests()::inputWasRefused)) {
        tab.settle();
      }
    }
    boolean slow = !shown.isEmpty() && !inputFollows && tab.requests().isSaving();
    if (slow) {
      tab.awaitSaved();
      tab.settle();
    }
    for (Held each : shown) {
      // A page that says "Saved" once it has its answer may then move on.
      boolean mayBeUndone =
          each.reason() == RecheckReason.UNANSWERED
              && !slow
              && (each.pageState().awaitedAnswer()
                  || each.pageState().url().equals(tab.page().url()));
      if (mayBeUndone || (tab.requests().inputWasRefused() && !each.pageState().wasRefused())) {
        recheck(each);
      }
    }
  }

  private void confirmUnchanged(Tab tab) throws StepFailure {
    List<Held> steady = with(RecheckReason.UNCHANGED, RecheckReason.GROWING);
    if (steady.isEmpty()) {
      return;
    }
    onStep.accept(steady.getFirst().step());
    var _ = tab.await(Wait.STEADY, () -> false);
    for (Held each : steady) {
      // A toast that was counted may have gone by now.
      if (each.reason() == RecheckReason.UNCHANGED
          || tab.askAcrossNavigation(
              () -> each.expectation().matches().orElseThrow().count() > 0)) {
        recheck(each);
      }
    }
  }

  private void confirmAbsences(Tab tab, Next next) throws StepFailure {
    List<Held> absences = with(RecheckReason.ABSENCE);
    if (absences.isEmpty()) {
      return;
    }
    for (Held each : absences) {
      Optional<Matches> matches = each.expectation().matches();
      for (int hidden = 0;
          matches.isPresent()
              && hidden < MAX_HIDDEN
              && tab.askAcrossNavigation(matches.get()::scrollToHidden);
          hidden++) {
        tab.rest();
      }
    }
    onStep.accept(absences.getFirst().step());
    awaitAbsences(tab, absences, next == Next.INPUT);
    for (Held each : absences) {
      recheck(each);
    }
    // A page may answer the window's scrolling with a dialog, which later steps would not expect.
    Scrolling scrolling = new Scrolling(tab, next == Next.NOTHING);
    if (scrolling.mayShowMore()
        && scrolling.finds(
            () -> !scrolledInto(absences).isEmpty(),
            next == Next.INPUT ? SCREENS_BEFORE_INPUT : Scrolling.MAX_SCREENS)) {
      for (Held each : tab.ask(() -> scrolledInto(absences))) {
        onStep.accept(each.step());
        each.expectation().await();
      }
    }
  }

  private void awaitAbsences(Tab tab, List<Held> absences, boolean inputFollows)
      throws StepFailure {
    Wait wait = inputFollows ? Wait.ABSENCE_BEFORE_INPUT : Wait.ABSENCE;
    for (int alerts = 0;
        alerts < MAX_ALERTS && tab.await(wait, () -> alerted(absences).isPresent());
        alerts++) {
      Optional<Held> alerted = tab.ask(() -> alerted(absences));
      if (alerted.isPresent()) {
        onStep.accept(alerted.get().step());
        requireSoon(alerted.get().expectation());
      }
    }
  }

  private static List<Held> scrolledInto(List<Held> absences) throws StepFailure {
    List<Held> present = new ArrayList<>();
    for (Held each : absences) {
      Optional<Matches> matches = each.expectation().matches();
      if (matches.isPresent()
          && matches.get().locator().locator(SelectorEngine.SCROLLED).count() > 0) {
        present.add(each);
      }
    }
    return present;
  }

  private Optional<Held> alerted(List<Held> absences) throws StepFailure {
    for (Held each : absences) {
      if (each.wasTrueBefore() && showsAlert(each.expectation())) {
        return Optional.of(each);
      }
    }
    return Optional.empty();
  }

  private void requireSoon(Expectation absence) throws StepFailure {
    if (!run.tab().await(Wait.STEADY, absence::isTrue)) {
      absence.require();
    }
  }

  private void recheck(Held each) throws StepFailure {
    onStep.accept(each.step());
    if (!run.tab().askAcrossNavigation(each.expectation()::isTrue)) {
      try {
        each.expectation().await();
      } catch (StepFailure e) {
        throw e.within("", " It had held before the page settled.");
      }
    }
  }

  private List<Held> with(RecheckReason... reasons) {
    return held.stream().filter(each -> List.of(reasons).contains(each.reason())).toList();
  }
}
