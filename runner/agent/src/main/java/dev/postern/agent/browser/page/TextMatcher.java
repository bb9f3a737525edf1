package dev.postern.agent.browser.page;

import com.google.common.base.CharMatcher;
import dev.postern.agent.browser.access.AppUnderTest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Compares texts that are no part of a page, such as a title or an answer's body, by the same rules
 * as those that are. The rules are in words.js, and the plain cases are decided without opening a
 * page for them.
 */
public record TextMatcher(AppUnderTest app, ImageProcessor images) {
  private static final CharMatcher PLAIN = CharMatcher.inRange(' ', '~');
  private static final CharMatcher PARTS_WORDS = CharMatcher.anyOf(" \n\"<>=&;:/?{}[]()");
  private static final Pattern IN_NUMBER = Pattern.compile("\\d[ :]\\d");
  private static final int LONGEST_WORD = 40;

  /** With its letter case and its spaces. */
  public boolean readsAs(String text, String wanted) {
    return text.equals(wanted)
        || (!PLAIN.matchesAllOf(text + wanted)
            && Objects.equals(
                images.call(
                    "readsAs",
                    List.of(text, wanted, Map.of("keepsCase", true, "keepsSpaces", true))),
                true));
  }

  public boolean contains(String text, String wanted, boolean keepsCase, boolean partial) {
    int at = text.indexOf(wanted);
    return (at >= 0
            && (partial
                || wanted.isBlank()
                || (partsWords(text, at - 1) && partsWords(text, at + wanted.length()))))
        || Objects.equals(
            images.call(
                "holdsText",
                List.of(text, wanted, Map.of("keepsCase", keepsCase, "partial", partial))),
            true);
  }

  /** True outside the text, and for a mark by which no rule joins its neighbours. */
  private static boolean partsWords(String text, int at) {
    return at < 0
        || at >= text.length()
        || (PARTS_WORDS.matches(text.charAt(at))
            && !IN_NUMBER
                .matcher(text)
                .region(Math.max(0, at - 1), Math.min(text.length(), at + 2))
                .matches());
  }

  /** For a text that does not contain it: a sentence, if it has it as part of a word. */
  public String hint(String text, String wanted, boolean keepsCase) {
    return images.call("placeOf", List.of(text, wanted, Map.of("keepsCase", keepsCase)))
                instanceof Map<?, ?> place
            && place.get("start") instanceof Number start
            && place.get("end") instanceof Number end
        ? " It was " + onlyInside(app, text, start.intValue(), end.intValue())
        : "";
  }

  /**
   * Quotes the words around a place. The whole text is given, so that a secret is masked where it
   * is cut.
   */
  public static String onlyInside(AppUnderTest app, String text, int start, int end) {
    int from = start;
    while (start - from < LONGEST_WORD && !partsWords(text, from - 1)) {
      from--;
    }
    int to = end;
    while (to - end < LONGEST_WORD && !partsWords(text, to)) {
      to++;
    }
    return "found only inside '"
        + app.excerpt(app.redactor().cut(text, from, to))
        + "'. Words and numbers match whole, unless the step has partial: true.";
  }
}
