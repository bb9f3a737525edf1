package dev.postern.agent.browser.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a page's address as people write and mean it. It does no I/O. */
public final class PageUrls {
  private static final Pattern PARTS =
      Pattern.compile("(?s)(?:\\w+://[^/?#]*)?([^?#]*)(?:\\?[^#]*)?(#.*)?");
  private static final Pattern RETURN_ADDRESS =
      Pattern.compile("(?i)=(?:/|%2F|https?(?::|%3A))[^&#]*");

  private PageUrls() {}

  /** People write a space or an accent as it reads; the browser escapes it. */
  public static String comparable(String url) {
    String rooted = url.replaceFirst("^(\\w+://[^/?#]+)$", "$1/");
    return URLDecoder.decode(rooted.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }

  /**
   * The part of an address in which a text is looked for. A page that sends its visitor to sign in
   * names the page that was wanted in its query, and is not that page.
   */
  static String searched(String url, String wanted) {
    Matcher parts = PARTS.matcher(url);
    if (RETURN_ADDRESS.matcher(wanted).find() || !parts.matches()) {
      return comparable(url);
    }
    if (!wanted.startsWith("/") || wanted.startsWith("//") || wanted.contains("?")) {
      return comparable(RETURN_ADDRESS.matcher(url).replaceAll("="));
    }
    // A router may keep its own path and query in the fragment.
    return comparable(
        parts.group(1) + requireNonNullElse(parts.group(2), "").replaceFirst("(?s)[?=].*", ""));
  }
}
