package dev.postern.agent.browser.evidence;

import com.google.common.primitives.ImmutableIntArray;
import com.microsoft.playwright.Frame;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.masking.Redactor;
import dev.postern.support.masking.Detector;
import dev.postern.support.masking.Masker;
import dev.postern.support.masking.Scrubber;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Masks what a page shows in several elements, such as a key or a card's number, whose pieces the
 * gate would not know.
 */
public final class SplitSecrets {
  /** In a line of an accessibility tree: a name in quotes, or the text after the role. */
  private static final Pattern SHOWN =
      Pattern.compile(
          "(?m)^ *+- '?[a-z]++(?: \"((?:[^\"\\\\\\n]++|\\\\.)*+)\")?(?: \\[[^]\\n]*+])*+'?(?:: \"?(.*?)\"?|:)?$");

  private final Redactor redactor;

  /** Finds the matches that the page has split. Only the page knows which of its texts touch. */
  private final Scrubber split;

  SplitSecrets(Redactor redactor, List<String> splitMatches) {
    this.redactor = redactor;
    split = new Scrubber(new Masker(List.of(), splitMatches), List.of(), Set.of());
  }

  public static SplitSecrets on(Tab tab) throws StepFailure {
    Redactor redactor = tab.app().redactor();
    List<String> matches = new ArrayList<>();
    for (Frame frame : tab.frames()) {
      var _ =
          tab.askAcrossNavigation(() ->
              matches.addAll(
                  new ShownText(String.valueOf(frame.evaluate(ShownText.READ)))
                      .splitMatches(redactor)));
    }
    return new SplitSecrets(redactor, matches);
  }

  /** {@code pieces} are a page's texts in order. */
  List<String> mask(List<String> pieces) {
    BitSet secret = acrossPieces(pieces);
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

  /** A match that is whole in one piece is left for the gate, so that a change in it is seen. */
  private BitSet acrossPieces(List<String> pieces) {
    StringBuilder written = new StringBuilder();
    var origins = ImmutableIntArray.builder();
    BitSet starts = new BitSet();
    int at = 0;
    for (String piece : pieces) {
      starts.set(at);
      for (int index = 0; index < piece.length(); index++, at++) {
        if (!ShownText.UNWRITTEN.matches(piece.charAt(index))) {
          written.append(piece.charAt(index));
          origins.add(at);
        }
      }
    }
    ImmutableIntArray places = origins.build();
    BitSet found = new BitSet();
    for (Scrubber.Span span : split.find(written.toString())) {
      int from = places.get(span.start());
      int to = places.get(span.end() - 1) + 1;
      found.set(from, to, !starts.get(from + 1, to).isEmpty());
    }
    return found;
  }

  public String maskTree(String tree) {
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
        mask(places.stream().map(place -> tree.substring(place.start(), place.end())).toList());
    StringBuilder whole = new StringBuilder();
    int done = 0;
    for (int index = 0; index < places.size(); index++) {
      whole.append(tree, done, places.get(index).start()).append(masked.get(index));
      done = places.get(index).end();
    }
    return whole.append(tree, done, tree.length()).toString();
  }
}
