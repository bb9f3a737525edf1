package dev.postern.support.config;

import static java.util.Objects.requireNonNull;

import dev.postern.document.InvalidInputException;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;

/**
 * The text of one HOCON file.
 *
 * @param depth how many includes led to it
 */
record HoconFile(String name, String text, Path directory, int depth) {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_BYTES = 4 << 20;

  HoconFile {
    text = text.replaceAll("\r\n?", "\n");
  }

  static HoconFile read(Path file, int depth) {
    if (depth > MAX_DEPTH) {
      throw new InvalidInputException(file + ": includes nest more than " + MAX_DEPTH + " deep");
    }
    return new HoconFile(
        file.toString(),
        TextFiles.read(file, MAX_BYTES),
        requireNonNull(file.toAbsolutePath().getParent()),
        depth);
  }

  HoconFile included(String path) {
    return read(directory.resolve(path), depth + 1);
  }

  /** The text may hold a secret. */
  @Override
  public String toString() {
    return name;
  }
}
