package dev.postern.agent.browser.steps;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.BoundingBox;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.evidence.Evidence;
import dev.postern.agent.browser.evidence.Screenshots;
import dev.postern.agent.browser.page.Elements;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Compare;
import dev.postern.proto.Region;
import dev.postern.support.job.StepValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** The compare step. */
record DesignComparison(RequirementRun run, Evidence evidence) {
  private static final int MAX_PIXELS = 16_000_000;

  private record Comparison(Screenshots.Picture actual, Map<?, ?> result, double percent) {}

  void check(Compare compare, Compare written) throws StepFailure, IOException {
    byte[] reference = evidence.inputs().read(compare.getImage());
    double tolerance = StepValues.tolerance(compare).orElseThrow();
    Optional<Locator> element =
        compare.hasElement()
            ? Optional.of(
                new Targets(run, () -> {})
                    .find(compare.getElement(), written.getElement(), "compare"))
            : Optional.empty();
    Comparison comparison = compare(compare, reference, element);
    if (comparison.percent() > tolerance) {
      // An image or a chart may still have been on its way.
      run.tab().awaitIdle();
      comparison = compare(compare, reference, element);
    }
    Map<?, ?> result = comparison.result();
    String stem =
        evidence
            .app()
            .redactor()
            .reshape(
                compare.getImage(),
                image -> Ascii.truncate(image.replaceAll(".*/|\\.\\w+$", ""), 40, ""));
    Screenshots.Picture actual = comparison.actual();
    evidence.keep(
        run,
        stem + "-reference",
        ImageProcessor.decode(result.get("reference")),
        Optional.empty(),
        List.of());
    evidence.keep(run, stem + "-actual", actual);
    evidence.keep(
        run,
        stem + "-difference",
        ImageProcessor.decode(result.get("difference")),
        actual.shownText(),
        actual.detections());
    if (comparison.percent() > tolerance) {
      throw StepFailure.unmet(
          String.format(
              Locale.ROOT,
              "Expected %s to differ from %s by at most %s, but %.2f%% of it differs.%s",
              element.isEmpty()
                  ? "the page"
                  : "the element with " + Elements.describe(written.getElement()),
              compare.getImage(),
              compare.hasTolerance() ? compare.getTolerance() : tolerance + "%",
              comparison.percent(),
              Objects.equals(result.get("wantedSize"), result.get("actualSize"))
                  ? ""
                  : " It measures "
                      + result.get("actualSize")
                      + ", and the design "
                      + result.get("wantedSize")
                      + "."));
    }
  }

  private Comparison compare(Compare compare, byte[] reference, Optional<Locator> element)
      throws StepFailure {
    Screenshots.Picture actual =
        evidence.screenshots().take(run.tab(), compare.getFullPage(), element);
    Map<?, ?> result =
        (Map<?, ?>)
            evidence
                .images()
                .call(
                    "compare",
                    Map.of(
                        "reference",
                        ImageProcessor.encode(reference),
                        "actual",
                        ImageProcessor.encode(actual.png().toByteArray()),
                        "maxPixels",
                        MAX_PIXELS,
                        "ignored",
                        run.tab().ask(() -> ignored(compare, element, actual))));
    if (!(result.get("percent") instanceof Number percent)) {
      throw StepFailure.unverified(compare.getImage() + " " + result.get("problem") + ".");
    }
    return new Comparison(actual, result, percent.doubleValue());
  }

  /** Rectangles of the picture. What was covered in it cannot be compared either. */
  private List<List<? extends Number>> ignored(
      Compare compare, Optional<Locator> element, Screenshots.Picture actual) throws StepFailure {
    Page page = run.tab().page();
    List<List<? extends Number>> rectangles = new ArrayList<>(actual.masked().boxes());
    List<Locator> elements = new ArrayList<>(actual.covered());
    for (Region region : compare.getIgnoreList()) {
      if (region.hasElement()) {
        elements.add(Elements.locate(page, region.getElement()));
      } else {
        rectangles.add(
            List.of(region.getX(), region.getY(), region.getWidth(), region.getHeight()));
      }
    }
    Optional<BoundingBox> corner = element.map(Locator::boundingBox);
    ToDoubleFunction<String> scrolled =
        axis ->
            compare.getFullPage()
                ? ((Number) requireNonNull(page.evaluate(axis))).doubleValue()
                : 0;
    double left = corner.map(box -> box.x).orElseGet(() -> -scrolled.applyAsDouble("scrollX"));
    double top = corner.map(box -> box.y).orElseGet(() -> -scrolled.applyAsDouble("scrollY"));
    elements.stream()
        .flatMap(matches -> matches.all().stream())
        .map(Locator::boundingBox)
        .filter(Objects::nonNull)
        .forEach(box ->
            rectangles.add(
                List.of(box.x - left - 1, box.y - top - 1, box.width + 2, box.height + 2)));
    return rectangles;
  }
}
