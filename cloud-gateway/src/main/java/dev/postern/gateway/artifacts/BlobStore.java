package dev.postern.gateway.artifacts;

import dev.postern.proto.Artifact;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Where whole blobs are kept, by job and digest. No job shares one, so an upload reveals nothing of
 * another.
 */
public interface BlobStore extends Closeable {
  /** Moves the file into the store. */
  void put(String jobId, String sha256, Path file) throws IOException;

  InputStream open(String jobId, String sha256, long offset) throws IOException;

  void deleteJob(String jobId) throws IOException;

  /** Empty when only the gateway can serve it. */
  Optional<String> signedUrl(String jobId, Artifact artifact, Duration lifetime);

  @Override
  default void close() {}
}
