package dev.postern.agent.browser;

import com.google.common.base.Splitter;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.proto.Element;
import dev.postern.support.document.Nearest;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a step's element into a locator, and into words. */
final class Elements {
  private static final List<String> ROLES =
      Stream.of(AriaRole.values()).map(role -> role.name().toLowerCase(Locale.ROOT)).toList();

  private Elements() {}

  static Locator locate(Page page, Element element) throws StepFailure {
    Locator found = inPage(page, element);
    for (String frame :
        Splitter.on(">>")
            .trimResults()
            .omitEmptyStrings()
            .splitToList(element.getFrame())
            .reversed()) {
      found = page.frameLocator(frame).locator(found);
    }
    return element.hasNth() ? found.nth(element.getNth() - 1) : found;
  }

  private static Locator inPage(Page page, Element element) throws StepFailure {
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
    return exact
        ? found.and(byText).or(found.filter(new Locator.FilterOptions().setHas(byText)))
        : found.filter(new Locator.FilterOptions().setHasText(element.getText()));
  }

  static Locator visible(Locator locator) {
    return locator.filter(new Locator.FilterOptions().setVisible(true));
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

  static boolean isRole(String name) {
    return ROLES.contains(name);
  }
}
