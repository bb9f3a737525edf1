package dev.postern.agent.cache;

import com.google.common.collect.Sets;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The hidden entries of each node_modules. Compilers keep their results there, and trust them by
 * rules that miss some changes to the commit's files.
 */
record ToolCaches(CachePaths paths, Set<Path> entries) {
  /** An install may make these too, so they count by what is in them. */
  private static final Set<String> SHARED = Set.of(".cache", ".vite");

  static ToolCaches now(CachePaths paths) throws IOException {
    Set<Path> entries = new HashSet<>();
    for (String location : paths.installed()) {
      if (location.endsWith("node_modules")
          && CachePaths.isPlainDirectory(paths.workspace(), location)) {
        for (Path entry : Directories.list(paths.workspace().resolve(location))) {
          String name = String.valueOf(entry.getFileName());
          if (SHARED.contains(name) && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
            entries.addAll(Directories.list(entry));
          } else if (name.startsWith(".")) {
            entries.add(entry);
          }
        }
      }
    }
    return new ToolCaches(paths, entries);
  }

  /** The entries made since, which could show another commit's code in a later job. */
  Set<Path> unsafeToSave() throws IOException {
    return Sets.difference(now(paths).entries(), entries).stream()
        .filter(entry -> !VitePrebundle.holdsOnlyPackages(paths.workspace(), entry))
        .collect(Collectors.toSet());
  }
}
