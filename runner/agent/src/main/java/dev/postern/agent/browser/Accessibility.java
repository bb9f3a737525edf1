package dev.postern.agent.browser;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.support.job.Builtin;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Runs axe-core on the page where a visit ends, once for each path. */
final class Accessibility {
  private static final int MAX_PAGES = 20;

  private final AppUnderTest site;
  private final Map<String, List<String>> faults = new ConcurrentHashMap<>();
  private volatile Optional<String> failure = Optional.empty();

  Accessibility(AppUnderTest site) {
    this.site = site;
  }

  void check(Tab tab, PageProblems sightings) {
    String path = site.show(tab.page().url()).replaceFirst("[?#].*", "");
    if (!sightings.wants(Builtin.ACCESSIBILITY)
        || !path.startsWith("/")
        || tab.status() >= 400
        || !sightings.of(Builtin.ERROR_OVERLAY).isEmpty()
        || !sightings.of(Builtin.BLANK_PAGE).isEmpty()) {
      return;
    }
    try {
      if (!faults.containsKey(path) && faults.size() < MAX_PAGES) {
        faults.put(path, tab.ask(() -> run(tab.page())));
      }
      faults
          .getOrDefault(path, List.of())
          .forEach(fault -> sightings.quote(Builtin.ACCESSIBILITY, "On ", path + ": " + fault));
    } catch (StepFailure | PlaywrightException e) {
      failure =
          Optional.of(
              "The page "
                  + site.excerpt(path)
                  + " could not be checked: "
                  + PlaywrightErrors.summary(e));
    }
  }

  /** In a world of its own, where the page can neither see it nor get in its way. */
  static List<String> run(Page page) throws StepFailure {
    DevTools tools = new DevTools(page);
    JsonElement frame =
        tools
            .send("Page.getFrameTree", Map.of())
            .getAsJsonObject("frameTree")
            .getAsJsonObject("frame")
            .get("id");
    JsonElement world =
        tools.send("Page.createIsolatedWorld", Map.of("frameId", frame)).get("executionContextId");
    JsonObject answer =
        tools.send(
            "Runtime.evaluate",
            Map.of(
                "contextId",
                world,
                "awaitPromise",
                true,
                "returnByValue",
                true,
                "expression",
                "if (document.contentType !== 'text/html') []; else {"
                    + Scripts.read("/axe.min.js")
                    + ";\n"
                    + Scripts.read("axe.js")
                    + "}"));
    if (answer.has("exceptionDetails")) {
      throw StepFailure.unverified("axe-core failed on it.");
    }
    return answer.getAsJsonObject("result").getAsJsonArray("value").asList().stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  /** Why the check says nothing of the application, if that is so. */
  Optional<String> gap(boolean pagesWereBroken) {
    return failure.or(() ->
        Optional.of("No page was fit to be checked.")
            .filter(_ -> faults.isEmpty() && pagesWereBroken));
  }
}
