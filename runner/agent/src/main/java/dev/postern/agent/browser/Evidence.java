package dev.postern.agent.browser;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.journal.Journal;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Verdict;
import dev.postern.proto.console.Detection;
import dev.postern.support.document.Labels;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Keeps a visit's pictures. */
record Evidence(AppUnderTest site, Journal journal, ImageProcessor studio, Inputs inputs) {
  private static final int MAX_CALLS = 30;

  Texts texts() {
    return new Texts(site, studio);
  }

  Screenshots camera() {
    return new Screenshots(site, studio);
  }

  void screenshot(RequirementRun visit, String name, boolean fullPage)
      throws StepFailure, IOException {
    Screenshots.Picture picture =
        camera().take(visit.visitor().lastSeen(), fullPage, Optional.empty());
    keep(visit, name, picture.png().toByteArray(), picture.shownText(), picture.detections());
  }

  /**
   * The closing picture: the page with the element in question outlined, or the requests if there
   * was no page.
   */
  void close(RequirementRun visit, String id, Verdict verdict, String label)
      throws StepFailure, IOException {
    String name = id + "-" + Labels.of(verdict);
    String colour =
        verdict == Verdict.VERDICT_MET
            ? "#146c37"
            : verdict == Verdict.VERDICT_UNMET ? "#d92d20" : "#a86a00";
    Tab tab = visit.visitor().lastSeen();
    if (tab.isUnused()) {
      List<String> calls =
          visit
              .calls()
              .subList(Math.max(0, visit.calls().size() - MAX_CALLS), visit.calls().size())
              .stream()
              .map(site.redactor()::mask)
              .toList();
      String title = site.redactor().mask(label);
      keep(
          visit,
          name,
          ImageProcessor.decode(studio.callIn(tab, "card", List.of(title, colour, calls))),
          Optional.of(title + "\n" + String.join("\n", calls)),
          List.of());
      return;
    }
    if (visit.subject().isEmpty()
        || !tab.ask(() -> outline(visit.subject().get(), label, colour))) {
      // A page that has only begun to load has no root yet.
      tab.ask(() -> {
        ElementHandle root = tab.page().querySelector(":root");
        return root != null && outline(root, label, colour);
      });
    }
    screenshot(visit, name, false);
  }

  private static boolean outline(ElementHandle element, String label, String colour) {
    try {
      element.evaluate(Scripts.read("outline.js"), List.of(label, colour));
      return true;
    } catch (PlaywrightException e) {
      if (e.getCause() instanceof InterruptedException) {
        throw e;
      }
      // Its page has gone, or is no HTML.
      return false;
    }
  }

  void keep(
      RequirementRun visit,
      String name,
      byte[] png,
      Optional<String> shownText,
      List<Detection> detections)
      throws IOException {
    // The journal reshapes a name, after which masking would not know what is in it.
    visit
        .evidence()
        .add(
            journal.keep(
                site.redactor().mask(name),
                ArtifactKind.ARTIFACT_KIND_SCREENSHOT,
                png,
                shownText,
                detections));
  }
}
