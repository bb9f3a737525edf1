package dev.postern.agent.browser.evidence;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.microsoft.playwright.JSHandle;
import dev.postern.agent.browser.access.CoveredElements;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.Tab;
import dev.postern.document.Times;
import dev.postern.proto.agent.Capture;
import dev.postern.support.sandbox.Captures;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Captures how a page looks and what it holds, for comparison with the same page of another commit.
 */
public record PageCapture(Screenshots screenshots) {
  private static final String SCRIPT = Scripts.read(PageCapture.class, "capture.js");
  private static final int MAX_BOXES = 5000;

  /** Development tools that draw into a page, with timings of their own. */
  private static final String TOOLS =
      "nextjs-portal, next-route-announcer, astro-dev-toolbar, [id^=nuxt-devtools], [id^=__vue-devtools], #djDebug, #flDebug, .tsqd-parent-container";

  private record Drawn(
      String tag,
      String text,
      int style,
      boolean container,
      boolean animated,
      int fraction,
      int x,
      int y,
      int width,
      int height) {}

  public Capture take(Tab tab) throws StepFailure {
    tab.awaitRest();
    Map<String, Object> options =
        Map.of("tools", TOOLS, "maxBoxes", MAX_BOXES, "maxHeight", Captures.MAX_HEIGHT);
    JSHandle page = tab.ask(() -> tab.page().evaluateHandle(SCRIPT, options));
    Screenshots.Picture picture = screenshots.takeTop(tab, Captures.MAX_WIDTH, Captures.MAX_HEIGHT);
    // After the picture, which has brought animations to their ends.
    String drawn = tab.ask(() -> String.valueOf(page.evaluate("page => page.list()")));
    String tree =
        tab.ask(() ->
            "- title: " + tab.page().title() + "\n" + tab.page().locator(":root").ariaSnapshot());
    SplitSecrets split = SplitSecrets.on(tab);
    tab.run(() -> page.evaluate("page => page.end()"));
    tab.readCovered();

    CoveredElements cover = tab.app().cover();
    Capture.Builder capture =
        Capture.newBuilder()
            // The clock that the page itself reads.
            .setTakenAt(Times.toProto(InstantSource.system().instant()))
            .setTree(cover.hide(split.maskTree(tree)));
    if (picture.shownText().isPresent()) {
      capture
          .setPng(picture.png())
          .setShownText(picture.shownText().get())
          .addAllDetections(picture.detections());
      List<Drawn> boxes = boxes(drawn);
      Iterator<String> texts =
          split
              .mask(boxes.stream().map(each -> requireNonNullElse(each.text(), "")).toList())
              .iterator();
      for (Drawn each : boxes) {
        capture
            .addBoxesBuilder()
            .setTag(requireNonNullElse(each.tag(), ""))
            .setText(cover.hide(texts.next()))
            .setStyle(each.style())
            .setContainer(each.container())
            .setAnimated(each.animated())
            .setFraction(each.fraction())
            .setX(each.x())
            .setY(each.y())
            .setWidth(each.width())
            .setHeight(each.height());
      }
    }
    Capture whole = capture.build();
    if (whole.getSerializedSize() > Captures.MAX_BYTES) {
      throw StepFailure.unverified("It is too large to be compared.");
    }
    return whole;
  }

  /** The page's own scripts could have answered anything. */
  private static List<Drawn> boxes(String json) {
    try {
      return Stream.ofNullable(new Gson().fromJson(json, Drawn[].class))
          .flatMap(Stream::of)
          .filter(Objects::nonNull)
          .limit(MAX_BOXES)
          .toList();
    } catch (JsonParseException _) {
      return List.of();
    }
  }
}
