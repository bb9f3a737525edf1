package dev.postern.support.page;

import java.util.Locale;
import java.util.regex.Pattern;

/** Shows invisible characters by name, since an approver has to see all of a text. */
public final class InvisibleCharacters {
  /** Controls, format characters, and the fillers and selectors that also take no room. */
  private static final Pattern UNSEEN =
      Pattern.compile(
          "[\\p{Cc}\\p{Cf}\\u034f\\u115f\\u1160\\u3164\\uffa0\\ufe00-\\ufe0f\\x{e0000}-\\x{e0fff}&&[^\\n\\t]]");

  private InvisibleCharacters() {}

  /** Where {@link Pages#plain} drops a character, this names it, which is as safe in a terminal. */
  public static String reveal(String text) {
    return UNSEEN
        .matcher(text.replace("\r\n", "\n"))
        .replaceAll(found -> String.format(Locale.ROOT, "<U+%04X>", found.group().codePointAt(0)));
  }
}
