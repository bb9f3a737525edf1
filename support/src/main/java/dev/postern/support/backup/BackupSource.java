package dev.postern.support.backup;

import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A gateway's or a runner's data, which may be in use while it is backed up. */
public interface BackupSource {
  /**
   * What a backup holds.
   *
   * @param missing files that the database names, and that had been deleted, lost or damaged
   */
  record Summary(String contents, int missing) {
    @Override
    public String toString() {
      return contents
          + (missing == 0
              ? ""
              : ". Files that were gone or damaged already, and cannot be restored: " + missing);
    }
  }

  /** Closes {@code out} if it succeeds. */
  Summary writeTo(OutputStream out) throws IOException;

  /** The file appears only once it is whole and on disk. */
  default Summary writeTo(Path file) throws IOException {
    Path draft = PrivateFiles.draftFor(file);
    try (OutputStream out = Files.newOutputStream(draft)) {
      Summary summary = writeTo(out);
      PrivateFiles.publish(draft, file);
      return summary;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** A directory for a copy of the database, on the data's own disk. Closing it deletes it. */
  record Scratch(Path path) implements Closeable {
    private static final String PREFIX = "backing-up-";

    public static Scratch in(Path data) throws IOException {
      // What a backup that was killed has left.
      for (Path old : Directories.list(data)) {
        if (String.valueOf(old.getFileName()).startsWith(PREFIX)
            && old.toFile().lastModified()
                < System.currentTimeMillis() - Duration.ofHours(12).toMillis()) {
          Directories.delete(old);
        }
      }
      return new Scratch(Files.createTempDirectory(data, PREFIX));
    }

    @Override
    public void close() throws IOException {
      Directories.delete(path);
    }
  }
}
