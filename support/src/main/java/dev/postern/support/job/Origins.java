package dev.postern.support.job;

import com.google.common.base.Ascii;
import java.util.Collection;

/** Web origins, and the patterns of a profile's allow.otherOrigins. */
public final class Origins {
  private static final String ANY_NAME = "://*.";

  private Origins() {}

  /** As a browser writes it. */
  public static String of(String url) {
    return Ascii.toLowerCase(url)
        .replaceFirst("(?s)^(\\w+://)(?:[^/?#\\\\]*@)?([^/?#\\\\]*).*", "$1$2")
        .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
  }

  public static boolean isOrigin(String text) {
    return text.matches("(?i)https?://[\\w.\\[\\]:-]+/?");
  }

  /** An origin, whose host may start with a star before two or more labels. */
  public static boolean isPattern(String text) {
    return isOrigin(text)
        || text.matches("(?i)https?://\\*(?:\\.[\\w-]+)+\\.[a-z][\\w-]*(?::\\d+)?/?");
  }

  /** A star stands for one label, as in a certificate. */
  public static boolean matches(Collection<String> patterns, String url) {
    String origin = of(url);
    String starred = origin.replaceFirst("://[a-z0-9_-]+\\.", ANY_NAME);
    return !origin.contains("*")
        && patterns.stream()
            .map(Origins::of)
            .anyMatch(each -> each.equals(origin) || each.equals(starred));
  }
}
