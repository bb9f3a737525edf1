package dev.postern.agent.browser.steps;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.SeenSecrets;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.proto.ElementState;
import dev.postern.support.document.Labels;
import java.util.List;

/** Reads a control's value and state as a person does. */
final class Controls {
  private Controls() {}

  /**
   * An option can be written as its value or its label, so this is the way that is {@code wanted}
   * if there is one. A password is learnt, so that whatever quotes it is masked.
   */
  static String value(Locator one, String wanted, SeenSecrets seen) throws StepFailure {
    ControlScript.Facts facts = ControlScript.STATE.run(one, "values", "");
    List<String> values = facts.texts("values");
    if (!facts.has("values")) {
      throw new PlaywrightException("The element is not attached to the page.");
    }
    if (values.isEmpty()) {
      throw StepFailure.unmet("Expected a value, but the element is no control that has one.");
    }
    if (facts.is("password")) {
      values.forEach(seen::password);
    }
    return values.contains(wanted) ? wanted : values.getFirst();
  }

  static boolean isIn(Locator one, ElementState state) throws StepFailure {
    if (state == ElementState.ELEMENT_STATE_UNSPECIFIED || state == ElementState.UNRECOGNIZED) {
      throw StepFailure.unverified("This runner does not know the state.");
    }
    return ControlScript.STATE.run(one, "isIn", Labels.of(state)).is("holds");
  }
}
