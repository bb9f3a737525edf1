package dev.postern.support.job;

import com.google.common.base.CharMatcher;
import dev.postern.document.InvalidInputException;

/** What a person gives as the reason for a request or a decision. */
public final class Reasons {
  public static final int MAX_LENGTH = 1000;

  private Reasons() {}

  /** On one line, so that in a list or a terminal it cannot pass for someone else's words. */
  public static String checked(String reason) {
    String line = CharMatcher.whitespace().trimAndCollapseFrom(reason, ' ');
    if (line.isEmpty() || line.length() > MAX_LENGTH) {
      throw new InvalidInputException("give a reason, of at most " + MAX_LENGTH + " characters");
    }
    return line;
  }
}
