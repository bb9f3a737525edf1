package dev.postern.agent.browser.access;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.postern.agent.plan.ProjectFiles;
import dev.postern.support.Addresses;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Knows when an application hands over the checkout's own files, as most dev servers do. An address
 * alone cannot say: /release may be a page, beside a script of that name.
 */
public final class CheckoutFiles {
  private static final Splitter SLASH = Splitter.on(CharMatcher.anyOf("/\\")).omitEmptyStrings();

  /** How many leading segments may be a server's prefix, such as /_nuxt. */
  private static final int MAX_PREFIX = 16;

  /** Vite, Next.js, Nuxt, webpack and Werkzeug give any file, or its source, through these. */
  private static final Pattern DEV_ROUTE =
      Pattern.compile(
          "(?i)@fs|@id|__nextjs_.*|__nuxt_devtools__|__inspect|__open-in-editor|webpack-dev-server");

  /** What is there to be shown to visitors. */
  private static final Pattern PUBLISHED =
      Pattern.compile(
          "(?is)(.*/)?(public|static)/[^.].*|robots\\.txt|sitemap\\.xml|.*\\.(html?|css|png|jpe?g|gif|webp|avif|svg|ico|woff2?|ttf|otf|mp[34]|webm|pdf|webmanifest)");

  private final ProjectFiles files;
  private final List<String> roots;
  private final boolean staticSite;

  /**
   * A server's own settings can make any directory its root, so a file is also known by its name
   * alone.
   */
  private final Supplier<Predicate<String>> isFileName = Suppliers.memoize(this::fileNames);

  /**
   * {@code roots} are the directories that a server is known to take an address to start from. A
   * static site's scripts are published as they are written.
   */
  public CheckoutFiles(ProjectFiles files, List<String> roots, boolean staticSite) {
    this.files = files;
    this.roots = roots;
    this.staticSite = staticSite;
  }

  /** True of a dev server's route to any file, whatever it answers. */
  boolean areBehind(String url) {
    // Where ".." leads depends on who resolves it, and no page needs one.
    return readingsOf(url)
        .flatMap(List::stream)
        .anyMatch(segment -> segment.equals("..") || DEV_ROUTE.matcher(segment).matches());
  }

  /** True if the answer may be a file that is no page or picture, or an error that quotes one. */
  boolean mayBeIn(String url, int status, String contentType) {
    // A dev server gives source as a script, under addresses that only it can work out.
    if (!staticSite && contentType.matches("(?is)[^;]*(java|ecma|type)script.*")) {
      return true;
    }
    boolean isPage = status < 400 && contentType.matches("(?is)\\s*text/html.*");
    boolean isRedirect = status / 100 == 3 && status != 304;
    return !isPage
        && !isRedirect
        && status != 404
        && readingsOf(url).anyMatch(segments -> nameAFile(segments, contentType));
  }

  private static Stream<List<String>> readingsOf(String url) {
    String path = pathOf(url);
    // A server that decodes first finds a query where the browser saw none.
    return Stream.of(path, path.replaceFirst("(?s)[?#].*", ""))
        .map(decoded ->
            SLASH.splitToStream(decoded).filter(segment -> !segment.equals(".")).toList());
  }

  private boolean nameAFile(List<String> segments, String contentType) {
    for (int prefix = 0; prefix < Math.min(segments.size(), MAX_PREFIX); prefix++) {
      String path = String.join("/", segments.subList(prefix, segments.size()));
      if (roots.stream().anyMatch(root -> exists(root.isEmpty() ? path : root + "/" + path))) {
        return !isPublished(path);
      }
    }
    String name = Iterables.getLast(segments, "");
    // A name with no extension is as likely an API's, but a server knows no type for such a file.
    boolean isLikeAFile =
        name.contains(".") || contentType.matches("(?is)\\s*(application/octet-stream.*)?");
    return name.endsWith(".map") || (isLikeAFile && isFileName.get().test(name));
  }

  private boolean isPublished(String path) {
    return PUBLISHED.matcher(path).matches() || (staticSite && path.matches(".*\\.m?js"));
  }

  private Predicate<String> fileNames() {
    try {
      return files.ownFiles().stream()
              .filter(path -> !isPublished(path))
              .map(path -> path.substring(path.lastIndexOf('/') + 1))
              .collect(Collectors.toSet())
          ::contains;
    } catch (IOException _) {
      // Any name may be a file's, then.
      return _ -> true;
    }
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
    return Addresses.unescape(written);
  }
}
