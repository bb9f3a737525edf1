package dev.postern.gateway.artifacts;

import com.google.common.io.ByteStreams;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.api.UploadSnapshotResponse;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.snapshot.Snapshot;
import dev.postern.support.snapshot.SnapshotWriter;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Uploaded sources. Each is one tenant's, so that an upload reveals nothing of another's. */
public record Snapshots(Database database, BlobStore store, Path spool, InstantSource clock) {
  public static final Duration LONGEST = Duration.ofDays(30);

  private static final long MAX_BYTES_PER_TENANT = 20L << 30;
  private static final int MAX_PER_TENANT = 10_000;

  /** Takes a zip, or with {@code isTree} a JSON object of paths and contents. */
  public UploadSnapshotResponse receive(
      String tenant, String uploader, InputStream body, boolean isTree, Duration keep)
      throws IOException {
    Path file = spool.resolve("incoming-" + Ids.next());
    try {
      if (isTree) {
        SnapshotWriter.fromTree(
            "the body",
            TextFiles.decode(
                "the body", body.readNBytes(Snapshot.MAX_TREE_BYTES + 1), Snapshot.MAX_TREE_BYTES),
            file);
      } else {
        Files.copy(ByteStreams.limit(body, Snapshot.MAX_BYTES + 1), file);
      }
      return put(tenant, uploader, file, keep);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  /** May move the file into the store. */
  public UploadSnapshotResponse put(String tenant, String uploader, Path zip, Duration keep)
      throws IOException {
    if (keep.toSeconds() < 1 || keep.compareTo(LONGEST) > 0) {
      throw new InvalidInputException("keep must be between 1s and 30d");
    }
    Snapshot.open("the upload", zip).close();
    String id = Digests.of(zip);
    long size = Files.size(zip);
    Instant expiry = clock.instant().plus(keep).truncatedTo(ChronoUnit.MILLIS);
    // Each upload has its own folder, so that deleting an expired copy cannot delete a new one.
    String folder = "snapshot-" + Ids.next();
    database.write(handle -> {
      handle.execute(
          "INSERT INTO snapshots (place, tenant, uploader, id, size, expires_at) VALUES (?, ?, ?, ?, ?, ?)",
          folder,
          tenant,
          uploader,
          id,
          size,
          expiry.toEpochMilli());
      if (database
          .select("SELECT count(*), sum(size) FROM snapshots WHERE tenant = ?", tenant)
          .one((row, _) ->
              row.getInt(1) > MAX_PER_TENANT || row.getLong(2) > MAX_BYTES_PER_TENANT)) {
        throw Statuses.exhausted("a tenant may keep 10,000 snapshots and 20 GiB of them");
      }
    });
    store.put(folder, id, zip);
    database.write(handle -> {
      handle.execute("UPDATE snapshots SET whole = 1 WHERE place = ?", folder);
      handle.execute(
          "UPDATE snapshots SET expires_at = 0 WHERE tenant = ? AND uploader = ? AND id = ? AND whole = 1 AND place <> ? AND expires_at < ?",
          tenant,
          uploader,
          id,
          folder,
          expiry.toEpochMilli());
    });
    return UploadSnapshotResponse.newBuilder()
        .setId(id)
        .setSize(size)
        .setExpiresAt(Times.toProto(expiry))
        .build();
  }

  /**
   * Keeps a snapshot until the job has finished. It joins the transaction that stores the job.
   *
   * @param uploader the id of the caller whose upload it must be, or empty for anyone's
   */
  public void reserve(String tenant, String uploader, String id, String jobId) {
    database.update(
        "INSERT INTO job_snapshots (job_id, id, place) VALUES (?, ?, ?)",
        jobId,
        id,
        database
            .select(
                "SELECT place FROM snapshots WHERE tenant = ? AND ? IN ('', uploader) AND id = ? AND whole = 1 AND expires_at > ? ORDER BY expires_at DESC LIMIT 1"
                    + database.locking(),
                tenant,
                uploader,
                id,
                clock.millis())
            .find(String.class)
            .orElseThrow(
                () -> Statuses.notFound("there is no snapshot " + id + "; it may have expired")));
  }

  public InputStream open(String jobId, String id) throws IOException {
    String folder =
        database
            .select("SELECT place FROM job_snapshots WHERE job_id = ? AND id = ?", jobId, id)
            .find(String.class)
            .orElseThrow(() -> Statuses.notFound("the job names no such snapshot"));
    return store.open(folder, id, 0);
  }

  /** Deletes those that have expired, or whose tenant is deleted, unless a job still needs them. */
  public void deleteDue() throws IOException {
    for (String folder :
        database
            .select(
                """
                SELECT place FROM snapshots WHERE (expires_at < ? OR tenant IN (SELECT name FROM tenants WHERE deleted = 1))
                AND NOT EXISTS (SELECT 1 FROM job_snapshots WHERE job_snapshots.place = snapshots.place) LIMIT 200\
                """,
                clock.millis())
            .list(String.class)) {
      store.deleteJob(folder);
      database.update("DELETE FROM snapshots WHERE place = ?", folder);
    }
  }
}
