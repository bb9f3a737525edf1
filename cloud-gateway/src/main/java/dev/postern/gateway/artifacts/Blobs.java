package dev.postern.gateway.artifacts;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.job.Artifacts;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.WriteBehind;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Uploads. Their bytes wait on this replica's disk until they are whole and verified, and then go
 * to the store.
 */
public final class Blobs {
  private static final long MAX_BYTES_PER_JOB = 20L << 30;

  /** For three attempts. */
  private static final int MAX_PER_JOB = 3 * Artifacts.MAX_PER_JOB;

  private final Database database;
  private final BlobStore store;
  private final Path spool;
  private final Map<Path, Upload> open = new ConcurrentHashMap<>();

  public Blobs(Database database, BlobStore store, Path spool) {
    this.database = database;
    this.store = store;
    this.spool = spool;
  }

  public BlobStore store() {
    return store;
  }

  /** Empty unless the blob is whole. */
  public Optional<Long> sizeOf(String jobId, String sha256) {
    return Digests.isDigest(sha256)
        ? database
            .select(
                "SELECT size FROM blobs WHERE job_id = ? AND sha256 = ? AND whole = 1",
                jobId,
                sha256)
            .find(Long.class)
        : Optional.empty();
  }

  /**
   * How much of an unfinished upload is here. An earlier call that still has it open is ended,
   * since its peer has moved on.
   */
  public long received(String jobId, String sha256) throws IOException {
    Path part = partOf(jobId, sha256);
    Upload earlier = open.get(part);
    if (earlier != null) {
      earlier.close();
    }
    return Files.exists(part) ? Files.size(part) : 0;
  }

  /** Opens a blob for appending. The caller must close it. */
  public Upload resume(String jobId, String sha256, long size, long offset) throws IOException {
    Path part = partOf(jobId, sha256);
    if (size < 0 || size > Artifacts.MAX_BYTES) {
      throw Statuses.invalid("an artifact may have at most 2 GiB");
    }
    reserve(jobId, sha256, size);
    long received = received(jobId, sha256);
    if (offset != received) {
      throw Status.OUT_OF_RANGE.withDescription("resume at " + received).asRuntimeException();
    }
    Upload upload = new Upload(jobId, sha256, size, part);
    if (open.putIfAbsent(part, upload) != null) {
      upload.close();
      throw Status.ABORTED
          .withDescription("another call is uploading this blob")
          .asRuntimeException();
    }
    return upload;
  }

  private void reserve(String jobId, String sha256, long size) {
    database.write(handle -> {
      handle.execute(
          "INSERT INTO blobs (job_id, sha256, size) VALUES (?, ?, ?) ON CONFLICT (job_id, sha256) DO UPDATE SET size = excluded.size WHERE blobs.whole = 0",
          jobId,
          sha256,
          size);
      if (database
          .select("SELECT count(*), sum(size) FROM blobs WHERE job_id = ?", jobId)
          .one((row, _) -> row.getInt(1) > MAX_PER_JOB || row.getLong(2) > MAX_BYTES_PER_JOB)) {
        throw Statuses.exhausted(
            "a job may upload " + MAX_PER_JOB + " artifacts and 20 GiB in all its attempts");
      }
    });
  }

  public void deleteUploadsBefore(Instant time) throws IOException {
    for (Path part : Directories.list(spool)) {
      if (!open.containsKey(part) && Files.getLastModifiedTime(part).toInstant().isBefore(time)) {
        Files.deleteIfExists(part);
      }
    }
  }

  private Path partOf(String jobId, String sha256) {
    if (!Digests.isDigest(sha256)) {
      throw Statuses.invalid("sha256 must be 64 hex digits");
    }
    return spool.resolve(jobId + "-" + sha256);
  }

  /** One call's part of an upload. If the call breaks, the next resumes after its bytes. */
  public final class Upload implements Closeable {
    private final String jobId;
    private final String sha256;
    private final long size;
    private final Path part;
    private final FileChannel file;
    private final boolean resumed;
    private final WriteBehind behind;
    private final Hasher digest = Hashing.sha256().newHasher();

    private Upload(String jobId, String sha256, long size, Path part) throws IOException {
      this.jobId = jobId;
      this.sha256 = sha256;
      this.size = size;
      this.part = part;
      file = FileChannel.open(part, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      resumed = file.size() > 0;
      behind = new WriteBehind(part);
    }

    public synchronized void append(ByteString data) throws IOException {
      if (written() + data.size() > size) {
        throw discard("more bytes came than the blob's size");
      }
      for (ByteBuffer left = data.asReadOnlyByteBuffer(); left.hasRemaining(); ) {
        file.write(left);
      }
      digest.putBytes(data.asReadOnlyByteBuffer());
      behind.wrote(data.size());
    }

    public synchronized void finish() throws IOException {
      if (written() < size) {
        throw Status.OUT_OF_RANGE.withDescription("resume at " + written()).asRuntimeException();
      }
      if (!(resumed ? Digests.of(part) : digest.hash().toString()).equals(sha256)) {
        throw discard("the bytes do not have the blob's digest");
      }
      behind.await();
      store.put(jobId, sha256, part);
      if (database.update(
              "UPDATE blobs SET whole = 1 WHERE job_id = ? AND sha256 = ?", jobId, sha256)
          == 0) {
        // The job was deleted meanwhile.
        store.deleteJob(jobId);
      }
    }

    private long written() throws IOException {
      if (!file.isOpen()) {
        throw Status.ABORTED
            .withDescription("a later call took over this upload")
            .asRuntimeException();
      }
      return file.size();
    }

    private StatusRuntimeException discard(String reason) throws IOException {
      Files.delete(part);
      return Status.DATA_LOSS.withDescription(reason).asRuntimeException();
    }

    @Override
    public synchronized void close() throws IOException {
      open.remove(part, this);
      file.close();
    }
  }
}
