package dev.postern.agent.browser.steps;

import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.Elements;
import dev.postern.agent.browser.page.Matches;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.page.TextMatcher;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.document.Labels;
import dev.postern.proto.ElementState;
import dev.postern.proto.Expect;
import dev.postern.proto.Named;
import dev.postern.support.job.StepValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One expect step: whether it is true of a page now, and what is there instead. */
final class Expectation {
  private static final Optional<Tab.Question<String>> HOLDS = Optional.empty();

  private final RequirementRun run;
  private final Tab tab;
  private final AppUnderTest app;
  private final TextMatcher texts;
  private final Expect expect;
  private final Expect written;
  private final Optional<Matches> matches;

  /**
   * {@code written} is the step before its variables were filled in, which is how findings name it.
   */
  Expectation(RequirementRun run, TextMatcher texts, Expect expect, Expect written) {
    this.run = run;
    this.texts = texts;
    this.expect = expect;
    this.written = written;
    tab = run.tab();
    app = texts.app();
    boolean hiddenToo =
        !expect.hasVisible() && (expect.hasCount() || StepValues.isOfOneElement(expect));
    // Only then does the step say that the text can be read.
    boolean uncut = !StepValues.isOfAbsence(expect) && !StepValues.isOfOneElement(expect);
    matches =
        Optional.of(
                new Matches(
                    tab,
                    expect.getElement(),
                    hiddenToo,
                    uncut ? Elements.TextMatch.UNCUT : Elements.TextMatch.SEEN))
            .filter(_ -> StepValues.namesElement(expect));
  }

  Optional<Matches> matches() {
    return matches;
  }

  /** It must be asked through the tab. */
  boolean isTrue() throws StepFailure {
    return complaint().isEmpty();
  }

  /** Waits until it is true. */
  void await() throws StepFailure {
    boolean held =
        (matches.isPresent() && !StepValues.isOfAbsence(expect))
            ? matches.get().await(this::isTrue)
            : tab.holds(this::isTrue);
    if (!held) {
      require();
    }
  }

  /** Throws unless it is true now. */
  void require() throws StepFailure {
    tab.readCovered();
    Optional<Tab.Question<String>> complaint = tab.ask(this::complaint);
    if (complaint.isPresent()) {
      point();
      throw StepFailure.unmet(complaint.get().ask());
    }
  }

  /** Makes its element the one that the closing screenshot outlines. */
  void point() throws StepFailure {
    if (matches.isPresent() && tab.isReadable()) {
      run.pointAt(matches.get().locator());
    }
  }

  /** The words are made only if they are needed, since that takes more questions. */
  private Optional<Tab.Question<String>> complaint() throws StepFailure {
    Page page = tab.page();
    String url = page.url();
    if (expect.hasUrl()
        && !PageUrls.comparable(url).equals(PageUrls.comparable(app.absolute(expect.getUrl())))) {
      return Optional.of(
          () -> "Expected the address " + written.getUrl() + ", but it is " + app.show(url) + ".");
    }
    if (expect.hasUrlContains()
        && !texts.contains(
            PageUrls.searched(url, expect.getUrlContains()),
            PageUrls.comparable(expect.getUrlContains()),
            true,
            isPartial())) {
      return Optional.of(() ->
          "Expected an address with "
              + written.getUrlContains()
              + (expect.getUrlContains().startsWith("/") ? " in its path" : "")
              + ", but it is "
              + app.show(url)
              + "."
              + texts.hint(
                  PageUrls.searched(url, expect.getUrlContains()),
                  PageUrls.comparable(expect.getUrlContains()),
                  true));
    }
    List<Optional<Tab.Question<String>>> complaints = new ArrayList<>();
    if (expect.hasTitle()) {
      complaints.add(differs("the title", expect.getTitle(), written.getTitle(), page.title()));
    }
    if (expect.hasCookie()) {
      complaints.add(
          named(
              "the cookie",
              expect.getCookie(),
              written.getCookie(),
              page.context().cookies().stream()
                  .filter(cookie -> cookie.name.equals(expect.getCookie().getName()))
                  .map(cookie -> decoded(cookie.value, expect.getCookie()))
                  .findFirst()));
    }
    if (expect.hasLocalStorage()) {
      complaints.add(stored("localStorage", expect.getLocalStorage(), written.getLocalStorage()));
    }
    if (expect.hasSessionStorage()) {
      complaints.add(
          stored("sessionStorage", expect.getSessionStorage(), written.getSessionStorage()));
    }
    if (matches.isPresent()) {
      complaints.add(element(matches.get()));
    }
    return complaints.stream().flatMap(Optional::stream).findFirst();
  }

  private boolean isPartial() {
    return expect.getElement().getPartial();
  }

  private Optional<Tab.Question<String>> element(Matches found) throws StepFailure {
    String described = Elements.describe(written.getElement());
    boolean hidden = expect.hasVisible() && !expect.getVisible();
    Tab.Question<String> absent =
        () -> new Descriptions(run).absent(expect.getElement(), written.getElement());
    if (expect.hasCount() || hidden) {
      int count = found.count();
      if (count != expect.getCount()) {
        return Optional.of(
            count == 0 && !Elements.namesMarkup(expect.getElement())
                ? () -> "Expected " + expect.getCount() + ", but found 0. " + absent.ask()
                : () ->
                    "Expected "
                        + (hidden ? "no visible element" : expect.getCount())
                        + " with "
                        + described
                        + ", but found "
                        + count
                        + ".");
      }
    }
    if (!StepValues.isOfOneElement(expect)) {
      return unless(expect.hasCount() || hidden || found.count() > 0, absent);
    }
    Matches candidates =
        hidden ? new Matches(tab, expect.getElement(), true, Elements.TextMatch.SEEN) : found;
    Optional<Locator> one = candidates.one();
    if (one.isPresent()) {
      return properties(one.get(), " of the element with " + described);
    }
    int count = candidates.count();
    return Optional.of(
        count == 0 ? absent : () -> Descriptions.ambiguous(written.getElement(), "", count));
  }

