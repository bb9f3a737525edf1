package dev.postern.agent.browser.steps;

import com.microsoft.playwright.Page;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.DevTools;
import dev.postern.agent.browser.page.Tab;
import java.util.Map;
import java.util.regex.Pattern;

/** The keyboard of a tab. Keys go to wherever the focus is. */
record Keys(Tab tab) {
  /** A run that Playwright's US keyboard has keys for, or one that it has none for. */
  private static final Pattern RUN = Pattern.compile("([ -~]+)|[^ -~]+");

  /** A key's name, a chord, or any one character. */
  void press(String key) throws StepFailure {
    if (key.matches("[^\\p{ASCII}]")) {
      type(key);
    } else {
      tab.run(() -> tab.page().keyboard().press(key));
    }
  }

  /** A key for each character, of which none may be a control character. */
  void type(String text) throws StepFailure {
    for (var run : RUN.matcher(text).results().toList()) {
      if (run.group(1) != null) {
        tab.run(() -> tab.page().keyboard().type(run.group()));
      } else {
        tab.run(() -> typeOnOtherKeyboard(tab.page(), run.group()));
      }
    }
  }

  /** All at once and with no keys, as pasted text arrives. */
  void insert(String text) throws StepFailure {
    tab.run(() -> tab.page().keyboard().insertText(text));
  }

  private static void typeOnOtherKeyboard(Page page, String text) {
    DevTools tools = new DevTools(page);
    try {
      for (String key : text.codePoints().mapToObj(Character::toString).toList()) {
        tools.send("Input.dispatchKeyEvent", Map.of("type", "keyDown", "key", key, "text", key));
        tools.send("Input.dispatchKeyEvent", Map.of("type", "keyUp", "key", key));
      }
    } finally {
      tools.detach();
    }
  }
}
