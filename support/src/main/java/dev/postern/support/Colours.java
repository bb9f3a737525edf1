package dev.postern.support;

import java.util.regex.Pattern;

/** The escape sequences by which a program colours a terminal's text. */
public final class Colours {
  /** A control sequence, or the choice of a character set with which tput ends a colour. */
  public static final String AFTER_ESCAPE = "(?:\\[[0-?]*+[ -/]*+[@-~]|\\([0-~])";

  private static final Pattern SEQUENCE = Pattern.compile("\\x1b" + AFTER_ESCAPE);

  private Colours() {}

  public static String removeFrom(String text) {
    return SEQUENCE.matcher(text).replaceAll("");
  }
}
