package dev.postern.agent.browser.driver;

import static java.util.Objects.requireNonNullElse;

import dev.postern.support.masking.ElementPreviews;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gets the sentence out of Playwright's errors, which hold a stack trace and a call log too. */
public final class PlaywrightErrors {
  private static final Pattern MESSAGE = Pattern.compile("message='(.*)");

  private PlaywrightErrors() {}

  public static String summary(Throwable error) {
    String text = requireNonNullElse(error.getMessage(), error.toString());
    Matcher message = MESSAGE.matcher(text);
    return ElementPreviews.removeFrom(
        message.find() ? message.group(1) : text.lines().findFirst().orElse(""));
  }

  /** True when the step itself is wrong, which says nothing about the application. */
  public static boolean isFaultOfStep(Throwable error) {
    return summary(error)
        .matches(
            "(?s).*(while parsing (css )?selector|is not a valid (selector|XPath)|Unknown (key|engine)|Malformed selector|invalid URL|Invalid URL).*");
  }

  /** True when the page or the element went away in the middle of a question. */
  public static boolean isOfPassingPage(Throwable error) {
    return summary(error)
        .matches(
            "(?s).*(context was destroyed|Cannot find context|is navigating|[Ff]rame (was|got) detached|not attached).*");
  }
}
