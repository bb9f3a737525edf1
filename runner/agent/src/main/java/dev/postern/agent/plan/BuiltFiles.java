package dev.postern.agent.plan;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Tells whether git has what a build would make. Paths start at the repository's root. */
final class BuiltFiles {
  /** The usual names of a directory that a bundler fills. */
  static final String OUTPUT =
      "([\\w.]*[_-])?(dist|build|out|public|static|assets|www|(web)?ui|web|frontend|spa)";

  private BuiltFiles() {}

  /** The part of a pattern before its first wildcard. */
  static String fixedPart(String pattern) {
    return pattern.replaceFirst("(^|/)[^/]*\\*.*", "");
  }

  /** True if nothing matches the pattern, or only what keeps a bundler's directory in git. */
  static boolean lacks(String pattern, ProjectFiles files) throws IOException {
    String path = fixedPart(pattern);
    if (!files.isPlainDirectory(path)) {
      return !files.has("", path)
          || (path.endsWith("dist/index.html") && !hasCode(ProjectFiles.parent(path), files));
    }
    List<String> found = files.find(path, "", 4);
    if (pattern.matches(".*\\*\\.\\w+")) {
      return files.find(path, pattern.substring(pattern.lastIndexOf('*') + 1), 4).isEmpty();
    }
    boolean onlyNotes =
        found.stream()
            .allMatch(file ->
                file.matches("(?i).*/(readme|placeholder|keep|gitkeep|empty)[^/]*")
                    || files.isPlainDirectory(file));
    return onlyNotes
        || (path.matches("(.*[/_-])?(dist|build|out)")
            && found.size() < 6
            && !hasCode(path, files));
  }

  /** True for a directory with scripts or style sheets. */
  static boolean hasCode(String directory, ProjectFiles files) throws IOException {
    return files.find(directory, "", 4).stream()
        .anyMatch(Pattern.compile("\\.(m?js|css|wasm)(\\.gz)?$").asPredicate());
  }

  /** True for a directory with a whole front end. */
  static boolean hasPages(String directory, ProjectFiles files) throws IOException {
    return files.isPlainDirectory(directory)
        && files.has(directory, "index.html")
        && !files.has(directory, "package.json")
        && hasCode(directory, files);
  }
}
