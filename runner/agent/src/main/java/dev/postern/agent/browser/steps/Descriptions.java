package dev.postern.agent.browser.steps;

import com.google.gson.JsonObject;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.SelectorEngine;
import dev.postern.agent.browser.page.Elements;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.page.TextMatcher;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Element;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Says what a page shows in place of what a step wanted. */
public record Descriptions(RequirementRun run) {
  private static final int MAX_OTHERS = 5;

  /**
   * For an element with no match: the word that it is part of, others of its kind, or else the
   * page's text.
   */
  String absent(Element element, Element written) throws StepFailure {
    Tab tab = run.tab();
    Frame frame = tab.page().mainFrame();
    String expected = "Expected a visible element with " + Elements.describe(written) + ", but ";
    if (element.hasText() && tab.ask(Elements.locate(tab.page(), element)::count) > 0) {
      return expected + "part of the text is cut off. Expect the part that is shown.";
    }
    for (Locator words : Elements.insideWords(frame, element)) {
      for (JsonObject found : tab.ask(() -> SelectorEngine.answers(words))) {
        tab.readCovered();
        return expected
            + "it was "
            + TextMatcher.onlyInside(
                tab.app(),
                found.get("text").getAsString(),
                found.get("start").getAsInt(),
                found.get("end").getAsInt());
      }
    }
    expected +=
        tab.ask(Elements.inMarkup(frame, element)::count) == 0
            ? "there is none. "
            : "every match is hidden. ";
    Element kind = element.toBuilder().clearName().clearText().clearNth().build();
    if (!kind.equals(element) && (kind.hasRole() || kind.hasSelector() || kind.hasTestId())) {
      Locator others = Elements.visible(Elements.locate(tab.page(), kind));
      int count = tab.ask(others::count);
      List<String> texts = new ArrayList<>();
      for (int index = 0; index < Math.min(count, MAX_OTHERS); index++) {
        texts.add(quote(others.nth(index).locator(SelectorEngine.QUOTE)));
      }
      if (texts.stream().anyMatch(text -> !text.isBlank())) {
        if (count == 1) {
          run.pointAt(others);
        }
        return expected
            + "There "
            + (count == 1 ? "is one that reads " : "are " + count + " that read ")
            + tab.app()
                .excerpt(
                    texts.stream()
                        .map(text -> "\"" + text + "\"")
                        .collect(Collectors.joining(", ")))
            + (count > MAX_OTHERS ? " and so on." : ".");
      }
    }
    return expected + pageText();
  }

  /** For an element with several matches. {@code purpose} is empty, or such as " to click". */
  static String ambiguous(Element written, String purpose, int count) {
    String expected = "Expected one element with " + Elements.describe(written) + purpose;
    return expected + ", but " + count + " match. Name it more exactly.";
  }

  /** Its dialogs, alerts and main part come first, since a quotation is short. */
  public String pageText() throws StepFailure {
    Page page = run.tab().page();
    AppUnderTest app = run.tab().app();
    String text = app.excerpt(quote(page.locator(SelectorEngine.QUOTE)));
    return "The page "
        + app.show(page.url())
        + (text.isEmpty() ? " shows no text." : " shows: " + text);
  }

  private String quote(Locator operation) throws StepFailure {
    List<JsonObject> answers = run.tab().ask(() -> SelectorEngine.answers(operation));
    run.tab().readCovered();
    return answers.isEmpty() ? "" : answers.getFirst().get("text").getAsString();
  }
}
