package dev.postern.support.masking;

import com.google.common.base.CharMatcher;
import com.google.common.net.PercentEscaper;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ways to write a text in a URL, which differ in the punctuation that they leave as it is. */
final class UrlEncodings {
  private static final String PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

  // The percent-encode sets of the WHATWG's URL standard.
  private static final PercentEscaper FRAGMENT = escaping("\"<>`");
  private static final PercentEscaper SPECIAL_QUERY = escaping("\"#<>'");
  private static final PercentEscaper COMPONENT = leaving("-_.!~*'()");
  private static final PercentEscaper FORM = leaving("-_.*");
  private static final PercentEscaper UNRESERVED = leaving("-_.~");

  /** The standard added ^ late, and Chromium also escapes |. */
  private static final List<PercentEscaper> PATHS =
      Stream.of("", "^", "^|").map(more -> escaping("\"#<>?`{}" + more)).toList();

  /** With encodeURI and Python's quote. */
  private static final List<PercentEscaper> COMMON =
      List.of(COMPONENT, FORM, UNRESERVED, leaving("-_.!~*'();/?:@&=+$,#"), leaving("-_.~/"));

  private static final List<PercentEscaper> RARE =
      Stream.concat(
              PATHS.stream(),
              Stream.of(
                  // The standard's other sets: C0 controls, query and user info.
                  leaving(PUNCTUATION + " "),
                  FRAGMENT,
                  escaping("\"#<>"),
                  SPECIAL_QUERY,
                  leaving("-_.!~*'()$%&+,"),
                  leaving("-_.!~*()$%&+,"),
                  // A component, once a browser has put it in a query; then that of axios.
                  leaving("-_.!~*()"),
                  leaving("-_.!~*():$,"),
                  leaving("-_.!~*():$,[]"),
                  // Python's requests, PHP and .NET.
                  leaving("-_.~!#$%&'()*+,/:;=?@[]"),
                  leaving("-_."),
                  leaving("-_.!*()"),
                  // The user info, path and query of Java's URI.
                  leaving("-_.!~*'(),;:$&+="),
                  leaving("-_.!~*'(),;:$&+=/@"),
                  leaving("-_.!~*'(),;:$&+=/@?[]"),
                  // The user info, segment and path of Go.
                  leaving("-_.~$&+,;="),
                  leaving("-_.~$&+=:@"),
                  leaving("-_.~$&+,/:;=@")))
          .toList();

  private UrlEncodings() {}

  private static PercentEscaper leaving(String safe) {
    return new PercentEscaper(safe, false);
  }

  private static PercentEscaper escaping(String unsafe) {
    return leaving(CharMatcher.anyOf(unsafe).removeFrom(PUNCTUATION));
  }

  static Stream<String> common(String text) {
    return COMMON.stream().map(set -> set.escape(text)).flatMap(UrlEncodings::withEitherSpace);
  }

  static Stream<String> rare(String text) {
    List<String> forms = new ArrayList<>();
    for (PercentEscaper set : RARE) {
      withEitherSpace(set.escape(text)).forEach(forms::add);
      // Java's URI leaves letters with accents as they are.
      forms.add(
          text.codePoints()
              .mapToObj(point ->
                  point < 0x80 ? set.escape(Character.toString(point)) : Character.toString(point))
              .collect(Collectors.joining()));
    }
    // A URL inside another's query, as on the way to a login.
    Stream.of(COMPONENT, FORM, UNRESERVED)
        .forEach(set -> withEitherSpace(set.escape(text)).map(set::escape).forEach(forms::add));
    // JavaScript's escape.
    forms.add(
        Encodings.replace(
            text,
            unit ->
                unit < 0x80 && (Character.isLetterOrDigit(unit) || "@*_+-./".indexOf(unit) >= 0)
                    ? Character.toString(unit)
                    : (unit > 0xff ? "%%u%04x" : "%%%02x").formatted(unit)));
    parsed(text, forms);
    return forms.stream();
  }

  /**
   * Put into a URL unescaped, a text starts the query at its own ? and the fragment at its own #. A
   * request has no fragment.
   */
  private static void parsed(String text, List<String> forms) {
    int hash = (text + "#").indexOf('#');
    String sent = text.substring(0, hash);
    int question = (sent + "?").indexOf('?');
    List<String> starts = new ArrayList<>(List.of(SPECIAL_QUERY.escape(sent)));
    for (PercentEscaper path : PATHS) {
      starts.add(
          path.escape(sent.substring(0, question).replace('\\', '/'))
              + SPECIAL_QUERY.escape(sent.substring(question)));
    }
    for (String start : starts) {
      forms.add(start + FRAGMENT.escape(text.substring(hash)));
      // A shorter start, such as the Pass of Pass#1234, may be an ordinary word.
      if (hash >= 8 || 2 * hash > text.length()) {
        forms.add(start);
      }
    }
  }

  private static Stream<String> withEitherSpace(String escaped) {
    return Stream.of(escaped, escaped.replace("%20", "+"));
  }
}
