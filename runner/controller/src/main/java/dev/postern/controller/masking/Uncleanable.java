package dev.postern.controller.masking;

/** An artifact is not in a form that can be cleaned, so it must not leave. */
public final class Uncleanable extends Exception {
  private static final long serialVersionUID = 1;

  public Uncleanable(String reason) {
    super(reason);
  }
}
