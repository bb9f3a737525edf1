package dev.postern.agent.browser.evidence;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.DevTools;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.page.Tab;
import dev.postern.support.job.Builtin;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Runs axe-core on the page where a run ends, once for each path. */
public final class Accessibility {
  /** Beside those that are explored. */
  private static final int MAX_PAGES = 20;

  private final int maxPages;

  private final Map<String, List<String>> faults = new ConcurrentHashMap<>();
  private volatile Optional<String> failure = Optional.empty();

  public Accessibility(int explored) {
    maxPages = MAX_PAGES + explored;
  }

  public void check(Tab tab, PageProblems problems) {
    String path = tab.app().show(tab.page().url()).replaceFirst("[?#].*", "");
    if (!problems.wants(Builtin.ACCESSIBILITY)
        || !path.startsWith("/")
        || tab.status() >= 400
        || !problems.of(Builtin.ERROR_OVERLAY).isEmpty()
        || !problems.of(Builtin.BLANK_PAGE).isEmpty()) {
      return;
    }
    try {
      if (!faults.containsKey(path) && faults.size() < maxPages) {
        faults.put(path, tab.ask(() -> run(tab.page())));
      }
      faults
          .getOrDefault(path, List.of())
          .forEach(fault -> problems.quote(Builtin.ACCESSIBILITY, "On ", path + ": " + fault));
    } catch (StepFailure | PlaywrightException e) {
      failure =
          Optional.of(
              "The page "
                  + tab.app().excerpt(path)
                  + " could not be checked: "
                  + PlaywrightErrors.summary(e));
    }
  }

  /** In a world of its own, where the page can neither see it nor get in its way. */
  public static List<String> run(Page page) throws StepFailure {
    DevTools tools = new DevTools(page);
    JsonElement frame =
        tools
            .send("Page.getFrameTree", Map.of())
            .getAsJsonObject("frameTree")
            .getAsJsonObject("frame")
            .get("id");
    JsonElement world =
        tools.send("Page.createIsolatedWorld", Map.of("frameId", frame)).get("executionContextId");
    String axe =
        Scripts.read(Accessibility.class, "/axe.min.js")
            + ";\n"
            + Scripts.read(Accessibility.class, "axe.js");
    String script = "if (document.contentType !== 'text/html') []; else {" + axe + "}";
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
                script));
    if (answer.has("exceptionDetails")) {
      throw StepFailure.unverified("axe-core failed on it.");
    }
    return answer.getAsJsonObject("result").getAsJsonArray("value").asList().stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  /** Why the check says nothing of the application, if that is so. */
  public Optional<String> gap(boolean pagesWereBroken) {
    return failure.or(() ->
        Optional.of("No page was fit to be checked.")
            .filter(_ -> faults.isEmpty() && pagesWereBroken));
  }
}
