package dev.postern.agent.cache;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The files that no cache holds. If an install changes any, as a dependency's script may, then the
 * cache cannot stand in for that install.
 */
record WorkspaceFiles(Map<String, List<Object>> byPath) {
  /** What package managers keep for themselves, and no application needs. */
  private static final Pattern IGNORED =
      Pattern.compile(
          "(?!(source|home)(/|$)).+"
              + "|source/(.*/)?(\\.git|__pycache__|package-lock\\.json|pnpm-lock\\.yaml|bun\\.lock|uv\\.lock|\\.yarn/install-state\\.gz)"
              + "|home/(\\.(npm|yarn|bun|config|node-gyp)|\\.local/(state|share/(pnpm|uv))"
              + "|\\.cache/(pip|uv|yarn|pnpm|node|node-gyp|prisma|checkpoint-nodejs))");

  /** Empty if some cannot be read. */
  static Optional<WorkspaceFiles> of(CachePaths paths) {
    try {
      return Optional.of(read(paths));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  private static WorkspaceFiles read(CachePaths paths) throws IOException {
    Set<String> cached = Set.copyOf(paths.installed());
    Map<String, List<Object>> found = new HashMap<>();
    Files.walkFileTree(
        paths.workspace(),
        new SimpleFileVisitor<>() {
          private boolean counts(Path path) {
            String name = paths.workspace().relativize(path).toString();
            return !cached.contains(name) && !IGNORED.matcher(name).matches();
          }

          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes unused) {
            return counts(directory) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (counts(file)) {
              // Postern's own wrapper of Yarn rewrites the lock file, and puts it back.
              found.put(
                  file.toString(),
                  file.endsWith("yarn.lock")
                      ? List.of()
                      : List.of(
                          attributes.size(),
                          attributes.lastModifiedTime(),
                          Files.isExecutable(file)));
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return new WorkspaceFiles(found);
  }
}
