package dev.postern.gateway;

import static java.util.Objects.requireNonNull;

import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.Authorities;
import dev.postern.gateway.jobs.Recovery;
import dev.postern.support.Plurals;
import dev.postern.support.backup.BackupFormat;
import dev.postern.support.backup.BackupSource;
import dev.postern.support.backup.Restore;
import dev.postern.support.database.Database;
import dev.postern.support.database.DatabaseCopies;
import dev.postern.support.database.Postgres;
import dev.postern.support.storage.DirectoryLock;
import dev.postern.support.storage.KeyFiles;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Backs up a gateway on any storage as a SQLite file and its artifacts, and restores that to any
 * storage.
 *
 * @param withArtifacts false leaves out artifacts and uploaded snapshots
 */
public record GatewayBackup(
    GatewayConfig config, BackupFormat format, boolean withArtifacts, InstantSource clock)
    implements BackupSource {
  public static GatewayBackup of(
      GatewayConfig config,
      Map<String, String> environment,
      boolean withArtifacts,
      InstantSource clock) {
    return new GatewayBackup(
        config,
        BackupFormat.of(
            "gateway", environment, config.storage().secretKey(), "secretKey in gateway.conf"),
        withArtifacts,
        clock);
  }

  @Override
  public Summary writeTo(OutputStream out) throws IOException {
    Path sqlite = config.data().resolve(GatewayData.DATABASE);
    Optional<Postgres> postgres = config.storage().database();
    GatewayData.requireUsed(config);
    try (Scratch scratch = Scratch.in(PrivateFiles.directory(config.data()))) {
      Path copy = scratch.path().resolve(GatewayData.DATABASE);
      Instant now = clock.instant();
      if (postgres.isPresent()) {
        DatabaseCopies.ofPostgres(postgres.get(), copy, GatewayData.MIGRATIONS);
      } else {
        DatabaseCopies.ofSqlite(sqlite, copy);
      }
      BackupFormat.Writer backup = format.begin(out, now);
      Summary summary;
      try (Database database = Database.open(copy, GatewayData.MIGRATIONS)) {
        backup.addKey(
            KeyFiles.SECRETS,
            GatewayData.secrets(database, config.data(), config.storage().secretKey()).key());
        database.update("DELETE FROM properties WHERE name <> ?", GatewayData.ID);
        summary =
            new Summary(
                describe(database) + (withArtifacts ? "" : ", without artifacts"),
                withArtifacts ? new BlobBackup(config, database).addTo(backup) : 0);
      }
      backup.add(GatewayData.DATABASE, copy);
      backup.finish();
      return summary;
    }
  }

  private static String describe(Database database) {
    return database
        .select(
            "SELECT (SELECT count(*) FROM jobs), (SELECT count(*) FROM runners WHERE revoked_at = 0), (SELECT count(*) FROM tokens)")
        .one((row, _) ->
            String.join(
                ", ",
                Plurals.of(row.getInt(1), "job"),
                Plurals.of(row.getInt(2), "runner"),
                Plurals.of(row.getInt(3), "token")));
  }

  /** Nothing is changed until the whole backup has been read and found sound. */
  public Restore.Report restore(InputStream in, boolean replace) throws IOException {
    Path data = PrivateFiles.directory(config.data());
    try (Closeable _ =
            DirectoryLock.tryLock(data.resolve(GatewayData.LOCK), false)
                .orElseThrow(() ->
                    new InvalidInputException(
                        "a gateway is serving from " + data + "; stop it first"));
        Restore restore = Restore.into(data, replace);
        Database postgres = emptyPostgres()) {
      BackupFormat.Unpacked backup = format.unpack(in, restore.staging());
      var secrets = new SecretBox(requireNonNull(backup.keys().get(KeyFiles.SECRETS)));
      String contents;
      int missing;
      try (Database staged =
          Database.open(restore.staging().resolve(GatewayData.DATABASE), GatewayData.MIGRATIONS)) {
        Recovery.afterRestore(staged, secrets, clock);
        contents = describe(staged);
        missing = new BlobBackup(config, staged).restoreFrom(restore.staging());
        if (postgres != null) {
          SecretBox given = SecretBox.withKeyText(config.storage().secretKey().orElseThrow());
          GatewayData.initialise(
              staged,
              GatewayData.RECORD_KEY,
              given.sealText(HexFormat.of().formatHex(secrets.key()), GatewayData.RECORD_KEY));
          DatabaseCopies.load(staged, postgres);
        }
      }
      if (postgres != null) {
        Files.delete(restore.staging().resolve(GatewayData.DATABASE));
      } else {
        new KeyFiles(restore.staging(), config.storage().secretKey(), "secretKey")
            .write(KeyFiles.SECRETS, secrets.key());
      }
      return new Restore.Report(backup.madeAt(), contents, missing, restore.install());
    }
  }

  /** One that is in use cannot be set aside as a directory can, so --replace does not cover it. */
  private @Nullable Database emptyPostgres() throws IOException {
    if (config.storage().database().isEmpty()) {
      return null;
    }
    Database database = Database.connect(config.storage().database().get(), GatewayData.MIGRATIONS);
    if (Authorities.exist(database)) {
      database.close();
      throw new InvalidInputException(
          "a gateway has used this PostgreSQL database, so nothing was restored; restore into a new, empty one");
    }
    return database;
  }
}
