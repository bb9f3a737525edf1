package dev.postern.agent.browser.user;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.page.TextMatcher;
import dev.postern.proto.Answer;
import dev.postern.proto.Dialog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Answers the dialogs that steps expect, in order. Any other is dismissed. */
public final class Dialogs {

  private final Deque<Map.Entry<Integer, Dialog>> expected = new ArrayDeque<>();
  private final Map<Integer, String> messages = new HashMap<>();

  void watch(BrowserContext context) {
    context.onDialog(dialog -> {
      Map.Entry<Integer, Dialog> next =
          dialog.type().equals("beforeunload") ? null : expected.poll();
      if (next != null) {
        messages.put(next.getKey(), dialog.message());
      }
      try {
        if (next == null
            ? !dialog.type().equals("beforeunload")
            : next.getValue().getAnswer() == Answer.ANSWER_DISMISS) {
          dialog.dismiss();
        } else {
          dialog.accept(
              next != null && next.getValue().hasValue()
                  ? next.getValue().getValue()
                  : dialog.defaultValue());
        }
      } catch (PlaywrightException _) {
        // Its page has closed.
      }
    });
  }

  /** A dialog stops its page until it is answered, so the answer must be known before it opens. */
  public void expect(int step, Dialog dialog) {
    if (!hasOpened(step) && expected.stream().noneMatch(each -> each.getKey() == step)) {
      expected.add(Map.entry(step, dialog));
    }
  }

  public void expectNone() {
    expected.clear();
  }

  public boolean hasOpened(int step) {
    return messages.containsKey(step);
  }

  public void check(int step, Dialog dialog, Dialog written, Tab tab, TextMatcher texts)
      throws StepFailure {
    if (!tab.holds(() -> hasOpened(step))) {
      throw StepFailure.unmet("Expected a dialog, but none opened.");
    }
    String message = messages.getOrDefault(step, "");
    if (!texts.contains(message, dialog.getMessage(), false, dialog.getPartial())) {
      throw StepFailure.unmet(
          "Expected the dialog to say \""
              + written.getMessage()
              + "\", but it says: "
              + tab.app().excerpt(message)
              + texts.hint(message, dialog.getMessage(), false));
    }
    tab.rest();
  }
}
