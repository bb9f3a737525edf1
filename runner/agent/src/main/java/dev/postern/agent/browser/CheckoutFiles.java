package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.postern.agent.plan.ProjectFiles;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Knows the addresses at which an application would hand over the checkout's own files, as most dev
 * servers do.
 *
 * @param roots the directories that a server may take an address to start from
 * @param staticSite its scripts are published as they are written
 */
public record CheckoutFiles(ProjectFiles files, List<String> roots, boolean staticSite) {
  private static final Splitter SLASH = Splitter.on(CharMatcher.anyOf("/\\")).omitEmptyStrings();

  /** How many leading segments may be a server's prefix, such as /_nuxt. */
  private static final int MAX_PREFIX = 16;

  /** Vite, Next.js, Nuxt, webpack and Werkzeug give any file, or its source, through these. */
  private static final Pattern DEV_ROUTE =
      Pattern.compile(
          "(?i)@fs|@id|__nextjs_.*|__nuxt_devtools__|__inspect|__open-in-editor|webpack-dev-server|.*\\.map");

  /** What is there to be shown to visitors. */
  private static final Pattern PUBLISHED =
      Pattern.compile(
          "(?is)(public|static)/[^.].*|robots\\.txt|sitemap\\.xml|.*\\.(html?|css|png|jpe?g|gif|webp|avif|svg|ico|woff2?|ttf|otf|mp[34]|webm|pdf|webmanifest)");

  /** True if the URL names a file that is no page or picture, or a dev server's route to one. */
  boolean areNamedBy(String url) {
    String path = pathOf(url);
    // A server that decodes first finds a query where the browser saw none.
    return areAt(path) || areAt(path.replaceFirst("(?s)[?#].*", ""));
  }

  private boolean areAt(String decoded) {
    List<String> segments =
        SLASH.splitToStream(decoded).filter(segment -> !segment.equals(".")).toList();
    // Where ".." leads depends on who resolves it, and no page needs one.
    if (segments.contains("..") || segments.stream().anyMatch(DEV_ROUTE.asMatchPredicate())) {
      return true;
    }
    for (int prefix = 0; prefix < Math.min(segments.size(), MAX_PREFIX); prefix++) {
      String path = String.join("/", segments.subList(prefix, segments.size()));
      if (roots.stream().anyMatch(root -> exists(root.isEmpty() ? path : root + "/" + path))) {
        return !PUBLISHED.matcher(path).matches() && !(staticSite && path.matches(".*\\.m?js"));
      }
    }
    return false;
  }

  /** A dev server gives source as a script, under addresses that only it can work out. */
  boolean mayBeIn(String contentType) {
    return !staticSite && contentType.matches("(?is)[^;]*(java|ecma|type)script.*");
  }

  private boolean exists(String path) {
    try {
      return files.file(path).isPresent();
    } catch (InvalidPathException _) {
      return false;
    } catch (IOException _) {
      // What cannot be looked up here may still mean something to the server.
      return true;
    }
  }

  /** Decoded, and without what a browser drops. */
  private static String pathOf(String url) {
    String written =
        CharMatcher.inRange('\0', ' ')
            .trimFrom(url)
            .replaceAll("[\t\r\n]", "")
            .replaceFirst("(?s)^\\w+://[^/?#\\\\]*([^?#]*).*", "$1");
    return URLDecoder.decode(
        written.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
