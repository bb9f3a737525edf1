package dev.postern.agent.browser.steps;

import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Mouse;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.page.Tab;
import java.util.Map;

/** Checks and unchecks checkboxes, radio buttons, switches and toggle buttons. */
final class Toggles {
  private Toggles() {}

  static void set(Target target, boolean checked) throws StepFailure {
    String wanted = checked ? "checked" : "unchecked";
    ControlScript.Facts toggle =
        target.await(element -> ControlScript.STATE.run(element, "toggle")).facts();
    String state = toggle.text("state");
    if (state.equals("checked") && !checked && toggle.is("radio")) {
      throw target.refusal("a radio button is unchecked only by choosing another");
    }
    // A mixed one may go to either state first.
    for (int clicks = state.equals("mixed") ? 2 : 1; !state.equals(wanted); clicks--) {
      if (clicks == 0) {
        throw target.refusal("it is " + state + " after the click");
      }
      state = click(target, state, wanted);
    }
  }

  /** Returns the state that the click led to, once the page has had its say. */
  private static String click(Target target, String before, String wanted) throws StepFailure {
    Tab tab = target.tab();
    ElementHandle clicked = Pointer.click(target, Pointer.Purpose.TOGGLE, new Mouse.ClickOptions());
    tab.settle();
    Tab.Question<String> state = () -> stateAfter(target, clicked, wanted);
    var _ = tab.holds(() -> !state.ask().equals(before));
    return state.ask();
  }

  /** A row that leaves its list when it is checked has done what was asked. */
  private static String stateAfter(Target target, ElementHandle clicked, String wanted)
      throws StepFailure {
    ControlScript.Facts own = target.askAfter(() -> ControlScript.STATE.run(clicked, "toggle"));
    if (!own.has("state") || own.is("connected") || own.text("state").equals(wanted)) {
      return own.has("state") ? own.text("state") : wanted;
    }
    ControlScript.Facts redrawn =
        target.askAfter(() ->
            target
                .lookUp()
                .map(element -> ControlScript.STATE.run(element, "toggle"))
                .orElse(new ControlScript.Facts(Map.of())));
    return redrawn.has("state") ? redrawn.text("state") : wanted;
  }
}
