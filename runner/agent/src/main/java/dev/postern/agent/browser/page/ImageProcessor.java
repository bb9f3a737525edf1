package dev.postern.agent.browser.page;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import java.util.Base64;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A page of Postern's own, opened when it is first needed, in which the browser does the work on
 * pictures and texts.
 */
public final class ImageProcessor {
  private static final String FUNCTIONS =
      "const words =\n" + Scripts.WORDS + ";" + Scripts.read(ImageProcessor.class, "images.js");

  private final Supplier<Page> page;

  public ImageProcessor(Browser browser) {
    page =
        Suppliers.memoize(() -> {
          BrowserContext context = browser.newContext();
          // The video encoder needs a secure origin. Nothing is fetched: every request is answered
          // here.
          context.route(
              "**",
              route ->
                  route.fulfill(
                      new Route.FulfillOptions()
                          .setContentType("text/html; charset=utf-8")
                          .setBody(
                              "<script>"
                                  + FUNCTIONS
                                  + Scripts.read(ImageProcessor.class, "webm.js")
                                  + "</script>")));
          Page opened = context.newPage();
          opened.navigate("http://localhost/");
          return opened;
        });
  }

  /** Calls a function of images.js or webm.js. */
  @CanIgnoreReturnValue
  public Object call(String function, Object argument) {
    return requireNonNullElse(
        page.get().evaluate("argument => " + function + "(argument)", argument), "");
  }

  /**
   * As {@link #call}, without the cost of opening a page. A tab that waits for its first page would
   * not answer.
   */
  public Object callInBlankTab(Tab unused, String function, Object argument) throws StepFailure {
    String script = "argument => {%s\nreturn %s(argument) }".formatted(FUNCTIONS, function);
    return unused.requests().isNavigating()
        ? call(function, argument)
        : unused.ask(() -> requireNonNullElse(unused.page().evaluate(script, argument), ""));
  }

  public static String encode(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  public static byte[] decode(@Nullable Object base64) {
    return Base64.getDecoder().decode(String.valueOf(base64));
  }
}
