package dev.postern.support;

import java.util.regex.Pattern;

/** The escape sequences by which a program colours a terminal's text. */
public final class Colours {
  private static final Pattern SEQUENCE = Pattern.compile("\\x1b\\[[0-?]*+[ -/]*+[@-~]");

  private Colours() {}

  public static String removeFrom(String text) {
    return SEQUENCE.matcher(text).replaceAll("");
  }
}
