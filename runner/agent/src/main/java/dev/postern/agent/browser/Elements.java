package dev.postern.agent.browser;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.proto.Element;
import dev.postern.support.document.Nearest;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a step's element into a locator, and into words. */
final class Elements {
  private static final List<String> ROLES =
      Stream.of(AriaRole.values()).map(role -> role.name().toLowerCase(Locale.ROOT)).toList();

  private Elements() {}

  static Locator locate(Page page, Element element) throws StepFailure {
    boolean exact = element.getExact();
    Locator byText = page.getByText(element.getText(), new Page.GetByTextOptions().setExact(exact));
    Locator found;
    if (element.hasRole()) {
      var options =
          element.hasName()
              ? new Page.GetByRoleOptions().setName(element.getName()).setExact(exact)
              : new Page.GetByRoleOptions();
      found = page.getByRole(role(element.getRole()), options);
    } else if (element.hasLabel()) {
      found = page.getByLabel(element.getLabel(), new Page.GetByLabelOptions().setExact(exact));
    } else if (element.hasPlaceholder()) {
      found =
          page.getByPlaceholder(
              element.getPlaceholder(), new Page.GetByPlaceholderOptions().setExact(exact));
    } else if (element.hasTestId()) {
      found = page.getByTestId(element.getTestId());
    } else if (element.hasSelector()) {
      found = page.locator(element.getSelector());
    } else {
      return byText;
    }
    if (!element.hasText()) {
      return found;
    }
    return found.filter(
        exact
            ? new Locator.FilterOptions()
                .setHasText(Pattern.compile("^\\s*" + literal(element.getText()) + "\\s*$"))
            : new Locator.FilterOptions().setHasText(element.getText()));
  }

  static Locator visible(Locator locator) {
    return locator.filter(new Locator.FilterOptions().setVisible(true));
  }

  /** Quotes text for a pattern that runs in the page, where Java's \Q means nothing. */
  static String literal(String text) {
    return text.chars()
        .mapToObj(unit ->
            unit < 128 && Character.isLetterOrDigit(unit)
                ? Character.toString(unit)
                : "\\u%04x".formatted(unit))
        .collect(Collectors.joining());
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
      throw StepFailure.unverified("The step has an " + Nearest.unknown("role", name, ROLES));
    }
    return AriaRole.valueOf(name.toUpperCase(Locale.ROOT));
  }
}
