package dev.postern.agent.checkout;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a submodule may be fetched from. Nothing is admitted here. */
final class SubmoduleUrls {
  /** Both ways to write a remote URL. {@code server} ends with the character before the path. */
  private static final Pattern REMOTE =
      Pattern.compile(
          "(?<server>(?<scheme>[A-Za-z]+)://(?:[^/@:]*@)?(?<host>[^/@:\\[]+|\\[[^/]*])(?::\\d+)?/|[^/@:]+@(?<scpHost>[^/@:]+):/?)(?<path>.+)");

  private SubmoduleUrls() {}

  /** As git resolves it: a relative URL starts from the parent's, taken as a directory. */
  static String resolve(String parent, String url) {
    if (url.startsWith("/")) {
      return "file://" + url;
    }
    if (!url.startsWith("./") && !url.startsWith("../")) {
      return url.replaceFirst("^(?:git\\+ssh|ssh\\+git)://", "ssh://")
          // An author's own user name, as some hosts put it in the URL to copy.
          .replaceFirst("^(https?://)[^/@:]*@", "$1")
          .replaceFirst("^([\\w.-]+):(?!//)/?", "ssh://$1/");
    }
    String base = parent.replaceFirst("/*$", "/");
    String rest = url;
    while (rest.startsWith("./") || rest.startsWith("../")) {
      base = rest.startsWith("../") ? base.replaceFirst("[^/:]+/$", "") : base;
      rest = rest.substring(rest.indexOf('/') + 1);
    }
    return base + rest;
  }

  /**
   * The URLs to try, in order. Authors write the transport that they use themselves, and the one
   * that {@code reached} has is known to work here, so on that host it is the second choice.
   */
  static List<String> candidates(String url, String reached, boolean hasSshKey) {
    Matcher written = REMOTE.matcher(url);
    Matcher known = REMOTE.matcher(reached);
    if (!written.matches()
        || !known.matches()
        || !Ascii.equalsIgnoreCase(host(written), host(known))
        || scheme(written).equals(scheme(known))) {
      return List.of(url);
    }
    String rewritten = known.group("server") + written.group("path");
    return scheme(written).equals("https") || (scheme(written).equals("ssh") && hasSshKey)
        ? List.of(url, rewritten)
        : List.of(rewritten, url);
  }

  private static String host(Matcher url) {
    return url.group("scheme") == null ? url.group("scpHost") : url.group("host");
  }

  private static String scheme(Matcher url) {
    return url.group("scheme") == null ? "ssh" : Ascii.toLowerCase(url.group("scheme"));
  }
}
