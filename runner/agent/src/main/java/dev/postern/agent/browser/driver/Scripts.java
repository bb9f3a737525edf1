package dev.postern.agent.browser.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.google.gson.Gson;
import com.microsoft.playwright.BrowserContext;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads the JavaScript that runs in pages, and holds the scripts that several packages use. */
public final class Scripts {
  public static final String WORDS = read(Scripts.class, "words.js");
  public static final String HYDRATED = read(Scripts.class, "hydrated.js");
  public static final String SHOWN = read(Scripts.class, "shown.js");

  private static final String EACH_DOCUMENT = read(Scripts.class, "each-document.js");

  private Scripts() {}

  /** Calls a function before each document's own scripts. The arguments are expressions. */
  public static void runFirst(BrowserContext context, String function, String... arguments) {
    context.addInitScript(
        "(%s)(%s, %s)".formatted(EACH_DOCUMENT, function, String.join(", ", arguments)));
  }

  public static String read(Class<?> beside, String name) {
    try {
      return Resources.toString(Resources.getResource(beside, name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As a literal, so that it stays data in a script. */
  public static String literal(Object value) {
    return new Gson().toJson(value);
  }
}
