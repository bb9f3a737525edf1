package dev.postern.document;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/**
 * Finds the characters of a YAML text that people take for syntax, or do not see, and that YAML
 * takes for text. Web pages and word processors put them in. They are refused and not replaced,
 * since any of them may be meant.
 */
final class ConfusableCharacters {
  private static final String SPACE = "[\\p{Z}\\x{85}&&[^ ]]";

  /** Without the tags that end the emoji of some flags. */
  private static final String FORMAT = "[\\p{Cf}&&[^\\x{E0020}-\\x{E007F}]]";

  private static final String INVISIBLE = "[" + SPACE + FORMAT + "]";
  private static final String DASH = "[\\p{Pd}−•&&[^-]]";
  private static final String PUNCTUATION = "[“”„‘’：，｛｝［］＃]";

  /** In each pattern, the first group that matched is the character. */
  private static final Pattern IN_KEY =
      anyOf("^(%s)".formatted(INVISIBLE), "(%s)$".formatted(INVISIBLE), "^([“”„‘])");

  /** Other scripts need joiners and direction marks, also at the ends of a text. */
  private static final Pattern IN_VALUE =
      anyOf(
          "^(%s)".formatted(SPACE),
          "(%s)$".formatted(SPACE),
          "^(%s)(?![^\\p{ASCII}%s])".formatted(FORMAT, INVISIBLE),
          "(?<![^\\p{ASCII}%s])(%s)$".formatted(INVISIBLE, FORMAT),
          "\\n *+(%s)".formatted(SPACE),
          "(%s)#[ %s]".formatted(SPACE, SPACE),
          "^([“”„])[^“”„]*+[“”]$",
          "^(‘)(?:[^‘’]|’(?=\\p{L}))*+’$");

  /** A quotation that YAML has cut short, at a comma or a comment. */
  private static final Pattern UNCLOSED = anyOf("^([“„])[^“”]*+$", "^(‘)[^’]*+$");

  /** What would start an item or an entry, if it were ASCII. */
  private static final Pattern STRUCTURE =
      anyOf(
          "^(%s)[ %s]".formatted(DASH, SPACE),
          "^-(%s)".formatted(INVISIBLE),
          "^[\\w.-]++:(%s)".formatted(INVISIBLE),
          "^[\\w.-]++(：)");

  private static final Pattern BEFORE_VALUE =
      Pattern.compile("^(?:[\\w.-]++: *+)?([\\t“„‘%s])".formatted(INVISIBLE));
  private static final Pattern ANY_INVISIBLE = Pattern.compile("(%s)".formatted(INVISIBLE));
  private static final Pattern ANY =
      Pattern.compile("([\\t%s%s])".formatted(INVISIBLE, PUNCTUATION));
  private static final Pattern VISIBLE_NON_ASCII =
      Pattern.compile("[^\\p{ASCII}%s]".formatted(INVISIBLE));
  private static final Pattern INDENT = Pattern.compile("(?: |- )*+");
  private static final Pattern ANCHORS_AND_TAGS = Pattern.compile("(?:[&!]\\S*+\\s++)*+");

  private final String name;

  /** Code points, as the parser counts. */
  private final int[] text;

  ConfusableCharacters(String name, String text) {
    this.name = name;
    this.text = text.codePoints().toArray();
  }

  /** A note for an error message that names the word's first non-ASCII character, if any. */
  static String noteOn(String word) {
    int index = CharMatcher.ascii().negate().indexIn(word);
    return index < 0 ? "" : " (it holds the character " + describe(word.codePointAt(index)) + ")";
  }

  /** Throws for a confusable character in an unquoted key, or around an unquoted value. */
  void check(ScalarNode scalar, boolean isKey) {
    int start = scalar.getStartMark().orElseThrow().getIndex();
    String written = between(start, scalar.getEndMark().orElseThrow().getIndex());
    if (scalar.getScalarStyle() != ScalarStyle.PLAIN || CharMatcher.ascii().matchesAllOf(written)) {
      return;
    }
    int skipped = prefix(ANCHORS_AND_TAGS, written);
    int from = start + written.codePointCount(0, skipped);
    String plain = written.substring(skipped);
    Optional<Integer> found =
        Stream.of(
                find(ANY_INVISIBLE, plain.startsWith("&") ? written : between(start, from), start),
                find(isKey ? IN_KEY : IN_VALUE, plain, from),
                find(STRUCTURE, plain, from).filter(_ -> isKey || startsItsLine(start)),
                find(ANY_INVISIBLE, plain, from)
                    .filter(_ -> isKey && !VISIBLE_NON_ASCII.matcher(plain).find()),
                find(UNCLOSED, plain, from).filter(_ -> isClosedOnItsLine(from)))
            .flatMap(Optional::stream)
            .min(Integer::compare);
    if (found.isPresent()) {
      throw problem(found.get(), "");
    }
  }

