package dev.postern.support.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * Keeps a data directory to one process, or to any number that share it. Closing it gives that up.
 */
public record DirectoryLock(FileChannel file) implements Closeable {
  /** Empty while another process has a lock that rules this one out. */
  public static Optional<Closeable> tryLock(Path lockFile, boolean shared) throws IOException {
    FileChannel file =
        FileChannel.open(
            lockFile, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    if (file.tryLock(0, Long.MAX_VALUE, shared) == null) {
      file.close();
      return Optional.empty();
    }
    return Optional.of(new DirectoryLock(file));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
