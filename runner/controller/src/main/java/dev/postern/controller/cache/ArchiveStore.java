package dev.postern.controller.cache;

import dev.postern.support.storage.SealedStreams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The caches' archives, in the directory or the bucket. They are encrypted here, so that no sandbox
 * has their key or a way to the bucket.
 */
record ArchiveStore(Path directory, Optional<Bucket> bucket, Optional<SealedStreams> encryption) {
  /** Returns what is to be recorded of the archive. */
  interface Content<T> {
    T writeTo(OutputStream out) throws IOException, InterruptedException;
  }

  /** An archive for the bucket passes through the directory, since S3 wants its length first. */
  <T> T put(String name, Content<T> content) throws IOException, InterruptedException {
    Path file = directory.resolve(name);
    boolean keep = false;
    try {
      T result;
      try (OutputStream out = sealed(Files.newOutputStream(file), name)) {
        result = content.writeTo(out);
      }
      if (bucket.isPresent()) {
        bucket.get().put(name, file);
      }
      keep = bucket.isEmpty();
      return result;
    } finally {
      if (!keep) {
        Files.deleteIfExists(file);
      }
    }
  }

  private OutputStream sealed(OutputStream out, String name) {
    return encryption.map(streams -> streams.seal(out, name)).orElse(out);
  }

  /** An archive that is missing or damaged throws NoSuchFileException, here or as it is read. */
  InputStream open(String name) throws IOException, InterruptedException {
    InputStream in =
        isInBucket(name)
            ? bucket.orElseThrow().get(name)
            : Files.newInputStream(directory.resolve(name));
    return encryption.map(streams -> streams.open(in, name)).orElse(in);
  }

  void delete(String name) throws IOException, InterruptedException {
    if (isInBucket(name)) {
      bucket.orElseThrow().delete(name);
    }
    Files.deleteIfExists(directory.resolve(name));
  }

  /** An archive that was saved before there was a bucket is still in the directory. */
  private boolean isInBucket(String name) {
    return bucket.isPresent() && !Files.exists(directory.resolve(name));
  }
}
