package dev.postern.agent.browser.steps;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.page.Tab;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/**
 * The element that an input is for. It is looked up for each try, since a page may redraw it.
 *
 * @param attempt follows "Could not", as in: click the element with text "Save"
 */
record Target(Tab tab, String attempt, Tab.Question<Optional<ElementHandle>> lookup) {
  /** The element as it was when nothing stood in the way, and what was found out then. */
  record Ready(ElementHandle element, ControlScript.Facts facts) {}

  /** Looks for an obstacle. */
  interface Probe {
    ControlScript.Facts of(ElementHandle element);
  }

  Optional<ElementHandle> lookUp() throws StepFailure {
    return lookup.ask();
  }

  /** Another element that the same attempt needs, such as an option. */
  Target part(Tab.Question<Optional<ElementHandle>> part) {
    return new Target(tab, attempt, part);
  }

  /** Waits until the probe finds no obstacle, for as long as the page may yet remove it. */
  @CanIgnoreReturnValue
  Ready await(Probe probe) throws StepFailure {
    Optional<Ready> last = poll(probe);
    if (last.filter(ready -> ready.facts().is("covered") && ready.facts().is("typing"))
        .isPresent()) {
      // The last field's suggestions or calendar may be the cover, which leaving it closes.
      new Keys(tab).press("Tab");
      last = poll(probe);
    }
    if (last.isPresent() && last.get().facts().isClear()) {
      return last.get();
    }
    tab.requireUsable();
    throw last.isPresent() ? refusal(last.get().facts()) : refusal("it went away");
  }

  private Optional<Ready> poll(Probe probe) throws StepFailure {
    AtomicReference<Optional<Ready>> last = new AtomicReference<>(Optional.empty());
    var _ =
        tab.holds(() -> {
          Optional<Ready> now = lookUp().map(element -> new Ready(element, probe.of(element)));
          last.set(now);
          return now.isPresent() && now.get().facts().isClear();
        });
    return requireNonNull(last.get());
  }

  /** Asks after an input, which may have taken the element's page away. Then nothing is known. */
  ControlScript.Facts askAfter(Tab.Question<ControlScript.Facts> question) throws StepFailure {
    try {
      return tab.ask(question);
    } catch (PlaywrightException _) {
      return new ControlScript.Facts(Map.of());
    }
  }

  StepFailure refusal(ControlScript.Facts facts) throws StepFailure {
    tab.readCovered();
    String offered =
        facts.texts("offered").stream()
            .map(label -> "\"" + label + "\"")
            .collect(Collectors.joining(", "));
    String obstacle = tab.app().excerpt(facts.text("obstacle"));
    if (!facts.text("quoted").isEmpty()) {
      return refusal(obstacle + ", which reads: " + tab.app().excerpt(facts.text("quoted")));
    }
    return refusal(offered.isEmpty() ? obstacle : obstacle + " " + tab.app().excerpt(offered));
  }

  StepFailure refusal(String cause) {
    return StepFailure.unmet(explain(cause));
  }

  String explain(String cause) {
    return "Could not " + attempt + ": " + cause + (cause.endsWith(".") ? "" : ".");
  }
}
