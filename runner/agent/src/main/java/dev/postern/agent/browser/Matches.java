package dev.postern.agent.browser;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import dev.postern.proto.Element;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** What an element of a step matches on a page, as the page is each time that it is asked. */
final class Matches {
  private static final int MAX_FRAMES = 20;
  private static final AtomicInteger ROUNDS = new AtomicInteger();

  private final Tab tab;
  private final Element element;
  private final boolean hiddenToo;
  private final Elements.Fit fit;
  private final int round = ROUNDS.incrementAndGet();

  /** The frame that had matches when they were last counted. */
  private Frame frame;

  /** {@code hiddenToo} counts only for a selector or a test id. */
  Matches(Tab tab, Element element, boolean hiddenToo, Elements.Fit fit) {
    this.fit = fit;
    this.tab = tab;
    this.element = element;
    this.hiddenToo = hiddenToo;
    frame = tab.page().mainFrame();
  }

  Locator locator() throws StepFailure {
    return in(frame, fit);
  }

  private Locator in(Frame where, Elements.Fit fit) throws StepFailure {
    Locator all = Elements.locate(where, element, fit);
    return Elements.namesMarkup(element) && !hiddenToo ? Elements.visible(all) : all;
  }

  /**
   * A person cannot tell a frame from its page, so the frames are searched when the page has none.
   */
  int count() throws StepFailure {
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
      count = in(inner, fit).count();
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
        || (frame.frameElement().querySelector(Engine.SEEN) != null && isSeen(parent));
  }

  /**
   * Of several, a person means one that is seen, is not behind a dialog, and says no more than the
   * step does.
   */
  Optional<Locator> one() throws StepFailure {
    int count = count();
    if (count <= 1) {
      return count == 0 ? Optional.empty() : Optional.of(locator());
    }
    Locator seen = Elements.visible(locator());
    Locator exact = Elements.visible(in(frame, Elements.Fit.WHOLE));
    List<Locator> choices =
        seen.locator(Engine.REACHABLE).count() > 0
            ? List.of(seen.locator(Engine.REACHABLE), exact.locator(Engine.REACHABLE))
            : List.of(seen, exact);
    return choices.stream().filter(choice -> choice.count() == 1).findFirst();
  }

  /**
   * Scrolls to the next hidden match that is out of the window, in case it fades in. False if there
   * is none.
   */
  @CanIgnoreReturnValue
  boolean scrollToHidden() throws StepFailure {
    return Elements.inMarkup(tab.page().mainFrame(), element.toBuilder().clearNth().build())
            .locator(Engine.selector("scrollTo", Map.of("round", round)))
            .count()
        > 0;
  }

  /** Waits for a condition that needs matches, and scrolls to them as a person would. */
  boolean await(Tab.Question<Boolean> condition) throws StepFailure {
    Tab.Question<Boolean> scrolling =
        () -> condition.ask() || (scrollToHidden() && condition.ask());
    return tab.holds(scrolling)
        || (tab.askAcrossNavigation(() -> count() == 0)
            && new Scrolling(tab, true).finds(() -> count() > 0, Scrolling.MAX_SCREENS)
            && tab.holds(scrolling));
  }
}
