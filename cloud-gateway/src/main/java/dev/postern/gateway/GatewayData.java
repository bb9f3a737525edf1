package dev.postern.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.Authorities;
import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Runners;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.access.Tokens;
import dev.postern.gateway.artifacts.BlobStore;
import dev.postern.gateway.artifacts.DiskStore;
import dev.postern.gateway.artifacts.S3Store;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.support.Ids;
import dev.postern.support.backup.Restore;
import dev.postern.support.database.Database;
import dev.postern.support.storage.KeyFiles;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** The gateway's state, opened. Several processes may have it open at once. */
public record GatewayData(
    Database database,
    SecretBox secrets,
    ChangeNotifier notifier,
    Authorities authorities,
    Tenants tenants,
    Tokens tokens)
    implements AutoCloseable {
  static final String MIGRATIONS = "dev/postern/gateway/migrations";
  static final String DATABASE = "gateway.db";
  static final String ARTIFACTS = "artifacts";

  /** Shared by those who serve, and taken alone for a restore. */
  static final String LOCK = "gateway.lock";

  /** The property with the key of restored records, encrypted with secretKey. */
  static final String RECORD_KEY = "record-key";

  /** The property that tells this gateway's data from another's. A backup keeps it. */
  static final String ID = "id";

  /** The property, and the file, by which a database knows the directory of its artifacts. */
  private static final String VOLUME = "volume";

  public static GatewayData open(GatewayConfig config, InstantSource clock) throws IOException {
    Path directory = PrivateFiles.directory(config.data());
    Restore.requireFinished(directory);
    StorageConfig storage = config.storage();
    // Two first starts must not each make a key or run a migration. PostgreSQL has a lock of its
    // own.
    try (FileChannel file =
            FileChannel.open(
                directory.resolve("open.lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        FileLock _ = file.lock()) {

      Database database =
          storage.database().isPresent()
              ? Database.connect(storage.database().get(), MIGRATIONS)
              : Database.open(directory.resolve(DATABASE), MIGRATIONS);
      try {
        SecretBox secrets = secrets(database, directory, storage.secretKey());
        ChangeNotifier notifier = new ChangeNotifier(database);
        Authorities authorities =
            Authorities.open(database, secrets, directory.resolve("ca.pem"), clock);
        Tenants tenants = new Tenants(database, secrets, notifier, clock);
        return new GatewayData(
            database,
            secrets,
            notifier,
            authorities,
            tenants,
            new Tokens(database, tenants, authorities, clock));
      } catch (IOException | RuntimeException e) {
        database.close();
        throw e;
      }
    }
  }

  /**
   * A database that began without secretKey keeps the key in its directory, which secretKey then
   * encrypts.
   */
  static SecretBox secrets(Database database, Path directory, Optional<String> secretKey)
      throws IOException {
    Optional<SecretBox> given = secretKey.map(SecretBox::withKeyText);
    if (given.isPresent() && Authorities.openWith(database, given.get())) {
      return given.get();
    }
    Optional<SecretBox> restored =
        given
            .flatMap(key ->
                property(database, RECORD_KEY).flatMap(sealed -> key.openText(sealed, RECORD_KEY)))
            .map(text -> new SecretBox(HexFormat.of().parseHex(text)));
    if (restored.isPresent()) {
      return restored.get();
    }
    KeyFiles files = new KeyFiles(directory, secretKey, "secretKey");
    if (Files.exists(directory.resolve(KeyFiles.SECRETS)) || !Authorities.exist(database)) {
      SecretBox stored = files.secrets();
      if (Authorities.openWith(database, stored)) {
        files.encrypt(List.of(KeyFiles.SECRETS));
        return stored;
      }
    }
    throw new InvalidInputException(
        "the database was encrypted with another secretKey, or another secrets.key; give the --config that has its secretKey, or restore the key that belongs to it");
  }

  public static void requireUsed(GatewayConfig config) {
    if (!isUsed(config)) {
      throw new InvalidInputException(
          config.data() + " is not a gateway's data directory; give --data or --config");
    }
  }

  public static boolean isUsed(GatewayConfig config) {
    return config.storage().database().isPresent() || Files.exists(config.data().resolve(DATABASE));
  }

  static Optional<String> property(Database database, String name) {
    return database
        .select("SELECT value FROM properties WHERE name = ?", name)
        .find(byte[].class)
        .map(value -> new String(value, UTF_8));
  }

  /** Leaves one that is set as it is. */
  static void initialise(Database database, String property, String value) {
    database.update(
        "INSERT INTO properties (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING",
        property,
        value.getBytes(UTF_8));
  }

  String id() {
    initialise(database, ID, Ids.next());
    return property(database, ID).orElseThrow();
  }

  static BlobStore blobStore(GatewayConfig config) throws IOException {
    return config.storage().bucket().isPresent()
        ? S3Store.open(config.storage().bucket().get())
        : new DiskStore(config.data().resolve(ARTIFACTS));
  }

  /**
   * On PostgreSQL with no bucket, a second replica would have none of the first one's artifacts.
   */
  void requireOwnVolume(Path directory) throws IOException {
    Path file = directory.resolve(VOLUME);
    String own =
        new String(PrivateFiles.readOrCreate(file, () -> Ids.next().getBytes(UTF_8)), UTF_8)
            .strip();
    initialise(database, VOLUME, own);
    String known = property(database, VOLUME).orElseThrow();
    if (!known.equals(own)) {
      throw new InvalidInputException(
          "this database keeps its artifacts in another data directory; several replicas need s3. If that directory is lost, restore a backup, or go on without its artifacts by writing "
              + known
              + " in "
              + file);
    }
  }

  public Runners runners(GatewayConfig config, InstantSource clock) {
    return new Runners(database, notifier, config.silence(), clock);
  }

  public GitHubAccounts accounts() {
    return new GitHubAccounts(database, tenants);
  }

  @Override
  public void close() {
    database.close();
  }
}
