package dev.postern.support.masking;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.postern.support.Colours;

/**
 * The run of bytes since the last visible one, which a reader passes over in the middle of a
 * secret: colours, control characters, and a line break with the indentation after it.
 */
final class Gap {
  /** A longer gap ends a match, or blank lines could be held back without bound. */
  private static final int MAX_BYTES = 256;

  private static final CharMatcher CONTROL =
      CharMatcher.inRange('\0', '\u001f').and(CharMatcher.isNot('\t'));

  private enum Sequence {
    NONE,
    STARTED,
    COLOUR,
    CHARACTER_SET
  }

  private Sequence sequence = Sequence.NONE;
  private boolean atLineStart;
  private int length;

  /** What a search sees of a secret that has gaps of its own. */
  static String removeFrom(String secret) {
    return CONTROL.removeFrom(Colours.removeFrom(secret));
  }

  /** Takes the next byte of the text, and says whether it is part of a gap. */
  boolean add(byte value) {
    boolean inSequence = sequence != Sequence.NONE && !isTooLong() && advance(value);
    if (!inSequence) {
      sequence = value == Ascii.ESC ? Sequence.STARTED : Sequence.NONE;
      if (value < 0 || value > ' ' || (isBlank(value) && !atLineStart)) {
        atLineStart = false;
        length = 0;
        return false;
      }
      atLineStart |= value == '\n' || value == '\r';
    }
    length = Math.min(length, MAX_BYTES) + 1;
    return true;
  }

  private boolean advance(byte value) {
    Sequence before = sequence;
    if (before == Sequence.STARTED) {
      sequence = value == '[' ? Sequence.COLOUR : Sequence.CHARACTER_SET;
      return value == '[' || value == '(';
    }
    sequence = before == Sequence.COLOUR && value < '@' ? before : Sequence.NONE;
    return value >= ' ' && value <= '~';
  }

  static boolean isBlank(byte value) {
    return value == ' ' || value == '\t';
  }

  boolean isEmpty() {
    return length == 0;
  }

  boolean isTooLong() {
    return length > MAX_BYTES;
  }
}
