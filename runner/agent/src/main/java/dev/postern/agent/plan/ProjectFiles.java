package dev.postern.agent.plan;

import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the checkout without following a link out of it. Only for use before its code has run. */
public final class ProjectFiles {
  private static final int MAX_BYTES = 4 << 20;

  private final Path root;

  public ProjectFiles(Path root) throws IOException {
    this.root = root.toRealPath();
  }

  Path directory(String relative) throws JobFailure, IOException {
    return inside(root.resolve(relative))
        .filter(Files::isDirectory)
        .orElseThrow(() ->
            new JobFailure(
                FailureClass.FAILURE_CLASS_INVALID_CONFIG,
                "directory: the repository has no directory \"" + relative + "\"."));
  }

  Optional<String> text(Path file) throws IOException {
    Optional<Path> real = inside(file).filter(Files::isRegularFile);
    if (real.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(real.get())) {
      return Optional.of(
          TextFiles.decode(
              String.valueOf(file.getFileName()), in.readNBytes(MAX_BYTES + 1), MAX_BYTES));
    }
  }

  /** Looks in the directory and in those above it, where a workspace keeps its lock file. */
  boolean isHereOrAbove(Path directory, String name) {
    for (Path each = directory; each != null && each.startsWith(root); each = each.getParent()) {
      if (Files.exists(each.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        return true;
      }
    }
    return false;
  }

  private Optional<Path> inside(Path path) throws IOException {
    return Files.exists(path)
        ? Optional.of(path.toRealPath()).filter(real -> real.startsWith(root))
        : Optional.empty();
  }
}
