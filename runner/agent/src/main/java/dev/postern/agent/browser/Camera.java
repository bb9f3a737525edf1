package dev.postern.agent.browser;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.options.ScreenshotAnimations;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes screenshots with password fields, known secrets and the policy's selectors covered first.
 */
final class Camera {
  static final String PASSWORD_FIELDS = "input[type=password]";
  private static final int MAX_TEXT = 4 << 20;
  private static final String FIELD_TEXTS =
      "fields => fields.map(field => field.value + ' ' + (field.placeholder ?? ''))";
  private static final String PAGE_TEXT =
      """
      () => {
        const shadows = root => [...root.querySelectorAll('*')].flatMap(host => host.shadowRoot
            ? [...host.shadowRoot.childNodes].map(node => node.textContent).concat(shadows(host.shadowRoot)) : []);
        return [document.documentElement?.innerText ?? document.documentElement?.textContent ?? '', ...shadows(document)].join('\\n');
      }\
      """;

  /** {@code shownText} is empty when the page has too much text to hand over. */
  record Picture(ByteString png, Optional<String> shownText) {}

  private Camera() {}

  static Picture take(Tab tab, Site site, boolean fullPage) throws StepFailure {
    if (!tab.isResponsive()) {
      throw StepFailure.unmet("The page has stopped responding.");
    }
    List<String> secrets = site.secrets();
    List<Locator> covered = new ArrayList<>();
    StringBuilder shown = new StringBuilder();
    // A frame that has not begun to load has nothing to show, and would never answer.
    for (Frame frame :
        tab.page().frames().stream().filter(each -> !each.url().isEmpty()).toList()) {
      covered.add(frame.locator(PASSWORD_FIELDS));
      for (String selector : site.cover()) {
        covered.add(checked(frame.locator("css=" + selector)));
      }
      // The comparison is made here: the page must not be told secrets that it does not have.
      String text = String.valueOf(frame.evaluate(PAGE_TEXT));
      within(text, secrets).map(frame::getByText).forEach(covered::add);
      shown.append(text).append('\n');
      Locator fields = frame.locator("input, textarea, select");
      List<?> values = (List<?>) requireNonNull(fields.evaluateAll(FIELD_TEXTS));
      for (int index = 0; index < values.size(); index++) {
        if (within(String.valueOf(values.get(index)), secrets).findAny().isPresent()) {
          covered.add(fields.nth(index));
        }
        shown.append(values.get(index)).append('\n');
      }
    }
    byte[] png =
        tab.page()
            .screenshot(
                new Page.ScreenshotOptions()
                    .setFullPage(fullPage)
                    .setMask(covered)
                    .setMaskColor("#444c56")
                    .setAnimations(ScreenshotAnimations.DISABLED)
                    .setTimeout((double) Tab.LONGEST_WAIT.toMillis()));
    return new Picture(
        ByteString.copyFrom(png),
        Optional.of(shown.toString()).filter(text -> text.length() <= MAX_TEXT));
  }

  /** Throws for a selector that is not valid, which a screenshot's mask would pass over. */
  private static Locator checked(Locator locator) throws StepFailure {
    try {
      locator.count();
      return locator;
    } catch (PlaywrightException _) {
      throw StepFailure.unverified(
          "No screenshot was taken, because a selector that the runner's policy covers does not work.");
    }
  }

  /** In any letter case, since a style may have changed it. */
  private static Stream<String> within(String text, List<String> secrets) {
    String folded = text.toLowerCase(Locale.ROOT);
    return secrets.stream().filter(secret -> folded.contains(secret.toLowerCase(Locale.ROOT)));
  }
}
