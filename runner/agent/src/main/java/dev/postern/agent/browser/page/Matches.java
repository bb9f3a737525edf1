package dev.postern.agent.browser.page;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.SelectorEngine;
import dev.postern.proto.Element;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** What an element of a step matches on a page, as the page is each time that it is asked. */
public final class Matches {
  private static final int MAX_FRAMES = 20;
  private static final AtomicInteger ROUNDS = new AtomicInteger();

  private final Tab tab;
  private final Element element;
  private final boolean hiddenToo;
  private final Elements.TextMatch match;
  private final int round = ROUNDS.incrementAndGet();

  /** The frame that had matches when they were last counted. */
  private Frame frame;

  /** {@code hiddenToo} counts only for a selector or a test id. */
  public Matches(Tab tab, Element element, boolean hiddenToo, Elements.TextMatch match) {
    this.match = match;
    this.tab = tab;
    this.element = element;
    this.hiddenToo = hiddenToo;
    frame = tab.page().mainFrame();
  }

  public Locator locator() throws StepFailure {
    return in(frame, match);
  }

  private Locator in(Frame where, Elements.TextMatch match) throws StepFailure {
    Locator all = Elements.locate(where, element, match);
    return Elements.namesMarkup(element) && !hiddenToo ? Elements.visible(all) : all;
  }

  /**
   * A person cannot tell a frame from its page, so the frames are searched when the page has none.
   */
  public int count() throws StepFailure {
    frame = tab.page().mainFrame();
    int count = locator().count();
    if (count > 0 || element.hasFrame() || element.hasSelector() || element.hasTestId()) {
      return count;
    }
    for (Frame inner :
        tab.frames().stream()
            .filter(each -> each.parentFrame() != null)
            .limit(MAX_FRAMES)
            .toList()) {
      count = in(inner, match).count();
      if (count > 0 && isSeen(inner)) {
        frame = inner;
        return count;
      }
    }
    return 0;
  }

  private static boolean isSeen(Frame frame) {
    Frame parent = frame.parentFrame();
    return parent == null
        || (frame.frameElement().querySelector(SelectorEngine.SEEN) != null && isSeen(parent));
  }

  /**
   * Of several, a person means one that is seen, is not behind a dialog, and says no more than the
   * step does.
   */
  public Optional<Locator> one() throws StepFailure {
    int count = count();
    if (count <= 1) {
      return count == 0 ? Optional.empty() : Optional.of(locator());
    }
    Locator seen = Elements.visible(locator());
    Locator exact = Elements.visible(in(frame, Elements.TextMatch.WHOLE));
    List<Locator> choices =
        seen.locator(SelectorEngine.REACHABLE).count() > 0
            ? List.of(
                seen.locator(SelectorEngine.REACHABLE), exact.locator(SelectorEngine.REACHABLE))
            : List.of(seen, exact);
    return choices.stream().filter(choice -> choice.count() == 1).findFirst();
  }

  /**
   * Scrolls to the next hidden match that is out of the window, in case it fades in. False if there
   * is none.
   */
  @CanIgnoreReturnValue
  public boolean scrollToHidden() throws StepFailure {
    return Elements.inMarkup(tab.page().mainFrame(), element.toBuilder().clearNth().build())
            .locator(SelectorEngine.selector("scrollTo", Map.of("round", round)))
            .count()
        > 0;
  }

  /** Waits for a condition that needs matches, and scrolls to them as a person would. */
  public boolean await(Tab.Question<Boolean> condition) throws StepFailure {
    Tab.Question<Boolean> scrolling =
        () -> condition.ask() || (scrollToHidden() && condition.ask());
    return tab.holds(scrolling)
        || (tab.askAcrossNavigation(() -> count() == 0)
            && new Scrolling(tab, true).finds(() -> count() > 0, Scrolling.MAX_SCREENS)
            && tab.holds(scrolling));
  }
}
