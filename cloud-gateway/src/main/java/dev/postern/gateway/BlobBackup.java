package dev.postern.gateway;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import dev.postern.gateway.artifacts.BlobStore;
import dev.postern.support.backup.BackupFormat;
import dev.postern.support.database.Database;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * The artifacts and uploads that a backup's database names. Each method returns how many of them
 * were missing, or did not have their digest.
 */
record BlobBackup(GatewayConfig config, Database database) {
  private record Blob(String folder, String sha256, long size) {
    String path() {
      return String.join("/", GatewayData.ARTIFACTS, folder, sha256);
    }

    boolean isWholeIn(Path data) throws IOException {
      Path file = data.resolve(path());
      return Files.exists(file) && Digests.of(file).equals(sha256);
    }
  }

  private interface Copy {
    boolean succeeds(Blob blob) throws IOException;
  }

  /** A blob never changes, so only a deletion can have come since the database was copied. */
  int addTo(BackupFormat.Writer backup) throws IOException {
    try (BlobStore store = GatewayData.blobStore(config)) {
      return failuresOf(blob -> {
        try (var bytes =
            new HashingInputStream(Hashing.sha256(), store.open(blob.folder(), blob.sha256(), 0))) {
          backup.add(blob.path(), blob.size(), bytes);
          return bytes.hash().toString().equals(blob.sha256());
        }
      });
    }
  }

  /** What the unpacked backup lacks is taken from the storage that is being replaced. */
  int restoreFrom(Path staging) throws IOException {
    if (config.storage().bucket().isEmpty()) {
      return failuresOf(blob -> blob.isWholeIn(staging) || keep(blob, staging));
    }
    try (BlobStore bucket = GatewayData.blobStore(config)) {
      // A bucket that has backups of its own is not searched.
      int missing =
          failuresOf(blob -> {
            Path file = staging.resolve(blob.path());
            if (!blob.isWholeIn(staging)) {
              return !Files.exists(file);
            }
            bucket.put(blob.folder(), blob.sha256(), file);
            return true;
          });
      Directories.delete(staging.resolve(GatewayData.ARTIFACTS));
      return missing;
    }
  }

  private boolean keep(Blob blob, Path staging) throws IOException {
    Files.deleteIfExists(staging.resolve(blob.path()));
    if (!blob.isWholeIn(config.data())) {
      return false;
    }
    PrivateFiles.directory(staging.resolve(GatewayData.ARTIFACTS).resolve(blob.folder()));
    PrivateFiles.sync(Files.copy(config.data().resolve(blob.path()), staging.resolve(blob.path())));
    return true;
  }

  private int failuresOf(Copy copy) throws IOException {
    int failures = 0;
    for (String query :
        List.of(
            "SELECT job_id, sha256, size FROM blobs WHERE whole = 1 AND (job_id, sha256) > (?, ?) ORDER BY 1, 2 LIMIT 1000",
            "SELECT place, id, size FROM snapshots WHERE whole = 1 AND (place, id) > (?, ?) ORDER BY 1, 2 LIMIT 1000")) {
      for (List<Blob> page = List.of(new Blob("", "", 0)); !page.isEmpty(); ) {
        page =
            database
                .select(query, page.getLast().folder(), page.getLast().sha256())
                .list((row, _) -> new Blob(row.getString(1), row.getString(2), row.getLong(3)));
        for (Blob blob : page) {
          try {
            failures += copy.succeeds(blob) ? 0 : 1;
          } catch (NoSuchFileException _) {
            failures++;
          }
        }
      }
    }
    return failures;
  }
}
