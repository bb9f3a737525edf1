package dev.postern.agent.browser.page;

import com.google.common.base.Splitter;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.SelectorEngine;
import dev.postern.document.SpellingHints;
import dev.postern.proto.Element;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a step's element into a locator, and into words. */
public final class Elements {
  private static final List<String> ROLES =
      Stream.of(AriaRole.values()).map(role -> role.name().toLowerCase(Locale.ROOT)).toList();

  /** How much of a step's text an element must show. */
  public enum TextMatch {
    /** Some of it, which is enough to point at it, and too much for it to be absent. */
    SEEN,
    /** All of it, with no part cut off. */
    UNCUT,
    /** As all that the element says. */
    WHOLE
  }

  private Elements() {}

  /**
   * The matches that a person sees. A selector or a test id names markup, and so has its hidden
   * matches too.
   */
  public static Locator locate(Page page, Element element) throws StepFailure {
    return locate(page.mainFrame(), element, TextMatch.SEEN);
  }

  static Locator locate(Frame frame, Element element, TextMatch match) throws StepFailure {
    Locator found = named(frame, element, match);
    if (element.hasText() && !isByText(element)) {
      found =
          found.locator(
              SelectorEngine.selector("shows", wanted(element, element.getText(), match)));
    } else if (!namesMarkup(element) && !isByText(element)) {
      found = visible(found);
    }
    return nth(inFrames(frame, element, found), element);
  }

  /**
   * The matches whether they are seen or not. Those of a text are only the ones that hold it in one
   * piece.
   */
  public static Locator inMarkup(Frame frame, Element element) throws StepFailure {
    Map<String, Object> text = wanted(element, element.getText(), TextMatch.SEEN);
    Locator found =
        isByText(element)
            ? frame.locator(SelectorEngine.selector("findInMarkup", text))
            : named(frame, element, TextMatch.SEEN);
    return nth(
        inFrames(
            frame,
            element,
            element.hasText() && !isByText(element)
                ? found.locator(SelectorEngine.selector("holds", text))
                : found),
        element);
  }

  /** Where its name or its text is only part of a word. See {@link SelectorEngine#answers}. */
  public static List<Locator> insideWords(Frame frame, Element element) throws StepFailure {
    List<Locator> found = new ArrayList<>();
    Optional<Map<String, Object>> name = name(element, TextMatch.SEEN);
    if (name.isPresent()) {
      String inside = SelectorEngine.selector("inside", name.get());
      found.add(element.hasRole() ? byRole(frame, element).locator(inside) : frame.locator(inside));
    }
    if (element.hasText()) {
      String inside =
          SelectorEngine.selector("inside", wanted(element, element.getText(), TextMatch.SEEN));
      found.add(
          isByText(element)
              ? frame.locator(inside)
              : named(frame, element, TextMatch.SEEN).locator(inside));
    }
    return found.stream().map(each -> inFrames(frame, element, each).first()).toList();
  }

  public static boolean namesMarkup(Element element) {
    return (element.hasSelector() || element.hasTestId()) && !element.hasText();
  }

  private static boolean isByText(Element element) {
    return !(element.hasRole()
        || element.hasLabel()
        || element.hasPlaceholder()
        || element.hasTestId()
        || element.hasSelector());
  }

  private static Locator named(Frame frame, Element element, TextMatch match) throws StepFailure {
    Optional<Map<String, Object>> name = name(element, match);
    if (element.hasRole()) {
      Locator all = byRole(frame, element);
      return name.map(it -> all.locator(SelectorEngine.selector("called", it))).orElse(all);
    }
    return name.map(it -> frame.locator(SelectorEngine.selector("findCalled", it)))
        .orElseGet(() ->
            element.hasTestId()
                ? frame.getByTestId(element.getTestId())
                : frame.locator(
                    element.hasSelector()
                        ? element.getSelector()
                        : SelectorEngine.selector(
                            "findText", wanted(element, element.getText(), match))));
  }

  /** A dialog hides the page behind it from screen readers, and not from people. */
  private static Locator byRole(Frame frame, Element element) throws StepFailure {
    return frame
        .getByRole(role(element.getRole()), new Frame.GetByRoleOptions().setIncludeHidden(true))
        .locator(SelectorEngine.EXPOSED);
  }

  private static Optional<Map<String, Object>> name(Element element, TextMatch match) {
    if (!element.hasName() && !element.hasLabel() && !element.hasPlaceholder()) {
      return Optional.empty();
    }
    Map<String, Object> name =
        new HashMap<>(
            wanted(
                element, element.getName() + element.getLabel() + element.getPlaceholder(), match));
    name.put("by", element.hasName() ? "name" : element.hasLabel() ? "label" : "placeholder");
    name.put("role", element.getRole().toLowerCase(Locale.ROOT));
    return Optional.of(name);
  }

  private static Map<String, Object> wanted(Element element, String text, TextMatch match) {
    return Map.of(
        "text",
        text,
        "exact",
        element.getExact(),
        "partial",
        element.getPartial(),
        "whole",
        match == TextMatch.WHOLE,
        "uncut",
        match == TextMatch.UNCUT);
  }

  private static Locator inFrames(Frame outermost, Element element, Locator inner) {
    Locator found = inner;
    for (String frame :
        Splitter.on(">>")
            .trimResults()
            .omitEmptyStrings()
            .splitToList(element.getFrame())
            .reversed()) {
      found = visible(outermost.locator(frame)).contentFrame().locator(found);
    }
    return found;
  }

  private static Locator nth(Locator found, Element element) {
    return element.hasNth() ? found.nth(element.getNth() - 1) : found;
  }

  public static Locator visible(Locator locator) {
    return locator.locator(SelectorEngine.SEEN);
  }

  /** Such as: role "button", name "Save". */
  public static String describe(Element element) {
    return element.getAllFields().entrySet().stream()
        .map(field ->
            field.getKey().getJsonName()
                + " "
                + (field.getValue() instanceof String text ? "\"" + text + "\"" : field.getValue()))
        .collect(Collectors.joining(", "));
  }

  private static AriaRole role(String name) throws StepFailure {
    if (!ROLES.contains(name.toLowerCase(Locale.ROOT))) {
      throw StepFailure.unverified("The step has an " + SpellingHints.unknown("role", name, ROLES));
    }
    return AriaRole.valueOf(name.toUpperCase(Locale.ROOT));
  }

  public static boolean isRole(String name) {
    return ROLES.contains(name);
  }
}
