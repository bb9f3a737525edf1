package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** Cleans the text of one artifact, known secrets first, and remembers what it met. */
public final class Scrubber {
  /** How far a detector's match, with what it looks at, may reach past a cut. */
  public static final int REACH = 2 * DetectingStream.LONGEST_MATCH;

  /** Where something was found, in characters. It is {@code masked} unless it is only reported. */
  public record Span(String name, int start, int end, boolean masked) {}

  private final Masker masker;
  private final List<Detector> detectors;
  private final Set<String> unmasked;
  private final Set<String> detected = new TreeSet<>();

  /** Detectors named in {@code unmasked} only report. */
  public Scrubber(Masker masker, List<Detector> detectors, Set<String> unmasked) {
    this.masker = masker;
    this.detectors = detectors;
    this.unmasked = unmasked;
  }

  /**
   * Flushing the result writes the lines that are settled. Closing it writes the rest, and closes
   * {@code out}.
   */
  public OutputStream stream(OutputStream out) {
    return masker.masking(
        new DetectingStream(detectors, unmasked, detected::add, out),
        _ -> detected.add(Detector.KNOWN_SECRET));
  }

  public String text(String text) {
    return Masker.through(this::stream, text);
  }

  /**
   * The one way to cut or reshape text that has yet to pass the gate, where half a secret would not
   * be known. If masking the result hides all that masking the whole would have, it is left for the
   * gate to mask and report. Otherwise it is masked here, first.
   */
  public String cut(String text, int from, int to, UnaryOperator<String> reshape) {
    int reach = reach();
    int start = Math.max(0, from - reach);
    String around = text.substring(start, Math.min(text.length(), to + reach));
    String safe = reshape.apply(masked(around, find(around), from - start, to - start));
    String plain = reshape.apply(text.substring(from, to));
    return text(plain).equals(safe) ? plain : safe;
  }

  /** How much of the text on each side {@link #cut} needs. */
  public int reach() {
    return REACH + 2 * masker.longest();
  }

  /** Part of a text, with a mark for each run of it that is in a masked span. */
  public static String masked(String text, List<Span> spans, int from, int to) {
    BitSet hidden = new BitSet();
    spans.stream().filter(Span::masked).forEach(span -> hidden.set(span.start(), span.end()));
    StringBuilder masked = new StringBuilder();
    for (int at = from; at < to; at++) {
      if (!hidden.get(at)) {
        masked.append(text.charAt(at));
      } else if (at == from || !hidden.get(at - 1)) {
        masked.append(Masker.MARK);
      }
    }
    return masked.toString();
  }

  /** All that {@link #text} would mask or report. Spans of different names may overlap. */
  public List<Span> find(String text) {
    Map<String, BitSet> found = new TreeMap<>();
    BitSet known = found.computeIfAbsent(Detector.KNOWN_SECRET, _ -> new BitSet());
    var _ =
        Masker.through(
            out -> masker.masking(out, match -> known.set((int) match.start(), (int) match.end())),
            text);
    byte[] bytes = text.getBytes(UTF_8);
    for (int from = 0; from < bytes.length; from += DetectingStream.BLOCK) {
      int start = Math.max(0, from - DetectingStream.CONTEXT);
      int to = Math.min(bytes.length, from + DetectingStream.BLOCK);
      var uncoloured =
          new UncolouredText(
              Arrays.copyOfRange(
                  bytes, start, Math.min(bytes.length, to + DetectingStream.LONGEST_MATCH)));
      Detector.Block block = uncoloured.block(from - start, to - start);
      for (Detector detector : detectors) {
        BitSet all = found.computeIfAbsent(detector.name(), _ -> new BitSet());
        uncoloured.find(detector, block).stream().forEach(at -> all.set(start + at));
      }
    }
    List<Span> spans = new ArrayList<>();
    found.forEach((name, marked) -> {
      int at = 0;
      int character = 0;
      for (int next = marked.nextSetBit(0); next >= 0; next = marked.nextSetBit(at)) {
        int start = character + characters(bytes, at, next);
        at = marked.nextClearBit(next);
        character = start + characters(bytes, next, at);
        spans.add(new Span(name, start, character, masks(name)));
      }
    });
    return spans;
  }

  /** How many Java characters start in these bytes of UTF-8. */
  private static int characters(byte[] bytes, int from, int to) {
    int count = 0;
    for (int at = from; at < to; at++) {
      count += (bytes[at] & 0xc0) == 0x80 ? 0 : (bytes[at] & 0xf8) == 0xf0 ? 2 : 1;
    }
    return count;
  }

  /** False for a detector that only reports. */
  public boolean masks(String name) {
    return !unmasked.contains(name);
  }

  public void note(String name) {
    detected.add(name);
  }

  public List<String> detected() {
    return List.copyOf(detected);
  }
}
