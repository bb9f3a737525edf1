package dev.postern.gateway.artifacts;

import dev.postern.proto.Artifact;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Blobs in the data directory. */
public record DiskStore(Path root) implements BlobStore {
  @Override
  public void put(String jobId, String sha256, Path file) throws IOException {
    PrivateFiles.publish(file, PrivateFiles.directory(root.resolve(jobId)).resolve(sha256));
  }

  @Override
  public InputStream open(String jobId, String sha256, long offset) throws IOException {
    return Channels.newInputStream(
        FileChannel.open(root.resolve(jobId).resolve(sha256)).position(offset));
  }

  @Override
  public void deleteJob(String jobId) throws IOException {
    Directories.delete(root.resolve(jobId));
  }

  @Override
  public Optional<String> signedUrl(String jobId, Artifact artifact, Duration lifetime) {
    return Optional.empty();
  }
}
