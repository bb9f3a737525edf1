package dev.postern.support.backup;

import dev.postern.document.InvalidInputException;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Builds a data directory's new contents beside its old ones, which stay as they are until {@link
 * #install}. The caller must have the directory's lock.
 */
public final class Restore implements Closeable {
  private static final String STAGING = "restoring";
  private static final String INSTALLING = "restoring-unfinished";
  private static final String REPLACED = "replaced-";

  /**
   * What was restored.
   *
   * @param missing files that the database names, and that the backup did not have whole
   * @param replaced where the data that was there has gone
   */
  public record Report(Instant madeAt, String contents, int missing, Optional<Path> replaced) {}

  private final Path directory;

  private Restore(Path directory) {
    this.directory = directory;
  }

  public static Restore into(Path directory, boolean replace) throws IOException {
    Restore restore = new Restore(directory);
    if (!replace && !restore.contents().isEmpty()) {
      throw new InvalidInputException(
          directory
              + " is not empty, so nothing was restored; with --replace, what it has is moved to a folder inside it");
    }
    Directories.delete(restore.staging());
    PrivateFiles.directory(restore.staging());
    return restore;
  }

  /** Throws if a restore was stopped when it had moved only some of the files. */
  public static void requireFinished(Path directory) {
    if (Files.exists(directory.resolve(INSTALLING))) {
      throw new InvalidInputException(
          "a restore into " + directory + " did not finish; run it again, with --replace");
    }
  }

  public Path staging() {
    return directory.resolve(STAGING);
  }

  /** Returns where the old contents are, if there were any. */
  public Optional<Path> install() throws IOException {
    List<Path> old = contents();
    Path unfinished = directory.resolve(INSTALLING);
    PrivateFiles.write(unfinished, new byte[0]);
    Optional<Path> replaced =
        old.isEmpty()
            ? Optional.empty()
            : Optional.of(Files.createTempDirectory(directory, REPLACED));
    for (Path each : old) {
      Files.move(each, replaced.orElseThrow().resolve(each.getFileName()));
    }
    for (Path each : Directories.list(staging())) {
      Files.move(each, directory.resolve(each.getFileName()));
    }
    PrivateFiles.sync(unfinished);
    Files.delete(unfinished);
    return replaced;
  }

  private List<Path> contents() throws IOException {
    return Directories.list(directory).stream()
        .filter(each ->
            !String.valueOf(each.getFileName())
                .matches("(" + STAGING + "|" + REPLACED + ").*|.*\\.lock|lost\\+found"))
        .toList();
  }

  @Override
  public void close() throws IOException {
    Directories.delete(staging());
  }
}
