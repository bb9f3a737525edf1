package dev.postern.egress;

import static java.nio.file.StandardOpenOption.WRITE;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.proto.egress.PackageResponse;
import dev.postern.proto.egress.StoredPackage;
import dev.postern.support.ErrorText;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers on disk, of which the least recently used go first. Several processes may share the
 * directory, since a file appears only by a rename. No failure of the disk reaches a caller.
 *
 * <p>A file holds the body, a {@link StoredPackage}, that message's length, and a CRC-32C of all
 * three.
 */
final class PackageStore {
  private static final Logger LOG = LoggerFactory.getLogger(PackageStore.class);
  private static final long MAX_FILE_BYTES = 512L << 20;

  /** Every file counts as at least this, which bounds their number. */
  static final int MIN_FILE_BYTES = 16 << 10;

  private static final int MAX_HEAD_BYTES = 1 << 20;
  private static final String DRAFT = ".draft";
  private static final Duration DRAFT_LIFETIME = Duration.ofHours(1);

  /** A stored answer that is sound. It stays readable if the file is removed. */
  record Entry(PackageResponse response, Instant fetchedAt, FileChannel file) implements Closeable {
    /** It goes on past the body's length. */
    InputStream body() throws IOException {
      return Channels.newInputStream(file.position(0));
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }

  private final Path directory;
  private final long size;
  private final InstantSource clock;

  /** As of the last look at the directory, and what this process has written since. */
  @GuardedBy("this")
  private long used;

  /** How much more may be written before the next look, which finds what others have written. */
  @GuardedBy("this")
  private long untilLook;

  PackageStore(Path directory, long size, InstantSource clock) {
    this.directory = directory;
    this.size = size;
    this.clock = clock;
  }

  synchronized long used() {
    return used;
  }

  /** A damaged file is removed. */
  Optional<Entry> find(String key) {
    if (size == 0) {
      return Optional.empty();
    }
    Path path = directory.resolve(key);
    try {
      FileChannel file = FileChannel.open(path);
      try {
        StoredPackage stored = check(file);
        touch(path);
        return Optional.of(
            new Entry(
                stored.getResponse(), Instant.ofEpochSecond(stored.getFetchedAtSeconds()), file));
      } catch (IOException e) {
        file.close();
        throw e;
      }
    } catch (NoSuchFileException _) {
      return Optional.empty();
    } catch (IOException e) {
      LOG.warn("The stored package {} cannot be used: {}", key, ErrorText.of(e));
      remove(key);
      return Optional.empty();
    }
  }

  private static StoredPackage check(FileChannel file) throws IOException {
    long end = file.size() - 2 * Integer.BYTES;
    ByteBuffer tail = read(file, Math.max(0, end), ByteBuffer.allocate(2 * Integer.BYTES));
    int headBytes = tail.getInt();
    CRC32C sum = new CRC32C();
    long summed = end + Integer.BYTES;
    ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(summed, PackageReply.PART_BYTES));
    for (long at = 0; at < summed; at += buffer.capacity()) {
      sum.update(
          read(file, at, buffer.clear().limit((int) Math.min(buffer.capacity(), summed - at))));
    }
    if ((int) sum.getValue() != tail.getInt()
        || headBytes < 0
        || headBytes > Math.min(end, MAX_HEAD_BYTES)) {
      throw new IOException("it is damaged");
    }
    return StoredPackage.parseFrom(read(file, end - headBytes, ByteBuffer.allocate(headBytes)));
  }

  private static ByteBuffer read(FileChannel file, long from, ByteBuffer into) throws IOException {
    while (into.hasRemaining()) {
      if (file.read(into, from + into.position()) < 0) {
        throw new EOFException("it is cut short");
      }
    }
    return into.flip();
  }

  private void touch(Path path) {
    try {
      Files.setLastModifiedTime(path, FileTime.from(clock.instant()));
    } catch (IOException _) {
      // It then goes sooner than it would have.
    }
  }

  void remove(String key) {
    delete(directory.resolve(key));
  }

