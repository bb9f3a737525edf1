package dev.postern.agent.browser.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.page.TextMatcher;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.agent.journal.Journal;
import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Verdict;
import dev.postern.proto.console.Detection;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Keeps a run's screenshots and texts as artifacts. */
public record Evidence(AppUnderTest app, Journal journal, ImageProcessor images, StepFiles inputs) {
  private static final int MAX_CALLS = 30;

  public TextMatcher texts() {
    return new TextMatcher(app, images);
  }

  public Screenshots screenshots() {
    return new Screenshots(images);
  }

  public void screenshot(RequirementRun run, String name, boolean fullPage)
      throws StepFailure, IOException {
    keep(run, name, screenshots().take(run.user().lastSeen(), fullPage, Optional.empty()));
  }

  /**
   * The closing screenshot: the page with the element in question outlined, or the requests if
   * there was no page.
   */
  public void closingScreenshot(RequirementRun run, String id, Verdict verdict, String label)
      throws StepFailure, IOException {
    String name = id + "-" + Labels.of(verdict);
    String colour =
        verdict == Verdict.VERDICT_MET
            ? "#146c37"
            : verdict == Verdict.VERDICT_UNMET ? "#d92d20" : "#a86a00";
    Tab tab = run.user().lastSeen();
    if (tab.isUnused()) {
      List<String> calls =
          run.calls().stream()
              .skip(Math.max(0, run.calls().size() - MAX_CALLS))
              .map(app.redactor()::mask)
              .toList();
      String title = app.redactor().mask(label);
      keep(
          run,
          name,
          ImageProcessor.decode(images.callInBlankTab(tab, "card", List.of(title, colour, calls))),
          Optional.of(title + "\n" + String.join("\n", calls)),
          List.of());
      return;
    }
    if (run.subject().isEmpty() || !tab.ask(() -> outline(run.subject().get(), label, colour))) {
      // A page that has only begun to load has no root yet.
      tab.ask(() -> {
        ElementHandle root = tab.page().querySelector(":root");
        return root != null && outline(root, label, colour);
      });
    }
    screenshot(run, name, false);
  }

  private static boolean outline(ElementHandle element, String label, String colour) {
    try {
      element.evaluate(Scripts.read(Evidence.class, "outline.js"), List.of(label, colour));
      return true;
    } catch (PlaywrightException e) {
      if (e.getCause() instanceof InterruptedException) {
        throw e;
      }
      // Its page has gone, or is no HTML.
      return false;
    }
  }

  public void keep(RequirementRun run, String name, Screenshots.Picture picture)
      throws IOException {
    keep(run, name, picture.png().toByteArray(), picture.shownText(), picture.detections());
  }

  /** For a text that the run's finding lists as evidence. */
  public void keep(RequirementRun run, String name, ArtifactKind kind, String text)
      throws IOException {
    run.evidence().add(journal.keep(name, kind, text.getBytes(UTF_8), Optional.empty()));
  }

  public void keep(
      RequirementRun run,
      String name,
      byte[] png,
      Optional<String> shownText,
      List<Detection> detections)
      throws IOException {
    // The journal reshapes a name, after which masking would not know what is in it.
    run.evidence()
        .add(
            journal.keep(
                app.redactor().mask(name),
                ArtifactKind.ARTIFACT_KIND_SCREENSHOT,
                png,
                shownText,
                detections));
  }
}
