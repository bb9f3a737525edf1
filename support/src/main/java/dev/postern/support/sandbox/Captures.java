package dev.postern.support.sandbox;

/** The limits of a captured page, which the agent keeps to and the controller checks. */
public final class Captures {
  /** In pixels. Beyond these, a page is compared by its content alone. */
  public static final int MAX_WIDTH = 1920;

  public static final int MAX_HEIGHT = 6000;

  public static final int MAX_BYTES = 32 << 20;

  private Captures() {}
}
