package dev.postern.client;

import java.io.IOException;

/** The server answered, and asking again would get the same answer. */
public final class RefusedException extends IOException {
  private static final long serialVersionUID = 1;
  private final int status;

  public RefusedException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The HTTP status, or 0 if the server's name or certificate was wrong. */
  public int status() {
    return status;
  }
}
