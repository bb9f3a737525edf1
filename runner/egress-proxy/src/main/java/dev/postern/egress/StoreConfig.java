package dev.postern.egress;

import dev.postern.support.config.Section;
import java.nio.file.Path;

/**
 * Where the package gateway keeps packages.
 *
 * @param size in bytes; with 0 it passes packages on, and keeps none
 */
public record StoreConfig(Path directory, long size) {
  public static final long DEFAULT_SIZE = 2L << 30;

  /** Reads the keys "directory" and "size". */
  public static StoreConfig from(Section section, Path defaultDirectory) {
    return new StoreConfig(
        section.path("directory").map(Path::toAbsolutePath).orElse(defaultDirectory),
        section.bytes("size", DEFAULT_SIZE));
  }
}
