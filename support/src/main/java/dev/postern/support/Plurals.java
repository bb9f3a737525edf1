package dev.postern.support;

/** Counts in sentences. */
public final class Plurals {
  private Plurals() {}

  /** Such as "1 job" and "2 entries". */
  public static String of(long count, String noun) {
    return count + " " + (count == 1 ? noun : noun.replaceFirst("y$", "ie") + "s");
  }
}
