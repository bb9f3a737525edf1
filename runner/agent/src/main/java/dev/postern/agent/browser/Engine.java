package dev.postern.agent.browser;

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
final class Engine {
  private static final String NAME = "postern";

  /** Not escaped for HTML, so that masking knows a secret in a trace's selectors. */
  private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

  static final String SEEN = selector("seen", Map.of());
  static final String EXPOSED = selector("exposed", Map.of());
  static final String REACHABLE = selector("reachable", Map.of());
  static final String ALERTING = selector("alerting", Map.of());
  static final String NOT_BLANK = selector("notBlank", Map.of());
  static final String BUSY = selector("busy", Map.of());
  static final String SCROLLED = selector("scrolled", Map.of());
  static final String POPUPS = selector("popups", Map.of());
  static final String QUOTE = selector("quote", Map.of());

  private Engine() {}

  /** Before the first context is opened. */
  static Playwright addTo(Playwright playwright) {
    playwright
        .selectors()
        .register(
            NAME,
            "(%s)({ words:\n%s, colours:\n%s, visibility:\n%s, names:\n%s, reading:\n%s, read:\n%s })"
                .formatted(
                    Scripts.read("engine.js"),
                    Scripts.WORDS,
                    Scripts.read("colours.js"),
                    Scripts.read("visibility.js"),
                    Scripts.read("names.js"),
                    Scripts.read("reading.js"),
                    Scripts.SHOWN),
            new Selectors.RegisterOptions().setContentScript(true));
    return playwright;
  }

  static String selector(String operation, Map<String, ?> arguments) {
    Map<String, Object> body = new TreeMap<>(arguments);
    body.put("do", operation);
    return NAME + "=" + JSON.toJson(body);
  }

  /** Of an operation that answers in words, for each element that it was given. */
  static List<JsonObject> answers(Locator operation) {
    return operation.allTextContents().stream()
        .map(text -> JsonParser.parseString(text).getAsJsonObject())
        .toList();
  }
}