  private Optional<Tab.Question<String>> properties(Locator one, String whose) throws StepFailure {
    List<Optional<Tab.Question<String>>> complaints = new ArrayList<>();
    if (expect.hasValue()) {
      complaints.add(
          differs(
              "the value" + whose,
              expect.getValue(),
              written.getValue(),
              valueOf(one, expect.getValue())));
    }
    if (expect.hasAttribute()) {
      complaints.add(
          named(
              "the attribute",
              expect.getAttribute(),
              written.getAttribute().toBuilder()
                  .setName(written.getAttribute().getName() + whose)
                  .build(),
              Optional.ofNullable(
                  (String)
                      one.evaluateAll(
                          "([one], name) => one?.getAttribute(name)",
                          expect.getAttribute().getName()))));
    }
    for (var style : expect.getStyleMap().entrySet()) {
      Map<?, ?> answer =
          (Map<?, ?>)
              requireNonNull(
                  one.evaluateAll(
                      Scripts.read(Expectation.class, "style.js"),
                      List.of(style.getKey(), style.getValue())));
      String wanted = style.getKey() + ": " + written.getStyleOrDefault(style.getKey(), "");
      if (answer.containsKey("invalid")) {
        throw StepFailure.unverified("\"" + wanted + "\" is not valid CSS.");
      }
      complaints.add(
          unless(
              answer.isEmpty(),
              () ->
                  "Expected the style"
                      + whose
                      + " to have "
                      + wanted
                      + ", but it is "
                      + app.excerpt(String.valueOf(answer.get("actual")))
                      + "."));
    }
    if (expect.getStateValue() != 0) {
      complaints.add(
          unless(
              isIn(one, expect.getState()),
              () ->
                  "Expected the state"
                      + whose
                      + " to be "
                      + Labels.of(expect.getState())
                      + ", but it is not."));
    }
    return complaints.stream().flatMap(Optional::stream).findFirst();
  }

  /**
   * An option can be written as its value or its label, so this is the way that is {@code wanted}
   * if there is one. A password is learnt, so that whatever quotes it is masked.
   */
  private String valueOf(Locator one, String wanted) throws StepFailure {
    ControlScript.Facts facts = ControlScript.STATE.run(one, "values", "");
    List<String> values = facts.texts("values");
    if (!facts.has("values")) {
      throw new PlaywrightException("The element is not attached to the page.");
    }
    if (values.isEmpty()) {
      throw StepFailure.unmet("Expected a value, but the element is no control that has one.");
    }
    if (facts.is("password")) {
      values.forEach(app.seen()::password);
    }
    return values.contains(wanted) ? wanted : values.getFirst();
  }

  private static boolean isIn(Locator one, ElementState state) throws StepFailure {
    if (state == ElementState.ELEMENT_STATE_UNSPECIFIED || state == ElementState.UNRECOGNIZED) {
      throw StepFailure.unverified("This runner does not know the state.");
    }
    return ControlScript.STATE.run(one, "isIn", Labels.of(state)).is("holds");
  }

  private Optional<Tab.Question<String>> stored(String store, Named named, Named asWritten) {
    return named(
        "the " + store + " item",
        named,
        asWritten,
        Optional.ofNullable(
            (String) tab.page().evaluate("key => " + store + ".getItem(key)", named.getName())));
  }

  private Optional<Tab.Question<String>> named(
      String what, Named named, Named asWritten, Optional<String> actual) {
    String subject = what + " " + asWritten.getName();
    if (named.hasPresent() && !named.getPresent()) {
      return unless(
          actual.isEmpty(), () -> "Expected " + subject + " to be absent, but it is there.");
    }
    if (actual.isEmpty()) {
      return Optional.of(() -> "Expected " + subject + ", but there is none.");
    }
    return (named.hasValue()
            ? differs(subject, named.getValue(), asWritten.getValue(), actual.get())
            : HOLDS)
        .or(() ->
            unless(
                texts.contains(actual.get(), named.getContains(), true, isPartial()),
                () ->
                    "Expected "
                        + subject
                        + " to contain \""
                        + asWritten.getContains()
                        + "\", but it is \""
                        + app.excerpt(actual.get())
                        + "\"."
                        + texts.hint(actual.get(), named.getContains(), true)));
  }

  private Optional<Tab.Question<String>> differs(
      String subject, String wanted, String asWritten, String actual) {
    return unless(
        texts.readsAs(actual, wanted),
        () ->
            "Expected "
                + subject
                + " to be \""
                + asWritten
                + "\", but it is \""
                + app.excerpt(actual)
                + "\".");
  }

  private static Optional<Tab.Question<String>> unless(
      boolean holds, Tab.Question<String> complaint) {
    return holds ? HOLDS : Optional.of(complaint);
  }

  /** Servers escape a cookie's value, and people write it as it reads. */
  private static String decoded(String value, Named wanted) {
    return value.contains(wanted.hasValue() ? wanted.getValue() : wanted.getContains())
        ? value
        : PageUrls.comparable(value);
  }
}
