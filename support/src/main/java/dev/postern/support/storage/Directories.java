package dev.postern.support.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** Removes directory trees. */
public final class Directories {
  private Directories() {}

  /** Follows no link, and opens up directories that a build left read-only. */
  public static void delete(Path root) throws IOException {
    if (Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)) {
      if (!Files.isWritable(root) || !Files.isReadable(root) || !Files.isExecutable(root)) {
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
      }
      for (Path child : list(root)) {
        delete(child);
      }
    }
    Files.deleteIfExists(root);
  }

  /** Empty when the directory does not exist. */
  public static List<Path> list(Path directory) throws IOException {
    try (Stream<Path> children = Files.list(directory)) {
      return children.toList();
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }
}
