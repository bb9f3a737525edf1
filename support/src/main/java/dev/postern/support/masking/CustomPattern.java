package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.postern.document.InvalidInputException;
import java.util.BitSet;

/** Finds the matches of one of the policy's own patterns. */
record CustomPattern(Pattern pattern) implements Detector.Finder {
  static Detector.Finder compile(String expression) {
    try {
      Pattern pattern = Pattern.compile(expression, Pattern.MULTILINE);
      if (pattern.matcher("").find()) {
        throw new InvalidInputException("matches empty text, and so everything");
      }
      return new CustomPattern(pattern);
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException("is not a valid RE2 pattern: " + e.getDescription());
    }
  }

  @Override
  public void find(Detector.Block block, BitSet found) {
    Matcher matcher = pattern.matcher(block.text().getBytes(ISO_8859_1));
    for (boolean more = matcher.find(block.from());
        more && matcher.start() < block.to();
        more = matcher.find()) {
      found.set(matcher.start(), matcher.end());
    }
  }
}
