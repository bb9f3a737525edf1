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
  static final int MAX_TEXT = 4 << 20;

  private static final String FIELDS = "input, textarea, select";
  private static final String FIELD_TEXTS =
      "fields => fields.map(field => field.value + ' ' + (field.placeholder ?? ''))";
  private static final String MASK = "#444c56";

  /** {@code shownText} is empty when the page has too much text to hand over. */
  record Picture(ByteString png, Optional<String> shownText, List<Locator> covered) {}

  private Camera() {}

  /** Of the element, if one is given. */
  static Picture take(Tab tab, Site site, boolean fullPage, Optional<Locator> element)
      throws StepFailure {
    site.seen().cookies(tab.page().context());
    List<Locator> covered = new ArrayList<>();
    StringBuilder shown = new StringBuilder();
    for (Frame frame : tab.frames()) {
      shown.append(tab.ask(() -> survey(frame, site, covered)));
    }
    double timeout = (double) Tab.LONGEST_WAIT.toMillis();
    byte[] png =
        element.isPresent()
            ? element
                .get()
                .screenshot(
                    new Locator.ScreenshotOptions()
                        .setMask(covered)
                        .setMaskColor(MASK)
                        .setAnimations(ScreenshotAnimations.DISABLED)
                        .setTimeout(timeout))
            : tab.page()
                .screenshot(
                    new Page.ScreenshotOptions()
                        .setFullPage(fullPage)
                        .setMask(covered)
                        .setMaskColor(MASK)
                        .setAnimations(ScreenshotAnimations.DISABLED)
                        .setTimeout(timeout));
    return new Picture(
        ByteString.copyFrom(png),
        Optional.of(shown.toString()).filter(text -> text.length() <= MAX_TEXT),
        covered);
  }

  /** Adds what must be covered in a frame, and returns the text that it shows. */
  private static String survey(Frame frame, Site site, List<Locator> covered) throws StepFailure {
    List<String> secrets = site.secrets();
    for (String selector : site.cover()) {
      covered.add(checked(frame.locator("css=" + selector)));
    }
    // The comparison is made here: the page must not be told secrets that it does not have.
    StringBuilder shown = new StringBuilder(frame.evaluate(Scripts.SHOWN) + "\n");
    within(shown.toString(), secrets).map(frame::getByText).forEach(covered::add);
    Locator fields = frame.locator(FIELDS);
    List<?> values = (List<?>) requireNonNull(fields.evaluateAll(FIELD_TEXTS));
    covered.add(frame.locator(PASSWORD_FIELDS));
    for (int index = 0; index < values.size(); index++) {
      if (within(String.valueOf(values.get(index)), secrets).findAny().isPresent()) {
        covered.add(fields.nth(index));
      }
      shown.append(values.get(index)).append('\n');
    }
    return shown.toString();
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
