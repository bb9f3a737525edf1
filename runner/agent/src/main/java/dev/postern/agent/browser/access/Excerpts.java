package dev.postern.agent.browser.access;

import dev.postern.agent.masking.Redactor;
import java.util.regex.Pattern;

/** Shortens what the application showed. */
final class Excerpts {
  private static final int LONGEST = 300;
  private static final Pattern LAYOUT = Pattern.compile("\\s{20,}+|\\s*\\n\\s*");

  private Excerpts() {}

  /** The start of a text, on one line. */
  static String of(String whole, Redactor redactor) {
    String text = whole.strip();
    int end = 0;
    for (int shown = 0; end < text.length() && shown < LONGEST; end++) {
      boolean repeats = end > 0 && isSpace(text, end) && isSpace(text, end - 1);
      shown += repeats ? 0 : 1;
    }
    // Between words if it can, which keeps whole a token that is only later known to be one.
    int space = end;
    while (space > 0 && space < text.length() && !isSpace(text, space)) {
      space--;
    }
    end = space > 0 ? space : end > 0 && Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end;
    return redactor.cut(text, 0, end, start -> LAYOUT.matcher(start.strip()).replaceAll(" "))
        + (end < text.length() ? "…" : "");
  }

  private static boolean isSpace(String text, int at) {
    return Character.isWhitespace(text.charAt(at));
  }
}
