package dev.postern.agent.browser;

import com.google.common.base.Splitter;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.proto.Element;
import dev.postern.support.document.SpellingHints;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a step's element into a locator, and into words. */
final class Elements {
  private static final List<String> ROLES =
      Stream.of(AriaRole.values()).map(role -> role.name().toLowerCase(Locale.ROOT)).toList();

  /** How an element must show a step's text. */
  enum Fit {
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
  static Locator locate(Page page, Element element) throws StepFailure {
    return locate(page.mainFrame(), element, Fit.SEEN);
  }

  static Locator locate(Frame frame, Element element, Fit fit) throws StepFailure {
    Locator found = named(frame, element, fit);
    if (element.hasText() && !isByText(element)) {
      found = found.locator(Engine.selector("shows", wanted(element, element.getText(), fit)));
    } else if (!namesMarkup(element) && !isByText(element)) {
      found = visible(found);
    }
    return nth(inFrames(frame, element, found), element);
  }

  /**
   * The matches whether they are seen or not. Those of a text are only the ones that hold it in one
   * piece.
   */
  static Locator inMarkup(Frame frame, Element element) throws StepFailure {
    Map<String, Object> text = wanted(element, element.getText(), Fit.SEEN);
    Locator found =
        isByText(element)
            ? frame.locator(Engine.selector("findInMarkup", text))
            : named(frame, element, Fit.SEEN);
    return nth(
        inFrames(
            frame,
            element,
            element.hasText() && !isByText(element)
                ? found.locator(Engine.selector("holds", text))
                : found),
        element);
  }

  /** Where its name or its text is only part of a word. See {@link Engine#answers}. */
  static List<Locator> insideWords(Frame frame, Element element) throws StepFailure {
    List<Locator> found = new ArrayList<>();
    Optional<Map<String, Object>> name = name(element, Fit.SEEN);
    if (name.isPresent()) {
      String inside = Engine.selector("inside", name.get());
      found.add(element.hasRole() ? byRole(frame, element).locator(inside) : frame.locator(inside));
    }
    if (element.hasText()) {
      String inside = Engine.selector("inside", wanted(element, element.getText(), Fit.SEEN));
      found.add(
          isByText(element)
              ? frame.locator(inside)
              : named(frame, element, Fit.SEEN).locator(inside));
    }
    return found.stream().map(each -> inFrames(frame, element, each).first()).toList();
  }

  static boolean namesMarkup(Element element) {
    return (element.hasSelector() || element.hasTestId()) && !element.hasText();
  }

  private static boolean isByText(Element element) {
    return !(element.hasRole()
        || element.hasLabel()
        || element.hasPlaceholder()
        || element.hasTestId()
        || element.hasSelector());
  }

  private static Locator named(Frame frame, Element element, Fit fit) throws StepFailure {
    Optional<Map<String, Object>> name = name(element, fit);
    if (element.hasRole()) {
      Locator all = byRole(frame, element);
      return name.map(it -> all.locator(Engine.selector("called", it))).orElse(all);
    }
    return name.map(it -> frame.locator(Engine.selector("findCalled", it)))
        .orElseGet(() ->
            element.hasTestId()
                ? frame.getByTestId(element.getTestId())
                : frame.locator(
                    element.hasSelector()
                        ? element.getSelector()
                        : Engine.selector("findText", wanted(element, element.getText(), fit))));
  }

  /** A dialog hides the page behind it from screen readers, and not from people. */
  private static Locator byRole(Frame frame, Element element) throws StepFailure {
    return frame
        .getByRole(role(element.getRole()), new Frame.GetByRoleOptions().setIncludeHidden(true))
        .locator(Engine.EXPOSED);
  }

  private static Optional<Map<String, Object>> name(Element element, Fit fit) {
    if (!element.hasName() && !element.hasLabel() && !element.hasPlaceholder()) {
      return Optional.empty();
    }
    Map<String, Object> name =
        new HashMap<>(
            wanted(
                element, element.getName() + element.getLabel() + element.getPlaceholder(), fit));
    name.put("by", element.hasName() ? "name" : element.hasLabel() ? "label" : "placeholder");
    name.put("role", element.getRole().toLowerCase(Locale.ROOT));
    return Optional.of(name);
  }

  private static Map<String, Object> wanted(Element element, String text, Fit fit) {
    return Map.of(
        "text",
        text,
        "exact",
        element.getExact(),
        "partial",
        element.getPartial(),
        "whole",
        fit == Fit.WHOLE,
        "uncut",
        fit == Fit.UNCUT);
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

  static Locator visible(Locator locator) {
    return locator.locator(Engine.SEEN);
  }

  /** Such as: role "button", name "Save". */
  static String describe(Element element) {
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

  static boolean isRole(String name) {
    return ROLES.contains(name);
  }
}
