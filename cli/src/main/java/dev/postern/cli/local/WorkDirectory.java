package dev.postern.cli.local;

import dev.postern.cli.context.Installation;
import dev.postern.controller.sandbox.local.LocalDriver;
import dev.postern.support.Ids;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/**
 * One review's working directory. It is locked while in use, so the next review can delete any that
 * is not.
 */
public final class WorkDirectory implements Closeable {
  /** A directory younger than this may not have been locked by its owner yet. */
  private static final Duration UNLOCKED_GRACE = Duration.ofSeconds(5);

  private final Path directory;
  private final FileChannel lock;

  private WorkDirectory(Path directory) throws IOException {
    this.directory = directory;
    lock =
        FileChannel.open(
            directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
  }

  public static WorkDirectory create() throws IOException {
    Path parent = PrivateFiles.directory(Installation.state().resolve("running")).toRealPath();
    for (Path other : Directories.list(parent)) {
      removeIfAbandoned(other);
    }
    WorkDirectory workDirectory =
        new WorkDirectory(Files.createDirectory(parent.resolve(Ids.next().substring(0, 8))));
    workDirectory.lock.lock();
    return workDirectory;
  }

  private static void removeIfAbandoned(Path directory) throws IOException {
    try {
      if (System.currentTimeMillis() - Files.getLastModifiedTime(directory).toMillis()
          > UNLOCKED_GRACE.toMillis()) {
        WorkDirectory other = new WorkDirectory(directory);
        (other.lock.tryLock() == null ? other.lock : other).close();
      }
    } catch (NoSuchFileException _) {
      // Its owner, or another review, removed it first.
    }
  }

  Path runner() {
    return directory.resolve("runner");
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      LocalDriver.removeAll(runner());
      Directories.delete(directory);
    }
  }
}
