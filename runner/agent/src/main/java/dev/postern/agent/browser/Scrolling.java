package dev.postern.agent.browser;

import com.google.gson.JsonObject;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Searches a page that makes its content only as it is scrolled. */
record Scrolling(Tab tab) {
  static final Duration LONGEST = Duration.ofSeconds(15);
  private static final int MAX_SCREENS = 50;

  /** Scrolls down screen by screen until the answer is yes, and back if it never is. */
  boolean finds(Tab.Question<Boolean> found, Duration limit) throws StepFailure {
    Set<List<JsonObject>> read = new HashSet<>();
    // Reading a long page is slow, and most do not change as they scroll.
    Tab.Question<Boolean> isNew =
        () -> read.add(Engine.answers(tab.page().locator(Engine.selector("signature", Map.of()))));
    long start = System.nanoTime();
    for (int screens = 0;
        screens < MAX_SCREENS && System.nanoTime() - start < limit.toNanos() && scrollOn(false);
        screens++) {
      tab.rest();
      tab.settle();
      if (tab.askAcrossNavigation(() -> isNew.ask() && found.ask())) {
        return true;
      }
    }
    var _ = scrollOn(true);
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

  private boolean scrollOn(boolean back) throws StepFailure {
    return tab.askAcrossNavigation(
        () -> tab.page().locator(Engine.selector("scrollOn", Map.of("back", back))).count() > 0);
  }
}
