package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.WaitForSelectorState;
import dev.postern.proto.Expect;
import java.net.URLDecoder;
import java.util.function.Supplier;

/** Waits for things to be true of a page, and says what was there instead. */
final class Expectations {
  private final Tab tab;
  private final Site site;

  Expectations(Tab tab, Site site) {
    this.tab = tab;
    this.site = site;
  }

  /**
   * {@code written} is the step before its variables were filled in, which is how findings name it.
   */
  void check(Expect expect, Expect written) throws StepFailure {
    if (expect.hasUrl()) {
      String wanted = comparable(site.absolute(expect.getUrl()));
      Page page = tab.page();
      if (!eventually(() -> page.waitForCondition(() -> comparable(page.url()).equals(wanted)))) {
        throw StepFailure.unmet(
            "Expected the address "
                + written.getUrl()
                + ", but it is "
                + site.show(page.url())
                + ".");
      }
    }
    if (!expect.hasElement()) {
      return;
    }
    Locator all = Elements.locate(tab.page(), expect.getElement());
    String described = Elements.describe(written.getElement());
    if (expect.hasCount()) {
      count(expect.getVisible() ? Elements.visible(all) : all, expect.getCount(), described);
    } else if (expect.hasVisible() && !expect.getVisible()) {
      if (!eventually(
          () ->
              Elements.visible(all)
                  .first()
                  .waitFor(new Locator.WaitForOptions().setState(WaitForSelectorState.DETACHED)))) {
        throw unmet(() ->
            "Expected no visible element with "
                + described
                + ", but found "
                + Elements.visible(all).count()
                + ".");
      }
    } else {
      awaitVisible(all, described);
    }
  }

  void awaitVisible(Locator all, String described) throws StepFailure {
    if (!eventually(() -> Elements.visible(all).first().waitFor())) {
      throw unmet(() ->
          "Expected a visible element with "
              + described
              + ", but "
              + (all.count() == 0 ? "there is none. " : "every match is hidden. ")
              + pageText());
    }
  }

  private void count(Locator matches, int wanted, String described) throws StepFailure {
    var options =
        new LocatorAssertions.HasCountOptions().setTimeout((double) Tab.PATIENCE.toMillis());
    if (!eventually(() -> PlaywrightAssertions.assertThat(matches).hasCount(wanted, options))) {
      throw unmet(() ->
          "Expected " + wanted + " with " + described + ", but found " + matches.count() + ".");
    }
  }

  /** Waits longer while the page is loading, as when a dev server compiles the next route. */
  private boolean eventually(Runnable waiting) {
    long start = System.nanoTime();
    boolean wasLoading;
    do {
      wasLoading = tab.isLoading();
      try {
        waiting.run();
        return true;
      } catch (TimeoutError | AssertionError _) {
        wasLoading |= tab.isLoading();
      }
    } while (wasLoading && System.nanoTime() - start < Tab.LONGEST_WAIT.toNanos());
    return false;
  }

  private StepFailure unmet(Supplier<String> detail) {
    return StepFailure.unmet(
        tab.isResponsive() ? detail.get() : "The page has stopped responding.");
  }

  private String pageText() {
    String text =
        site.excerpt(
            String.valueOf(tab.page().evaluate("document.body ? document.body.innerText : ''")));
    return "The page "
        + site.show(tab.page().url())
        + (text.isEmpty() ? " shows no text." : " shows: " + text);
  }

  /** People write a space or an accent as it reads; the browser escapes it. */
  private static String comparable(String url) {
    String rooted = url.replaceFirst("^(\\w+://[^/?#]+)$", "$1/");
    return URLDecoder.decode(rooted.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
