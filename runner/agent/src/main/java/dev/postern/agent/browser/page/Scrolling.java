package dev.postern.agent.browser.page;

import com.google.gson.JsonObject;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.SelectorEngine;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Searches a page that makes its content only as it is scrolled.
 *
 * @param windowToo is false to scroll only the boxes in the page
 */
public record Scrolling(Tab tab, boolean windowToo) {
  public static final int MAX_SCREENS = 50;
  private static final int DOWN = 1;
  private static final int UP = -1;
  private static final int BACK = 0;
  private static final String WATCHES_SCROLLING =
      "() => self[Symbol.for('postern')]?.watchesScrolling()";

  /**
   * Scrolls screen by screen, down and then up, until the answer is yes, and back if it never is.
   */
  public boolean finds(Tab.Question<Boolean> found, int maxScreens) throws StepFailure {
    return finds(found, maxScreens, DOWN) || finds(found, maxScreens, UP);
  }

  private boolean finds(Tab.Question<Boolean> found, int maxScreens, int direction)
      throws StepFailure {
    long start = System.nanoTime();
    if (!scroll(direction)) {
      return false;
    }
    Set<List<JsonObject>> read = new HashSet<>();
    // Reading a long page is slow, and most do not change as they scroll.
    Tab.Question<Boolean> foundInNew =
        () ->
            read.add(
                    SelectorEngine.answers(
                        tab.page().locator(SelectorEngine.selector("signature", Map.of()))))
                && found.ask();

    boolean moved = true;
    for (int screens = 1; moved; screens++) {
      tab.rest();
      tab.settle();
      if (tab.askAcrossNavigation(foundInNew)) {
        return true;
      }
      if (System.nanoTime() - start > tab.timeout().toNanos()) {
        throw StepFailure.timedOut(tab.timeout(), "The page had not been scrolled to its end.");
      }
      // At its end a list may load more, with requests that look like a poll's.
      boolean grows = read.size() > 1 || tab.requests().hasRequestSince(start);
      moved =
          screens < maxScreens
              && tab.await(grows ? Wait.BRIEF : Wait.STEADY, () -> scroll(direction));
    }
    if (tab.askAcrossNavigation(foundInNew)) {
      return true;
    }
    var _ = scroll(BACK);
    // A list makes its first rows again.
    tab.rest();
    return false;
  }

  /**
   * False for a page that does not listen to scrolling, or that has a menu open, which it would
   * close.
   */
  public boolean mayShowMore() throws StepFailure {
    return tab.askAcrossNavigation(() ->
        Objects.equals(tab.page().evaluate(WATCHES_SCROLLING), true)
            && tab.page().locator(SelectorEngine.POPUPS).count() == 0);
  }

  private boolean scroll(int screens) throws StepFailure {
    String scrolling =
        SelectorEngine.selector("scrollOn", Map.of("screens", screens, "windowToo", windowToo));
    return tab.askAcrossNavigation(() -> tab.page().locator(scrolling).count() > 0);
  }
}