  private static boolean delete(Path path) {
    try {
      Files.deleteIfExists(path);
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  /** Empty if nothing of that length can be stored. The length is 0 if it is not known. */
  Optional<Draft> begin(String key, long length) {
    if (length > fileLimit() || !reserve(MIN_FILE_BYTES)) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new Draft(key, Files.createTempFile(PrivateFiles.directory(directory), key, DRAFT)));
    } catch (IOException e) {
      warn(e);
      return Optional.empty();
    }
  }

  private long fileLimit() {
    return Math.min(MAX_FILE_BYTES, size / 4);
  }

  private static void warn(IOException cause) {
    LOG.warn("A package is passed on without being stored: {}", ErrorText.of(cause));
  }

  private synchronized boolean reserve(long bytes) {
    if (bytes > fileLimit()) {
      return false;
    }
    if (untilLook < bytes || used + bytes > size) {
      try {
        used = trim(bytes);
        untilLook = size / 16;
      } catch (IOException e) {
        warn(e);
        return false;
      }
    }
    if (used + bytes > size) {
      return false;
    }
    used += bytes;
    untilLook -= bytes;
    return true;
  }

  /** Makes room for {@code wanted} and a tenth of the store, and returns what is left. */
  private long trim(long wanted) throws IOException {
    record Found(Path path, long bytes, Instant usedAt) {}
    List<Found> files = new ArrayList<>();
    for (Path path : Directories.list(directory)) {
      try {
        var about = Files.readAttributes(path, BasicFileAttributes.class);
        if (about.isRegularFile()) {
          long bytes = Math.max(about.size(), MIN_FILE_BYTES);
          files.add(new Found(path, bytes, about.lastModifiedTime().toInstant()));
        }
      } catch (NoSuchFileException _) {
        // Another process has removed it.
      }
    }
    files.sort(Comparator.comparing(Found::usedAt));
    long total = files.stream().mapToLong(Found::bytes).sum();
    long goal = total + wanted > size ? size - size / 10 - wanted : size;
    Instant abandoned = clock.instant().minus(DRAFT_LIFETIME);
    for (Found file : files) {
      boolean goes =
          file.path().toString().endsWith(DRAFT) ? file.usedAt().isBefore(abandoned) : total > goal;
      if (goes && delete(file.path())) {
        total -= file.bytes();
      }
    }
    return total;
  }

  /** A file that is being written. Closing it before {@link #keep} leaves nothing. */
  final class Draft implements AutoCloseable {
    private final String key;
    private final Path path;
    private final FileChannel file;
    private final CRC32C sum = new CRC32C();
    private long length;
    private long reserved = MIN_FILE_BYTES;

    private Draft(String key, Path path) throws IOException {
      this.key = key;
      this.path = path;
      file = FileChannel.open(path, WRITE);
    }

    /** False once it has been given up, for its size or for the disk. */
    boolean isOpen() {
      return file.isOpen();
    }

    void write(byte[] bytes, int count) {
      if (!isOpen()) {
        return;
      }
      length += count;
      if (length > fileLimit() || (length > reserved && !reserve(length - reserved))) {
        close();
        return;
      }
      reserved = Math.max(reserved, length);
      sum.update(bytes, 0, count);
      try {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes, 0, count); rest.hasRemaining(); ) {
          file.write(rest);
        }
      } catch (IOException e) {
        warn(e);
        close();
      }
    }

    /**
     * Returns whether it is stored. It is not forced to the disk, since the checksum finds what a
     * crash leaves.
     */
    boolean keep(PackageResponse response) {
      byte[] head =
          StoredPackage.newBuilder()
              .setResponse(response.toBuilder().setLength(length))
              .setFetchedAtSeconds(clock.instant().getEpochSecond())
              .build()
              .toByteArray();
      write(head, head.length);
      writeNumber(head.length);
      writeNumber((int) sum.getValue());
      try {
        if (isOpen()) {
          file.close();
          touch(path);
          Files.move(path, directory.resolve(key), StandardCopyOption.ATOMIC_MOVE);
          return true;
        }
      } catch (IOException e) {
        warn(e);
      }
      return false;
    }

    private void writeNumber(int number) {
      write(ByteBuffer.allocate(Integer.BYTES).putInt(number).array(), Integer.BYTES);
    }

    @Override
    public void close() {
      try {
        file.close();
      } catch (IOException _) {
        // It is removed all the same.
      }
      var _ = delete(path);
    }
  }
}
