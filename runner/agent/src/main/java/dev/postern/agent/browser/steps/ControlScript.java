package dev.postern.agent.browser.steps;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.JSHandle;
import com.microsoft.playwright.Locator;
import dev.postern.agent.browser.driver.Scripts;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A script of operations on a control, each of which may use what control.js declares. */
enum ControlScript {
  STATE("state.js"),
  POINTER("pointer.js"),
  FIELD("field.js"),
  OPTIONS("options.js");

  /** What an operation found out. An {@code obstacle} says why a person could not go on. */
  record Facts(Map<?, ?> all) {
    static Facts of(@Nullable Object answer) {
      return new Facts(answer instanceof Map<?, ?> map ? map : Map.of());
    }

    boolean has(String name) {
      return all.get(name) != null;
    }

    boolean is(String name) {
      return Objects.equals(all.get(name), true);
    }

    String text(String name) {
      return Objects.toString(all.get(name), "");
    }

    double number(String name) {
      return all.get(name) instanceof Number number ? number.doubleValue() : 0;
    }

    List<String> texts(String name) {
      return all.get(name) instanceof List<?> list
          ? list.stream().map(String::valueOf).toList()
          : List.of();
    }

    boolean isClear() {
      return !has("obstacle");
    }

    /** The generated form would print a field's value. */
    @Override
    public String toString() {
      return "Facts" + all.keySet();
    }
  }

  private final String source;

  ControlScript(String file) {
    source =
        "(element, [operation, argument]) => {\n%s\nreturn (\n%s)[operation](element, argument) }"
            .formatted(
                Scripts.read(ControlScript.class, "control.js"),
                Scripts.read(ControlScript.class, file));
  }

  Facts run(Locator element, String operation, Object argument) {
    // Unlike evaluate, this does not wait for an element that has just gone.
    return Facts.of(
        element.evaluateAll(
            "([element], call) => element && (" + source + ")(element, call)",
            List.of(operation, argument)));
  }

  Facts run(ElementHandle element, String operation) {
    return run(element, operation, "");
  }

  @CanIgnoreReturnValue
  Facts run(ElementHandle element, String operation, Object argument) {
    return Facts.of(element.evaluate(source, List.of(operation, argument)));
  }

  /** For an answer that stays in the page. */
  JSHandle handle(ElementHandle element, String operation) {
    return element.evaluateHandle(source, List.of(operation, ""));
  }
}
