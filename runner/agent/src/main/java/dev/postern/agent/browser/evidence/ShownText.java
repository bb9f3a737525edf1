package dev.postern.agent.browser.evidence;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.ImmutableIntArray;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.masking.Redactor;
import dev.postern.support.masking.Scrubber;
import java.util.ArrayList;
import java.util.List;

/** A frame's text as shown.js reads it, and the ways in which a person could read that. */
public record ShownText(String marked) {
  /** An expression whose value is its frame's text. */
  public static final String READ = "(%s)([]).text".formatted(Scripts.SHOWN);

  static final int MAX_CHARACTERS = 4 << 20;

  private static final char JOINT = '\u0001';
  private static final CharMatcher SPACE = CharMatcher.whitespace().and(CharMatcher.isNot('\n'));
  private static final CharMatcher INVISIBLE =
      CharMatcher.anyOf("\u00ad\u200b\u200c\u200d\u2060\ufeff");

  /** What may stand between two pieces in one listing of a page's text, and not in another. */
  static final CharMatcher UNWRITTEN =
      CharMatcher.whitespace().or(INVISIBLE).or(CharMatcher.is(JOINT));

  /** {@code origins} has the place in the marked text of each character. */
  private record Reading(String text, ImmutableIntArray origins) {}

  /** Exactly; with a row as one phrase; and with each piece alone, since a margin may part them. */
  private List<Reading> readings() {
    return List.of(read(false, false), read(true, false), read(true, true));
  }

  private Reading read(boolean asDrawn, boolean apart) {
    StringBuilder text = new StringBuilder();
    int[] origins = new int[marked.length()];
    for (int at = 0; at < marked.length(); at++) {
      char given = marked.charAt(at);
      char next = given == JOINT ? '\n' : asDrawn && SPACE.matches(given) ? ' ' : given;
      boolean repeats = next == ' ' && !text.isEmpty() && text.charAt(text.length() - 1) == ' ';
      if (given == JOINT ? apart : !(asDrawn && (repeats || INVISIBLE.matches(given)))) {
        origins[text.length()] = at;
        text.append(next);
      }
    }
    return new Reading(text.toString(), ImmutableIntArray.copyOf(origins));
  }

  /** By their places in the marked text. */
  List<Scrubber.Span> find(Redactor redactor) {
    List<Scrubber.Span> spans = new ArrayList<>();
    for (Reading reading : readings()) {
      for (Scrubber.Span span : redactor.find(reading.text())) {
        ImmutableIntArray origins = reading.origins();
        spans.add(
            new Scrubber.Span(
                span.name(),
                origins.get(span.start()),
                origins.get(span.end() - 1) + 1,
                span.masked()));
      }
    }
    return spans;
  }

  /** What masking finds only across pieces, without what is {@link #UNWRITTEN}. */
  List<String> splitMatches(Redactor redactor) {
    return find(redactor).stream()
        .filter(Scrubber.Span::masked)
        .map(span -> marked.substring(span.start(), span.end()))
        .filter(CharMatcher.anyOf(JOINT + "\t\n")::matchesAnyOf)
        .map(UNWRITTEN::removeFrom)
        .toList();
  }

  /** What can still be read once these are painted over, for the gate to check. */
  public String without(List<Scrubber.Span> spans) {
    return String.join(
        "\n",
        new ShownText(Scrubber.masked(marked, spans, 0, marked.length()))
            .readings().stream().map(Reading::text).distinct().toList());
  }
}
