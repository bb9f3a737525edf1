package dev.postern.controller.cache;

import dev.postern.support.config.Section;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The "cache" section.
 *
 * @param size of all caches together, in bytes; 0 for none
 * @param directory in place of the one in the runner's data
 * @param encrypted false only for a local review, whose runner's key ends with it
 */
public record CacheConfig(
    long size, Optional<Path> directory, Optional<Bucket.Settings> bucket, boolean encrypted) {
  public static CacheConfig from(Section section, Path mounted) {
    section.only("size", "directory", "s3");
    return new CacheConfig(
        section.bytes("size", 3L << 30),
        section.path("directory"),
        Optional.of(section.section("s3"))
            .filter(s3 -> !s3.keys().isEmpty())
            .map(s3 -> Bucket.Settings.from(s3, mounted)),
        true);
  }
}
