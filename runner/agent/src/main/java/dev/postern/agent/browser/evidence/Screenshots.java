package dev.postern.agent.browser.evidence;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import com.microsoft.playwright.options.BoundingBox;
import com.microsoft.playwright.options.Clip;
import com.microsoft.playwright.options.ScreenshotAnimations;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.browser.page.Tab;
import dev.postern.proto.console.Detection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes screenshots with password fields, the policy's selectors and all that masking finds painted
 * over. A page that cannot be scanned is painted over whole.
 */
public record Screenshots(ImageProcessor images) {
  private static final String PASSWORD_FIELDS = "input[type=password]";

  private static final int MAX_TRIES = 3;

  /**
   * {@code shownText} is what can still be read, and is empty if the page could not be scanned.
   * {@code covered} and the masked image's boxes are what the picture does not show.
   */
  public record Picture(MaskedImage masked, Optional<String> shownText, List<Locator> covered) {
    public ByteString png() {
      return masked.png();
    }

    public List<Detection> detections() {
      return masked.detections();
    }
  }

  private record Area(boolean fullPage, Optional<Locator> element, Optional<Clip> clip) {}

  private record Corner(int x, int y) {}

  /** Of the element, if one is given. */
  public Picture take(Tab tab, boolean fullPage, Optional<Locator> element) throws StepFailure {
    return take(tab, new Area(fullPage, element, Optional.empty()));
  }

  /** Of the whole page, as far as it fits in this size. */
  Picture takeTop(Tab tab, int width, int height) throws StepFailure {
    return take(tab, new Area(true, Optional.empty(), Optional.of(new Clip(0, 0, width, height))));
  }

  private Picture take(Tab tab, Area area) throws StepFailure {
    tab.app().seen().cookies(tab.page().context());
    tab.readCovered();
    for (int tries = 1; ; tries++) {
      List<Locator> covered = tab.ask(() -> covered(tab));
      Optional<Picture> picture = scanned(tab, area, covered);
      if (picture.isPresent()) {
        return picture.get();
      }
      if (tries == MAX_TRIES) {
        return new Picture(
            MaskedImage.whole(capture(tab, area, List.of()), images), Optional.empty(), List.of());
      }
    }
  }

  /** Empty if the scan does not account for all that the picture may show. */
  private Optional<Picture> scanned(Tab tab, Area area, List<Locator> covered) throws StepFailure {
    Optional<Locator> element = area.element();
    Optional<Corner> corner = tab.ask(() -> corner(tab.page(), element));
    try (SensitiveTextScan scan = new SensitiveTextScan(tab)) {
      scan.begin(tab.app().cover().selectors(), area.fullPage() || element.isPresent());
      byte[] png = capture(tab, area, covered);
      Optional<SensitiveTextScan.Result> found = scan.end();
      if (corner.isEmpty() || !corner.equals(tab.ask(() -> corner(tab.page(), element)))) {
        return Optional.empty();
      }
      return found.map(result ->
          new Picture(
              MaskedImage.of(png, result.places(), corner.get().x(), corner.get().y(), images),
              Optional.of(result.remaining()),
              covered));
    } catch (PlaywrightException e) {
      if (e instanceof TimeoutError
          || e.getCause() instanceof InterruptedException
          || tab.page().isClosed()) {
        throw e;
      }
      // A frame has moved on to another page, or its scripts are in the scan's way.
      return Optional.empty();
    }
  }

  /** Where the picture starts, in the scan's terms. Empty for an element that has no box. */
  private static Optional<Corner> corner(Page page, Optional<Locator> element) {
    if (element.isEmpty()) {
      return Optional.of(new Corner(0, 0));
    }
    element.get().scrollIntoViewIfNeeded();
    BoundingBox box = element.get().boundingBox();
    List<?> scrolled = (List<?>) requireNonNull(page.evaluate("[scrollX, scrollY]"));
    return box == null
        ? Optional.empty()
        : Optional.of(
            new Corner(
                (int) Math.floor(box.x + ((Number) scrolled.getFirst()).doubleValue()),
                (int) Math.floor(box.y + ((Number) scrolled.getLast()).doubleValue())));
  }

  private static byte[] capture(Tab tab, Area area, List<Locator> covered) {
    Optional<Locator> element = area.element();
    double timeout = (double) Tab.LONGEST_WAIT.toMillis();
    if (element.isPresent()) {
      return element
          .get()
          .screenshot(
              new Locator.ScreenshotOptions()
                  .setMask(covered)
                  .setMaskColor(MaskedImage.COLOUR)
                  .setAnimations(ScreenshotAnimations.DISABLED)
                  .setTimeout(timeout));
    }
    var options =
        new Page.ScreenshotOptions()
            .setFullPage(area.fullPage())
            .setMask(covered)
            .setMaskColor(MaskedImage.COLOUR)
            .setAnimations(ScreenshotAnimations.DISABLED)
            .setTimeout(timeout);
    return tab.page().screenshot(area.clip().map(options::setClip).orElse(options));
  }

  /** Throws for a selector that is not valid, which a screenshot's mask would pass over. */
  private List<Locator> covered(Tab tab) throws StepFailure {
    List<Locator> covered = new ArrayList<>(tab.app().cover().locators(tab.frames()));
    try {
      covered.forEach(Locator::count);
    } catch (PlaywrightException _) {
      throw StepFailure.unverified(
          "No screenshot was taken, because a selector that the runner's policy covers does not work.");
    }
    tab.frames().forEach(frame -> covered.add(frame.locator(PASSWORD_FIELDS)));
    return covered;
  }
}
