package dev.postern.agent.browser;

import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Compares texts that are no part of a page, such as a title or an answer's body, by the same rules
 * as those that are. The rules are in words.js, and the plain cases are decided without opening a
 * page for them.
 */
record Texts(Site site, Studio studio) {
  private static final CharMatcher PLAIN = CharMatcher.inRange(' ', '~');
  private static final CharMatcher PARTS_WORDS = CharMatcher.anyOf(" \n\"<>=&;:/?{}[]()");
  private static final int LONGEST_WORD = 40;

  /** With its letter case and its spaces. */
  boolean readsAs(String text, String wanted) {
    return text.equals(wanted)
        || (!PLAIN.matchesAllOf(text + wanted)
            && Objects.equals(
                studio.call(
                    "readsAs",
                    List.of(text, wanted, Map.of("keepsCase", true, "keepsSpaces", true))),
                true));
  }

  boolean contains(String text, String wanted, boolean keepsCase, boolean partial) {
    int at = text.indexOf(wanted);
    int end = at + wanted.length();
    return (at >= 0
            && (partial
                || wanted.isBlank()
                || ((at == 0 || PARTS_WORDS.matches(text.charAt(at - 1)))
                    && (end == text.length() || PARTS_WORDS.matches(text.charAt(end))))))
        || Objects.equals(
            studio.call(
                "holdsText",
                List.of(text, wanted, Map.of("keepsCase", keepsCase, "partial", partial))),
            true);
  }

  /** For a text that does not contain it: a sentence, if it has it as part of a word. */
  String hint(String text, String wanted, boolean keepsCase) {
    return studio.call("placeOf", List.of(text, wanted, Map.of("keepsCase", keepsCase)))
                instanceof Map<?, ?> place
            && place.get("start") instanceof Number start
            && place.get("end") instanceof Number end
        ? " It was " + onlyInside(site, text, start.intValue(), end.intValue())
        : "";
  }

  /**
   * Quotes the words around a place. The whole text is given, so that a secret is masked where it
   * is cut.
   */
  static String onlyInside(Site site, String text, int start, int end) {
    int from = start;
    while (from > 0 && start - from < LONGEST_WORD && !PARTS_WORDS.matches(text.charAt(from - 1))) {
      from--;
    }
    int to = end;
    while (to < text.length() && to - end < LONGEST_WORD && !PARTS_WORDS.matches(text.charAt(to))) {
      to++;
    }
    return "found only inside '"
        + site.excerpt(site.redactor().cut(text, from, to))
        + "'. Words and numbers match whole, unless the step has partial: true.";
  }
}
