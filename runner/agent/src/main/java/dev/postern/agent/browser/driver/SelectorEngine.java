package dev.postern.agent.browser.driver;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Selectors;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Postern's selector engine, engine.js, which matches text as it is read and elements as they are
 * seen.
 */
public final class SelectorEngine {
  private static final String NAME = "postern";

  /** Not escaped for HTML, so that masking knows a secret in a trace's selectors. */
  private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

  public static final String SEEN = selector("seen", Map.of());
  public static final String EXPOSED = selector("exposed", Map.of());
  public static final String REACHABLE = selector("reachable", Map.of());
  public static final String ALERTING = selector("alerting", Map.of());
  public static final String NOT_BLANK = selector("notBlank", Map.of());
  public static final String BUSY = selector("busy", Map.of());
  public static final String SCROLLED = selector("scrolled", Map.of());
  public static final String POPUPS = selector("popups", Map.of());
  public static final String QUOTE = selector("quote", Map.of());

  private SelectorEngine() {}

  /** Before the first context is opened. */
  public static Playwright addTo(Playwright playwright) {
    playwright
        .selectors()
        .register(
            NAME,
            "(%s)({ words:\n%s, colours:\n%s, visibility:\n%s, names:\n%s, reading:\n%s, read:\n%s })"
                .formatted(
                    script("engine.js"),
                    Scripts.WORDS,
                    script("colours.js"),
                    script("visibility.js"),
                    script("names.js"),
                    script("reading.js"),
                    Scripts.SHOWN),
            new Selectors.RegisterOptions().setContentScript(true));
    return playwright;
  }

  private static String script(String name) {
    return Scripts.read(SelectorEngine.class, name);
  }

  public static String selector(String operation, Map<String, ?> arguments) {
    Map<String, Object> body = new TreeMap<>(arguments);
    body.put("do", operation);
    return NAME + "=" + JSON.toJson(body);
  }

  /** Of an operation that answers in words, for each element that it was given. */
  public static List<JsonObject> answers(Locator operation) {
    return operation.allTextContents().stream()
        .map(text -> JsonParser.parseString(text).getAsJsonObject())
        .toList();
  }
}
