package dev.postern.agent.browser.user;

import com.microsoft.playwright.BrowserContext;
import dev.postern.agent.browser.driver.PageMessages;
import dev.postern.agent.browser.driver.Scripts;
import java.util.List;

/**
 * The clipboard of one try at a requirement, which its users and tabs share. Chromium's own is
 * shared by every requirement, so one could paste what another had copied.
 */
final class Clipboard {
  private static final String SCRIPT = Scripts.read(Clipboard.class, "clipboard.js");
  private static final String EMPTY = "[]";
  private static final int MAX_CHARACTERS = 4 << 20;

  /** As clipboard.js wrote it. Only pages read it. */
  private String content = EMPTY;

  void watch(BrowserContext context) {
    context.grantPermissions(List.of("clipboard-read", "clipboard-write"));
    Scripts.runFirst(
        context,
        SCRIPT,
        PageMessages.listen(
            context,
            "copy",
            copied -> content = copied.length() <= MAX_CHARACTERS ? copied : EMPTY),
        PageMessages.answer(context, "paste", () -> content));
  }
}
