package dev.postern.gateway;

import dev.postern.gateway.access.Authorities;
import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.access.Tokens;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.support.InvalidInputException;
import dev.postern.support.storage.Database;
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
  private static final String MIGRATIONS = "dev/postern/gateway/migrations";

  public static GatewayData open(GatewayConfig config, InstantSource clock) throws IOException {
    Path directory = PrivateFiles.directory(config.data());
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
              : Database.open(directory.resolve("gateway.db"), MIGRATIONS);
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
  private static SecretBox secrets(Database database, Path directory, Optional<String> secretKey)
      throws IOException {
    Optional<SecretBox> given = secretKey.map(SecretBox::withKeyText);
    if (given.isPresent() && Authorities.openWith(database, given.get())) {
      return given.get();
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
        "the database was encrypted with another secretKey, or another secrets.key; restore the key that belongs to it");
  }

  public GitHubAccounts accounts() {
    return new GitHubAccounts(database, tenants);
  }

  @Override
  public void close() {
    database.close();
  }
}
