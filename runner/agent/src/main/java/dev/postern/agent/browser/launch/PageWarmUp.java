package dev.postern.agent.browser.launch;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.evidence.Accessibility;
import dev.postern.agent.browser.page.Elements;

/**
 * Has a blank page's own process compile Playwright's scripts and axe-core, load its fonts and
 * draw, all of which it keeps for the page that it opens next.
 */
final class PageWarmUp {
  private static final String PAGE =
      "<html lang=en><title>Spare</title><h1>A <b>spare</b></h1><code>page</code><a href=#>with</a><input aria-label=a><button>button</button>";

  private PageWarmUp() {}

  /** It neither navigates nor moves the pointer, since a review could tell. */
  static void of(Page page) {
    try {
      page.setContent(PAGE);
      var _ =
          Elements.visible(page.getByRole(AriaRole.BUTTON))
              .elementHandle()
              .evaluate(Scripts.HYDRATED);
      var _ = Accessibility.run(page);
      var _ = page.screenshot();
      var _ = page.context().cookies();
    } catch (StepFailure _) {
      // The review will say so, if it fails on the application's page too.
    }
    page.setContent("");
  }
}
