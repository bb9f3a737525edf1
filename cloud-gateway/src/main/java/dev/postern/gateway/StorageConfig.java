package dev.postern.gateway;

import dev.postern.gateway.artifacts.S3Store;
import dev.postern.support.backup.BackupSchedule;
import dev.postern.support.config.Section;
import dev.postern.support.database.Postgres;
import dev.postern.support.storage.KeyFiles;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/**
 * Where the gateway keeps its state, beyond its data directory.
 *
 * @param database empty for SQLite
 * @param secretKey encrypts what is stored; empty for a key in the data directory
 * @param bucket empty for artifacts in the data directory
 * @param backupsHaveArtifacts false where scheduled backups leave artifacts to the bucket's own
 */
public record StorageConfig(
    Optional<Postgres> database,
    Optional<String> secretKey,
    Optional<S3Store.Settings> bucket,
    Optional<BackupSchedule> backups,
    boolean backupsHaveArtifacts) {
  static StorageConfig from(Section file, List<X509Certificate> authorities) {
    Section backup = file.section("backup").only("directory", "every", "keep", "artifacts");
    var storage =
        new StorageConfig(
            file.parsed("database", url -> new Postgres(url, authorities)),
            file.optionalText("secretKey")
                .map(_ -> file.randomSecret("secretKey", KeyFiles.SHORTEST_KEY)),
            Optional.of(file.section("s3"))
                .filter(section -> !section.keys().isEmpty())
                .map(section -> S3Store.Settings.from(section, authorities)),
            BackupSchedule.from(backup),
            backup.flag("artifacts", true));
    if (storage.database().isPresent() && storage.secretKey().isEmpty()) {
      throw file.problem("database", "needs secretKey beside it, to encrypt what is stored there");
    }
    return storage;
  }

  @Override
  public String toString() {
    return "StorageConfig[" + (database.isPresent() ? "PostgreSQL" : "SQLite") + "]";
  }
}
