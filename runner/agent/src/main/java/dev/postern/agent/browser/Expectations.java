package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.postern.proto.Element;
import dev.postern.proto.Expect;
import dev.postern.proto.Named;
import dev.postern.support.document.Labels;
import dev.postern.support.job.StepValues;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Waits for things to be true of a page, and says what was there instead. */
final class Expectations {
  private static final int MAX_OTHERS = 5;
  private static final Optional<String> HOLDS = Optional.empty();

  private final Visit visit;
  private final Tab tab;
  private final Site site;

  Expectations(Visit visit, Site site) {
    this.visit = visit;
    this.tab = visit.tab();
    this.site = site;
  }

  /**
   * {@code written} is the step before its variables were filled in, which is how findings name it.
   */
  void check(Expect expect, Expect written) throws StepFailure {
    Page page = tab.page();
    if (expect.hasUrl()) {
      await(() ->
          unless(
              comparable(page.url()).equals(comparable(site.absolute(expect.getUrl()))),
              "Expected the address "
                  + written.getUrl()
                  + ", but it is "
                  + site.show(page.url())
                  + "."));
    }
    if (expect.hasUrlContains()) {
      await(() ->
          unless(
              comparable(page.url()).contains(comparable(expect.getUrlContains())),
              "Expected an address with "
                  + written.getUrlContains()
                  + ", but it is "
                  + site.show(page.url())
                  + "."));
    }
    if (expect.hasTitle()) {
      await(() -> differs("the title", expect.getTitle(), written.getTitle(), page.title()));
    }
    if (expect.hasCookie()) {
      await(() ->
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
      stored("localStorage", expect.getLocalStorage(), written.getLocalStorage());
    }
    if (expect.hasSessionStorage()) {
      stored("sessionStorage", expect.getSessionStorage(), written.getSessionStorage());
    }
    if (expect.hasElement()) {
      element(expect, written);
    }
  }

  private void element(Expect expect, Expect written) throws StepFailure {
    Locator all = Elements.locate(tab.page(), expect.getElement());
    String described = Elements.describe(written.getElement());
    try {
      if (expect.hasCount()) {
        count(
            expect.getVisible() ? Elements.visible(all) : all,
            expect.getCount(),
            "Expected " + expect.getCount() + " with " + described);
      } else if (expect.hasVisible() && !expect.getVisible()) {
        count(Elements.visible(all), 0, "Expected no visible element with " + described);
      } else {
        Locator matches =
            StepValues.isOfOneElement(expect) && !expect.getVisible() ? all : Elements.visible(all);
        if (!tab.holds(() -> matches.count() > 0)) {
          throw absent(expect.getElement(), written.getElement());
        }
      }
      if (StepValues.isOfOneElement(expect)) {
        await(() -> {
          Locator one = all.count() == 1 ? all : Elements.visible(all);
          return one.count() == 1
              ? properties(one, expect, written, " of the element with " + described)
              : Optional.of(
                  "Expected one element with "
                      + described
                      + ", but "
                      + all.count()
                      + " match. Name it more exactly.");
        });
      }
    } finally {
      if (tab.isReadable()) {
        visit.pointAt(all);
      }
    }
  }

  private void count(Locator matches, int wanted, String expected) throws StepFailure {
    await(() ->
        Optional.of(matches.count())
            .filter(found -> found != wanted)
            .map(found -> expected + ", but found " + found + "."));
  }

  private Optional<String> properties(Locator one, Expect expect, Expect written, String whose)
      throws StepFailure {
    List<Optional<String>> complaints = new ArrayList<>();
    if (expect.hasValue()) {
      String value = Controls.value(one, site.seen());
      complaints.add(differs("the value" + whose, expect.getValue(), written.getValue(), value));
    }
    if (expect.hasAttribute()) {
      complaints.add(
          named(
              "the attribute",
              expect.getAttribute(),
              written.getAttribute().toBuilder()
                  .setName(written.getAttribute().getName() + whose)
                  .build(),
              Optional.ofNullable(one.getAttribute(expect.getAttribute().getName()))));
    }
    for (var style : expect.getStyleMap().entrySet()) {
      Map<?, ?> answer =
          (Map<?, ?>)
              requireNonNull(
                  one.evaluateAll(
                      Scripts.read("style.js"), List.of(style.getKey(), style.getValue())));
      String wanted = style.getKey() + ": " + written.getStyleOrDefault(style.getKey(), "");
      if (answer.containsKey("invalid")) {
        throw StepFailure.unverified("\"" + wanted + "\" is not valid CSS.");
      }
      complaints.add(
          unless(
              answer.isEmpty(),
              "Expected the style"
                  + whose
                  + " to have "
                  + wanted
                  + ", but it is "
                  + site.excerpt(String.valueOf(answer.get("actual")))
                  + "."));
    }
    if (expect.getStateValue() != 0) {
      complaints.add(
          unless(
              Controls.isIn(one, expect.getState()),
              "Expected the state"
                  + whose
                  + " to be "
                  + Labels.of(expect.getState())
                  + ", but it is not."));
    }
    return complaints.stream().flatMap(Optional::stream).findFirst();
  }

  private void stored(String store, Named named, Named written) throws StepFailure {
    await(() ->
        named(
            "the " + store + " item",
            named,
            written,
            Optional.ofNullable(
                (String)
                    tab.page().evaluate("key => " + store + ".getItem(key)", named.getName()))));
  }

  private Optional<String> named(String what, Named named, Named written, Optional<String> actual) {
    String subject = what + " " + written.getName();
    if (named.hasPresent() && !named.getPresent()) {
      return unless(actual.isEmpty(), "Expected " + subject + " to be absent, but it is there.");
    }
    if (actual.isEmpty()) {
      return Optional.of("Expected " + subject + ", but there is none.");
    }
    return (named.hasValue()
            ? differs(subject, named.getValue(), written.getValue(), actual.get())
            : HOLDS)
        .or(() ->
            unless(
                actual.get().contains(named.getContains()),
                "Expected "
                    + subject
                    + " to contain \""
                    + written.getContains()
                    + "\", but it is \""
                    + site.excerpt(actual.get())
                    + "\"."));
  }

  private Optional<String> differs(String subject, String wanted, String written, String actual) {
    return unless(
        actual.equals(wanted),
        "Expected "
            + subject
            + " to be \""
            + written
            + "\", but it is \""
            + site.excerpt(actual)
            + "\".");
  }

  private static Optional<String> unless(boolean holds, String complaint) {
    return holds ? HOLDS : Optional.of(complaint);
  }

  private void await(Tab.Question<Optional<String>> complaint) throws StepFailure {
    if (tab.holds(() -> complaint.ask().isEmpty())) {
      return;
    }
    site.cover().read(tab);
    Optional<String> last = tab.ask(complaint);
    if (last.isPresent()) {
      throw StepFailure.unmet(last.get());
    }
  }

  /** Says what stands in the element's place: others of its kind, or else the page's text. */
  StepFailure absent(Element element, Element written) throws StepFailure {
    Page page = tab.page();
    String expected =
        "Expected a visible element with "
            + Elements.describe(written)
            + ", but "
            + (tab.ask(Elements.locate(page, element)::count) == 0
                ? "there is none. "
                : "every match is hidden. ");
    Element kind = element.toBuilder().clearName().clearText().clearNth().build();
    if (!kind.equals(element) && (kind.hasRole() || kind.hasSelector() || kind.hasTestId())) {
      Locator others = Elements.visible(Elements.locate(page, kind));
      List<String> texts = tab.ask(others::allInnerTexts);
      site.cover().read(tab);
      if (texts.stream().anyMatch(text -> !text.isBlank())) {
        if (texts.size() == 1) {
          visit.pointAt(others);
        }
        return StepFailure.unmet(
            expected
                + "There "
                + (texts.size() == 1 ? "is one that reads " : "are " + texts.size() + " that read ")
                + site.excerpt(
                    texts.stream()
                        .limit(MAX_OTHERS)
                        .map(text -> "\"" + text.strip() + "\"")
                        .collect(Collectors.joining(", ")))
                + (texts.size() > MAX_OTHERS ? " and so on." : "."));
      }
    }
    return StepFailure.unmet(expected + pageText());
  }

  String pageText() throws StepFailure {
    String whole =
        tab.ask(() ->
            String.valueOf(tab.page().evaluate("document.body ? document.body.innerText : ''")));
    site.cover().read(tab);
    String text = site.excerpt(whole);
    return "The page "
        + site.show(tab.page().url())
        + (text.isEmpty() ? " shows no text." : " shows: " + text);
  }

  /** Servers escape a cookie's value, and people write it as it reads. */
  private static String decoded(String value, Named wanted) {
    return value.contains(wanted.hasValue() ? wanted.getValue() : wanted.getContains())
        ? value
        : comparable(value);
  }

  /** People write a space or an accent as it reads; the browser escapes it. */
  private static String comparable(String url) {
    String rooted = url.replaceFirst("^(\\w+://[^/?#]+)$", "$1/");
    return URLDecoder.decode(rooted.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
