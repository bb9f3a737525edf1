package dev.postern.agent.browser.evidence;

import com.google.gson.Gson;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.JSHandle;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.Tab;
import dev.postern.proto.console.Detection;
import dev.postern.support.masking.Scrubber;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Watches a page's frames while a picture is taken, and then says where sensitive text stood. The
 * search is made here: a page learns only places in its own text, and never a secret or a pattern.
 */
final class SensitiveTextScan implements AutoCloseable {
  private static final Gson GSON = new Gson();
  private static final String START =
      "options => (%s)(%s, options)"
          .formatted(Scripts.read(SensitiveTextScan.class, "scan.js"), Scripts.SHOWN);

  /** Letters reach a little past their boxes. */
  private static final int MARGIN = 2;

  /** What the policy covers has no name. {@code remaining} is the text that is not in them. */
  record Result(List<Detection> places, String remaining) {}

  private record Place(int label, List<Double> box) {}

  private final Tab tab;
  private final Map<Frame, JSHandle> frames = new LinkedHashMap<>();
  private final Set<JSHandle> ended = new HashSet<>();
  private final List<Detection> labels = new ArrayList<>(List.of(Detection.getDefaultInstance()));

  SensitiveTextScan(Tab tab) {
    this.tab = tab;
  }

  /** Places count from the document's corner if {@code inDocument}, and else from the window's. */
  void begin(List<String> covered, boolean inDocument) throws StepFailure {
    for (Frame frame : tab.frames()) {
      Map<String, Object> options =
          Map.of(
              "selectors",
              covered,
              "inDocument",
              inDocument && frame.parentFrame() == null,
              "maxText",
              ShownText.MAX_CHARACTERS);
      frames.put(frame, tab.ask(() -> frame.evaluateHandle(START, options)));
    }
  }

  /** Empty if the page had too much text, or gained a frame meanwhile. */
  Optional<Result> end() throws StepFailure {
    Map<Frame, String[][]> texts = new LinkedHashMap<>();
    long characters = 0;
    for (var frame : frames.entrySet()) {
      String json = tab.ask(() -> String.valueOf(frame.getValue().evaluate("scan => scan.end()")));
      ended.add(frame.getValue());
      characters += json.length();
      if (json.equals("null") || characters > 2L * ShownText.MAX_CHARACTERS) {
        return Optional.empty();
      }
      texts.put(frame.getKey(), GSON.fromJson(json, String[][].class));
    }
    if (!frames.keySet().containsAll(tab.frames())) {
      return Optional.empty();
    }
    StringBuilder remaining = new StringBuilder();
    Map<Frame, String> spans = new HashMap<>();
    texts.forEach((frame, states) ->
        spans.put(
            frame, GSON.toJson(Stream.of(states).map(text -> search(text, remaining)).toList())));
    Place[] places =
        GSON.fromJson(tab.ask(() -> boxes(tab.page().mainFrame(), spans)), Place[].class);
    return Optional.of(
        new Result(Stream.of(places).map(this::detection).toList(), remaining.toString()));
  }

  /** The spellings of one text are equally long, and the first is as it is written. */
  private List<Map<String, Integer>> search(String[] spellings, StringBuilder remaining) {
    List<Scrubber.Span> spans =
        Stream.of(spellings)
            .flatMap(text -> new ShownText(text).find(tab.app().redactor()).stream())
            .distinct()
            .sorted(Comparator.comparingInt(Scrubber.Span::start))
            .toList();
    // Also without what stays readable, which is reported by its place if the picture has it.
    List<Scrubber.Span> reported =
        spans.stream()
            .map(span -> new Scrubber.Span(span.name(), span.start(), span.end(), true))
            .toList();
    remaining.append(new ShownText(spellings[0]).without(reported)).append('\n');
    return spans.stream()
        .map(span -> Map.of("label", label(span), "start", span.start(), "end", span.end()))
        .toList();
  }

  private int label(Scrubber.Span span) {
    Detection label =
        Detection.newBuilder().setName(span.name()).setReadable(!span.masked()).build();
    if (!labels.contains(label)) {
      labels.add(label);
    }
    return labels.indexOf(label);
  }

  /** Each frame places the boxes of those within it, since only it knows where they stand. */
  private String boxes(Frame frame, Map<Frame, String> spans) {
    JSHandle scan = frames.get(frame);
    if (scan == null) {
      return "[]";
    }
    List<Map<String, Object>> within = new ArrayList<>();
    for (Frame child : frames.keySet()) {
      String answer = frame.equals(child.parentFrame()) ? boxes(child, spans) : "[]";
      if (!answer.equals("[]")) {
        within.add(Map.of("element", child.frameElement(), "answer", answer));
      }
    }
    return String.valueOf(
        scan.evaluate(
            "(scan, wanted) => scan.boxes(wanted)",
            Map.of("spans", spans.getOrDefault(frame, "[]"), "frames", within)));
  }

  private Detection detection(Place place) {
    int left = (int) Math.floor(place.box().get(0)) - MARGIN;
    int top = (int) Math.floor(place.box().get(1)) - MARGIN;
    return labels.get(place.label()).toBuilder()
        .setX(left)
        .setY(top)
        .setWidth((int) Math.ceil(place.box().get(2)) + MARGIN - left)
        .setHeight((int) Math.ceil(place.box().get(3)) + MARGIN - top)
        .build();
  }

  @Override
  public void close() {
    for (JSHandle scan : frames.values()) {
      try {
        tab.run(() -> {
          if (!ended.contains(scan)) {
            scan.evaluate("scan => scan.stop()");
          }
          scan.dispose();
        });
      } catch (StepFailure | PlaywrightException _) {
        // Its page has gone or hangs, and the scan with it.
      }
    }
  }
}
