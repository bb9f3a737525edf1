package dev.postern.support;

/** Text for a POSIX shell. */
public final class ShellWords {
  private ShellWords() {}

  /** One word, whatever it holds. */
  public static String quote(String text) {
    return text.matches("[\\w@.:/][\\w@.:/-]*") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
