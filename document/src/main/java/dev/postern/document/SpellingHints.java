package dev.postern.document;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Says what a misspelt name probably meant. */
public final class SpellingHints {
  private static final int LONGEST_NAME = 60;

  private SpellingHints() {}

  /** Such as: unknown key "strat"; did you mean "start"? */
  public static String unknown(String what, String typed, Collection<String> known) {
    String shown = typed.length() > LONGEST_NAME ? typed.substring(0, LONGEST_NAME) + "…" : typed;
    String start = "unknown " + what + " \"" + shown + "\"" + ConfusableCharacters.noteOn(shown);
    return known.stream()
        .min(Comparator.comparingInt(candidate -> distance(shown, candidate)))
        .map(nearest ->
            distance(shown, nearest) <= Math.max(2, nearest.length() / 3)
                ? start + "; did you mean \"" + nearest + "\"?"
                : start
                    + "; the nearest is \""
                    + nearest
                    + "\" (known: "
                    + String.join(", ", known)
                    + ")")
        .orElse(start);
  }

  /** Edit distance that ignores case and counts a swap of neighbours as one edit. */
  private static int distance(String typed, String candidate) {
    String left = typed.toLowerCase(Locale.ROOT);
    String right = candidate.toLowerCase(Locale.ROOT);
    int[][] edits = new int[left.length() + 1][right.length() + 1];
    for (int i = 0; i <= left.length(); i++) {
      for (int j = 0; j <= right.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int replace = edits[i - 1][j - 1] + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && left.charAt(i - 1) == right.charAt(j - 2)
            && left.charAt(i - 2) == right.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[left.length()][right.length()];
  }
}
