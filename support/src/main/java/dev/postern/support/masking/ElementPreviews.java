package dev.postern.support.masking;

import java.util.stream.Collectors;

/**
 * Playwright's messages quote the start of an element's text and attributes. It cuts them before
 * they can be masked, so they are left out.
 */
public final class ElementPreviews {
  private ElementPreviews() {}

  public static String removeFrom(String message) {
    return message.lines().map(ElementPreviews::removeFromLine).collect(Collectors.joining("\n"));
  }

  private static String removeFromLine(String line) {
    int start = line.indexOf('<');
    return start >= 0 && (line.indexOf('…', start) >= 0 || line.indexOf(" aka ", start) >= 0)
        ? line.substring(0, start) + "<…>"
        : line;
  }
}