  /**
   * The likely cause of a syntax error at {@code position}. The parser often stops a line after it.
   */
  Optional<InvalidInputException> cause(int position, String syntaxError) {
    int last = startOfLine(position);
    int previous = last;
    while (previous > 0 && between(previous, Math.min(last, endOfLine(previous))).isBlank()) {
      previous = startOfLine(previous - 1);
    }
    return Stream.of(previous, last)
        .flatMap(start -> {
          String line = between(start, endOfLine(start));
          int indent = prefix(INDENT, line);
          return Stream.of(STRUCTURE, BEFORE_VALUE)
              .flatMap(pattern -> find(pattern, line.substring(indent), start + indent).stream());
        })
        .findFirst()
        .or(() -> find(ANY, between(last, endOfLine(last)), last))
        .map(index -> problem(index, " The parser stopped at " + syntaxError));
  }

  /** For a character that YAML allows nowhere. */
  InvalidInputException forbidden(int codePoint) {
    int index = Math.max(0, Ints.indexOf(text, codePoint));
    return at(index, "which YAML does not allow; delete it");
  }

  private InvalidInputException problem(int index, String more) {
    String character = Character.toString(text[index]);
    String remedy =
        character.matches(FORMAT)
            ? "Delete it"
            : character.matches("[\\t" + SPACE + "]")
                ? "Type a plain space"
                : "Type the plain ASCII one";
    return at(
        index,
        "which is not YAML's syntax. "
            + remedy
            + ", or if it is meant, put the text in straight quotes."
            + more);
  }

  private InvalidInputException at(int index, String rest) {
    return Document.problem(
        name,
        (int) between(0, index + 1).lines().count(),
        "column %d has the character %s, %s"
            .formatted(index - startOfLine(index) + 1, describe(text[index]), rest));
  }

  private static String describe(int codePoint) {
    String known = codePoint == '\t' ? "tab" : Character.getName(codePoint);
    return "%s (U+%04X)"
        .formatted(requireNonNullElse(known, "unassigned").toLowerCase(Locale.ROOT), codePoint);
  }

  private boolean startsItsLine(int index) {
    int start = index;
    while (start > 0 && (text[start - 1] == ' ' || text[start - 1] == '-')) {
      start--;
    }
    return start == 0 || isBreak(start - 1);
  }

  /** Up to the next opening quote, so that a long line is read once. */
  private boolean isClosedOnItsLine(int opening) {
    char closing = text[opening] == '‘' ? '’' : '”';
    for (int index = opening + 1;
        index < text.length && !isBreak(index) && text[index] != text[opening];
        index++) {
      if (text[index] == closing) {
        return true;
      }
    }
    return false;
  }

  private int startOfLine(int index) {
    int start = Math.min(index, text.length);
    while (start > 0 && !isBreak(start - 1)) {
      start--;
    }
    return start;
  }

  private int endOfLine(int index) {
    int end = index;
    while (end < text.length && !isBreak(end)) {
      end++;
    }
    return end;
  }

  private boolean isBreak(int index) {
    return text[index] == '\n' || text[index] == '\r';
  }

  private String between(int start, int end) {
    return new String(text, start, end - start);
  }

  private static int prefix(Pattern pattern, String part) {
    Matcher match = pattern.matcher(part);
    return match.lookingAt() ? match.end() : 0;
  }

  /** {@code offset} is where {@code part} is in the text. */
  private static Optional<Integer> find(Pattern pattern, String part, int offset) {
    Matcher match = pattern.matcher(part);
    if (!match.find()) {
      return Optional.empty();
    }
    int group = 1;
    while (match.start(group) < 0) {
      group++;
    }
    return Optional.of(offset + part.codePointCount(0, match.start(group)));
  }

  private static Pattern anyOf(String... alternatives) {
    return Pattern.compile(String.join("|", alternatives), Pattern.UNIX_LINES);
  }
}
