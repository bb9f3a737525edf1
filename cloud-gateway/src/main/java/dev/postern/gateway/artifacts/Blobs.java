package dev.postern.gateway.artifacts;

import com.google.protobuf.ByteString;
import dev.postern.support.job.Artifacts;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Blobs on disk by job and digest. No job shares one, so an upload reveals nothing of another. */
public final class Blobs {
  private final Path root;
  private final Set<Path> beingWritten = ConcurrentHashMap.newKeySet();

  public Blobs(Path root) {
    this.root = root;
  }

  public Path file(String jobId, String sha256) {
    if (!Digests.isDigest(sha256)) {
      throw Status.INVALID_ARGUMENT
          .withDescription("sha256 must be 64 hex digits")
          .asRuntimeException();
    }
    return root.resolve(jobId).resolve(sha256);
  }

  public boolean has(String jobId, String sha256) {
    return Digests.isDigest(sha256) && Files.exists(file(jobId, sha256));
  }

  /** How much of an unfinished upload is here. */
  public long received(String jobId, String sha256) throws IOException {
    Path part = partOf(file(jobId, sha256));
    return Files.exists(part) ? Files.size(part) : 0;
  }

  /** Opens a blob for appending. The caller must close it. */
  public Upload resume(String jobId, String sha256, long size, long offset) throws IOException {
    Path file = file(jobId, sha256);
    if (size < 0 || size > Artifacts.MAX_BYTES) {
      throw Status.INVALID_ARGUMENT
          .withDescription("an artifact may have at most 2 GiB")
          .asRuntimeException();
    }
    if (Directories.list(PrivateFiles.directory(root.resolve(jobId))).size()
        > 2 * Artifacts.MAX_PER_JOB) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription("this job has too many blobs")
          .asRuntimeException();
    }
    if (!beingWritten.add(file)) {
      throw Status.ABORTED
          .withDescription("another call is uploading this blob")
          .asRuntimeException();
    }
    try {
      long received = received(jobId, sha256);
      if (offset != received) {
        throw Status.OUT_OF_RANGE.withDescription("resume at " + received).asRuntimeException();
      }
      return new Upload(file, sha256, size);
    } catch (IOException | RuntimeException e) {
      beingWritten.remove(file);
      throw e;
    }
  }

  public void deleteJob(String jobId) throws IOException {
    Directories.delete(root.resolve(jobId));
  }

  private static Path partOf(Path file) {
    return file.resolveSibling(file.getFileName() + ".part");
  }

  /** One call's share of an upload. What it wrote stays for the next if it is cut off. */
  public final class Upload implements Closeable {
    private final Path file;
    private final String sha256;
    private final long size;
    private final FileChannel part;

    private Upload(Path file, String sha256, long size) throws IOException {
      this.file = file;
      this.sha256 = sha256;
      this.size = size;
      part = FileChannel.open(partOf(file), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    public void append(ByteString data) throws IOException {
      if (part.size() + data.size() > size) {
        throw discard("more bytes came than the blob's size");
      }
      data.writeTo(Channels.newOutputStream(part));
    }

    public void finish() throws IOException {
      if (part.size() < size) {
        throw Status.OUT_OF_RANGE.withDescription("resume at " + part.size()).asRuntimeException();
      }
      if (!Digests.of(partOf(file)).equals(sha256)) {
        throw discard("the bytes do not have the blob's digest");
      }
      PrivateFiles.publish(partOf(file), file);
    }

    private StatusRuntimeException discard(String reason) throws IOException {
      Files.delete(partOf(file));
      return Status.DATA_LOSS.withDescription(reason).asRuntimeException();
    }

    @Override
    public void close() throws IOException {
      if (part.isOpen()) {
        part.close();
        beingWritten.remove(file);
      }
    }
  }
}
