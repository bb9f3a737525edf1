package dev.postern.agent.browser;

import com.microsoft.playwright.Locator;
import dev.postern.proto.ElementState;
import java.util.Objects;
import java.util.function.Predicate;

/** Reads a control's value and state. */
final class Controls {
  private Controls() {}

  /** A password's value is learnt, so that whatever quotes it is masked. */
  static String value(Locator one, SeenSecrets seen) {
    String value = one.inputValue();
    if (Objects.equals(one.evaluate("field => (field.control ?? field).type"), "password")) {
      seen.password(value);
    }
    return value;
  }

  static boolean isIn(Locator one, ElementState state) throws StepFailure {
    Predicate<String> is = test -> Objects.equals(one.evaluate("it => " + test), true);
    return switch (state) {
      case ELEMENT_STATE_ENABLED -> one.isEnabled();
      case ELEMENT_STATE_DISABLED -> one.isDisabled();
      case ELEMENT_STATE_CHECKED -> one.isChecked();
      case ELEMENT_STATE_UNCHECKED -> !one.isChecked();
      case ELEMENT_STATE_EDITABLE -> one.isEditable();
      case ELEMENT_STATE_READONLY -> is.test("it.readOnly === true || it.ariaReadOnly === 'true'");
      case ELEMENT_STATE_FOCUSED -> is.test("it.getRootNode().activeElement === it");
      case ELEMENT_STATE_EMPTY ->
          is.test("!(it.matches('input, textarea, select') ? it.value : it.textContent.trim())");
      case ELEMENT_STATE_EXPANDED ->
          is.test(
              "it.ariaExpanded === 'true' || (it.localName === 'summary' ? it.parentNode : it).open === true");
      case ELEMENT_STATE_COLLAPSED ->
          is.test(
              "it.ariaExpanded === 'false' || (it.localName === 'summary' ? it.parentNode : it).open === false");
      case ELEMENT_STATE_INVALID -> is.test("it.ariaInvalid === 'true' || it.matches(':invalid')");
      case ELEMENT_STATE_UNSPECIFIED, UNRECOGNIZED ->
          throw StepFailure.unverified("This runner does not know the state.");
    };
  }
}
