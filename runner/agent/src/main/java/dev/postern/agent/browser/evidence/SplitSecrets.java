package dev.postern.agent.browser.evidence;

import dev.postern.agent.masking.Redactor;
import dev.postern.support.masking.Detector;
import dev.postern.support.masking.Masker;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Masks a known secret that a page shows in several elements, whose pieces the gate would not know.
 */
public final class SplitSecrets {
  /** In a line of an accessibility tree: a name in quotes, or the text after the role. */
  private static final Pattern SHOWN =
      Pattern.compile(
          "(?m)^ *+- '?[a-z]++(?: \"((?:[^\"\\\\\\n]++|\\\\.)*+)\")?(?: \\[[^]\\n]*+])*+'?(?:: \"?(.*?)\"?|:)?$");

  private SplitSecrets() {}

  /** {@code pieces} are a page's texts in order. */
  static List<String> mask(List<String> pieces, Redactor redactor) {
    BitSet secret = new BitSet();
    redactor.find(String.join("", pieces)).stream()
        .filter(span -> span.name().equals(Detector.KNOWN_SECRET))
        .forEach(span -> secret.set(span.start(), span.end()));
    List<String> masked = new ArrayList<>();
    int start = 0;
    for (String piece : pieces) {
      StringBuilder text = new StringBuilder();
      for (int at = 0; at < piece.length(); at++) {
        if (!secret.get(start + at)) {
          text.append(piece.charAt(at));
        } else if (at == 0 || !secret.get(start + at - 1)) {
          text.append(Masker.MARK);
        }
      }
      masked.add(text.toString());
      start += piece.length();
    }
    return masked;
  }

  public static String maskTree(String tree, Redactor redactor) {
    record Place(int start, int end) {}
    List<Place> places =
        SHOWN
            .matcher(tree)
            .results()
            .flatMap(line ->
                Stream.of(
                    new Place(line.start(1), line.end(1)), new Place(line.start(2), line.end(2))))
            .filter(place -> place.start() >= 0)
            .toList();
    List<String> masked =
        mask(
            places.stream().map(place -> tree.substring(place.start(), place.end())).toList(),
            redactor);
    StringBuilder whole = new StringBuilder();
    int done = 0;
    for (int index = 0; index < places.size(); index++) {
      whole.append(tree, done, places.get(index).start()).append(masked.get(index));
      done = places.get(index).end();
    }
    return whole.append(tree, done, tree.length()).toString();
  }
}
