package dev.postern.support;

import com.google.common.base.Throwables;

/** Turns a chain of exceptions into one message for people. */
public final class ErrorText {
  private ErrorText() {}

  /** The innermost message, which is the one that names what really went wrong. */
  public static String of(Throwable thrown) {
    for (Throwable cause : Throwables.getCausalChain(thrown).reversed()) {
      String message = cause.getMessage();
      if (message != null && !message.isBlank()) {
        return message;
      }
    }
    return thrown.getClass().getSimpleName();
  }

  public static boolean isDiskFull(Throwable thrown) {
    return of(thrown).matches("(?s).*(SQLITE_FULL|No space left|Disk quota exceeded).*");
  }
}
