package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.postern.support.Colours;
import java.util.Arrays;
import java.util.BitSet;
import java.util.regex.Pattern;

/**
 * Bytes without their colours, one character for each, as detectors read them. A colour ends in a
 * letter, which would hide the start of the word after it.
 */
final class UncolouredText {
  /** As a logger that writes JSON spells the escape character. */
  private static final String IN_JSON = "\\u001b";

  private static final Pattern COLOUR =
      Pattern.compile("(?:\\x1b|" + Pattern.quote(IN_JSON) + ")" + Colours.AFTER_ESCAPE);

  private final String text;

  /** The offset of each character in the bytes, and then their length. Empty if nothing moved. */
  private final int[] offsets;

  UncolouredText(byte[] bytes) {
    String whole = new String(bytes, ISO_8859_1);
    if (whole.indexOf('\u001b') < 0 && !whole.contains(IN_JSON)) {
      text = whole;
      offsets = new int[0];
      return;
    }
    BitSet kept = new BitSet();
    kept.set(0, bytes.length + 1);
    text =
        COLOUR
            .matcher(whole)
            .replaceAll(colour -> {
              kept.clear(colour.start(), colour.end());
              return "";
            });
    offsets = kept.stream().toArray();
  }

  String text() {
    return text;
  }

  /** Where a character of the text stands in the bytes. */
  int offsetOf(int index) {
    return offsets.length == 0 ? index : offsets[index];
  }

  /** The first character at or after an offset in the bytes. */
  int indexOf(int offset) {
    int index = offsets.length == 0 ? offset : Arrays.binarySearch(offsets, offset);
    return index < 0 ? -index - 1 : index;
  }

  Detector.Block block(int fromOffset, int toOffset) {
    return new Detector.Block(text, indexOf(fromOffset), indexOf(toOffset));
  }

  /** The bytes of the detector's matches in one of this text's blocks, with the colours inside. */
  BitSet find(Detector detector, Detector.Block block) {
    BitSet found = new BitSet();
    detector.finder().find(block, found);
    BitSet bytes = new BitSet();
    for (int start = found.nextSetBit(0), end; start >= 0; start = found.nextSetBit(end)) {
      end = found.nextClearBit(start);
      bytes.set(offsetOf(start), offsetOf(end - 1) + 1);
    }
    return bytes;
  }
}
