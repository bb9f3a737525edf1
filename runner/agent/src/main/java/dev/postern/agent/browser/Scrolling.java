package dev.postern.agent.browser;

import com.google.gson.JsonObject;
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
record Scrolling(Tab tab, boolean windowToo) {
  static final int MAX_SCREENS = 50;
  private static final int DOWN = 1;
  private static final int UP = -1;
  private static final int BACK = 0;

  /**
   * Scrolls screen by screen, down and then up, until the answer is yes, and back if it never is.
   */
  boolean finds(Tab.Question<Boolean> found, int maxScreens) throws StepFailure {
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
            read.add(Engine.answers(tab.page().locator(Engine.selector("signature", Map.of()))))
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
      boolean grows = read.size() > 1 || tab.traffic().hasRequestSince(start);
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
  boolean mayShowMore() throws StepFailure {
    return tab.askAcrossNavigation(() ->
        Objects.equals(tab.page().evaluate(Scripts.WATCHES_SCROLLING), true)
            && tab.page().locator(Engine.POPUPS).count() == 0);
  }

  private boolean scroll(int screens) throws StepFailure {
    String scrolling =
        Engine.selector("scrollOn", Map.of("screens", screens, "windowToo", windowToo));
    return tab.askAcrossNavigation(() -> tab.page().locator(scrolling).count() > 0);
  }
}
