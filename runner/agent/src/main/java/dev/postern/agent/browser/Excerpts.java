package dev.postern.agent.browser;

import java.util.List;

/** Shortens what the application showed. */
final class Excerpts {
  private static final int EXCERPT = 300;

  private Excerpts() {}

  /**
   * The start of a page's text. It never cuts a secret in two, since masking would miss the half.
   */
  static String of(String text, List<String> secrets) {
    String flat = text.strip().replaceAll("\\s*\\n\\s*", " ");
    // At a space if there is one, which keeps whole the words that the detectors look for.
    int space = flat.lastIndexOf(' ', EXCERPT);
    int end = flat.length() <= EXCERPT ? flat.length() : space > 0 ? space : EXCERPT;
    for (int before = -1; before != end; ) {
      before = end;
      for (String secret : secrets) {
        int start = flat.lastIndexOf(secret, end - 1);
        end = start >= 0 && start + secret.length() > end ? start : end;
      }
    }
    return end == flat.length()
        ? flat
        : flat.substring(0, end > 0 && Character.isLowSurrogate(flat.charAt(end)) ? end - 1 : end)
            + "…";
  }
}
