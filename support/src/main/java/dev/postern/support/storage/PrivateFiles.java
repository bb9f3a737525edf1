package dev.postern.support.storage;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Supplier;

/** State that only its owner may read, and that a crash leaves whole or absent. */
public final class PrivateFiles {
  private static final String DRAFT = ".draft";

  private PrivateFiles() {}

  @CanIgnoreReturnValue
  public static Path directory(Path directory) throws IOException {
    return Files.isDirectory(directory)
        ? directory
        : Files.createDirectories(
            directory,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /** Removes what writes that were cut short left in a directory where none is under way. */
  public static void deleteDrafts(Path directory) throws IOException {
    for (Path file : Directories.list(directory)) {
      if (String.valueOf(file.getFileName()).startsWith(DRAFT)) {
        Files.deleteIfExists(file);
      }
    }
  }

  /** A new empty file beside this one, to be {@linkplain #publish published} as it. */
  public static Path draftFor(Path file) throws IOException {
    return Files.createTempFile(requireNonNull(file.toAbsolutePath().getParent()), DRAFT, "");
  }

  public static void write(Path file, byte[] content) throws IOException {
    Path draft = draftFor(file);
    Files.write(draft, content);
    publish(draft, file);
  }

  /** Moves a finished file into place, and returns once both it and its name are on disk. */
  public static void publish(Path draft, Path file) throws IOException {
    force(draft);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    force(requireNonNull(file.toAbsolutePath().getParent()));
  }

  /** Returns once both the file and its name are on disk. */
  public static void sync(Path file) throws IOException {
    force(file);
    force(requireNonNull(file.toAbsolutePath().getParent()));
  }

  public static byte[] readOrCreate(Path file, Supplier<byte[]> content) throws IOException {
    if (!Files.exists(file)) {
      write(file, content.get());
    }
    return Files.readAllBytes(file);
  }

  static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}
