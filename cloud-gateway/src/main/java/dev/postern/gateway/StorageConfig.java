package dev.postern.gateway;

import dev.postern.gateway.artifacts.S3Store;
import dev.postern.support.config.Section;
import dev.postern.support.storage.Database;
import dev.postern.support.storage.KeyFiles;
import java.util.Optional;

/**
 * Where the gateway keeps its state, beyond its data directory.
 *
 * @param database PostgreSQL's URL; empty for SQLite
 * @param secretKey encrypts what is stored; empty for a key in the data directory
 * @param bucket empty for artifacts in the data directory
 */
public record StorageConfig(
    Optional<String> database, Optional<String> secretKey, Optional<S3Store.Settings> bucket) {

  static StorageConfig from(Section file) {
    var storage =
        new StorageConfig(
            file.parsed("database", Database::checkedUrl),
            file.optionalText("secretKey")
                .map(_ -> file.randomSecret("secretKey", KeyFiles.SHORTEST_KEY)),
            Optional.of(file.section("s3"))
                .filter(section -> !section.keys().isEmpty())
                .map(S3Store.Settings::from));

    if (storage.database().isPresent()
        && (storage.secretKey().isEmpty() || storage.bucket().isEmpty())) {
      throw file.problem(
          "database", "needs secretKey and s3 beside it, since replicas share no directory");
    }
    return storage;
  }

  @Override
  public String toString() {
    return "StorageConfig[" + (database.isPresent() ? "PostgreSQL" : "SQLite") + "]";
  }
}
