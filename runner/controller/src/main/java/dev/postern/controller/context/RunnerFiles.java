package dev.postern.controller.context;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.controller.ledger.Ledger;
import dev.postern.document.InvalidInputException;
import dev.postern.support.Ids;
import dev.postern.support.backup.Restore;
import dev.postern.support.database.Database;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.storage.DirectoryLock;
import dev.postern.support.storage.KeyFiles;
import dev.postern.support.storage.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The files of a runner's data directory. */
public record RunnerFiles(Path directory, KeyFiles keys) {
  /** Holds the key that encrypts the directory's own keys. Without it they are in clear. */
  public static final String DATA_KEY = "POSTERN_DATA_KEY";

  public static final String OWNER_PREFIX = "pso_";

  public static final String DATABASE = "runner.db";
  private static final String IDENTITY_KEY = "identity.key";
  private static final String LEDGER_KEY = "ledger.key";

  public static final List<String> KEYS = List.of(KeyFiles.SECRETS, IDENTITY_KEY, LEDGER_KEY);

  public RunnerFiles(Path directory) {
    this(directory, Map.of());
  }

  public RunnerFiles(Path directory, Map<String, String> environment) {
    this(
        directory,
        new KeyFiles(directory, Optional.ofNullable(environment.get(DATA_KEY)), DATA_KEY));
  }

  public Path vault() {
    return directory.resolve("vault");
  }

  /** How much of the ledger has gone to standard output. */
  public Path ledgerPrinted() {
    return directory.resolve("ledger.printed");
  }

  /** Exists while the runner drains. */
  public Path draining() {
    return directory.resolve("draining");
  }

  /**
   * Exists while the runner is frozen. It is an empty file, so that a full disk can still hold it.
   */
  public Path frozen() {
    return directory.resolve("frozen");
  }

  /** Where the console listens, while it does. */
  public Path consoleUrl() {
    return directory.resolve("console.url");
  }

  /** Whoever can read this is the runner's owner. */
  public Path ownerToken() {
    return directory.resolve("console.token");
  }

  /** Throws unless a runner has used the directory, so that a mistyped one does not look empty. */
  public void requireUsed() {
    if (!Files.exists(directory.resolve(DATABASE))) {
      throw new InvalidInputException(
          directory + " is not a runner's data directory; give --data, --namespace or --console");
    }
  }

  /** Empty while another process has the directory. Closing the result gives it up. */
  public Optional<Closeable> lock() throws IOException {
    return DirectoryLock.tryLock(directory.resolve("runner.lock"), false);
  }

  /** Throws if a key is lost, or the data key is not this directory's. It needs the lock. */
  public void prepareKeys(InstantSource clock) throws IOException {
    Restore.requireFinished(directory);
    if (Files.exists(directory.resolve(DATABASE))) {
      keys.require(KeyFiles.SECRETS);
      requireLedgerKey();
    }
    keys.encrypt(KEYS);
    // Both before the database, which is then proof that they were made.
    var _ = keys.secrets();
    var _ = ledgerKey(clock);
  }

  public void requireLedgerKey() {
    keys.require(LEDGER_KEY);
  }

  public CertificateAuthority identity(InstantSource clock) throws IOException {
    return CertificateAuthority.readOrCreate(keys, IDENTITY_KEY, "Postern controller", clock);
  }

  private KeyPair ledgerKey(InstantSource clock) throws IOException {
    return CertificateAuthority.readOrCreate(keys, LEDGER_KEY, "Postern ledger", clock).keys();
  }

  /**
   * With a data key, each start has a new token in the temporary directory, and the data directory
   * only a link to it.
   */
  public String issueOwnerToken() throws IOException {
    String token = OWNER_PREFIX + Ids.secret();
    if (!keys.hasDataKey()) {
      return new String(
          PrivateFiles.readOrCreate(ownerToken(), () -> token.getBytes(UTF_8)), UTF_8);
    }
    Path file = Files.writeString(Files.createTempFile("postern-console", ".token"), token);
    Files.deleteIfExists(ownerToken());
    Files.createSymbolicLink(ownerToken(), file);
    return token;
  }

  /** Removes what only a listening console has. */
  public void forgetConsole() throws IOException {
    Files.deleteIfExists(consoleUrl());
    if (keys.hasDataKey()) {
      Files.deleteIfExists(Files.readSymbolicLink(ownerToken()));
      Files.delete(ownerToken());
    }
  }

  public Database openDatabase() {
    return Database.open(directory.resolve(DATABASE), "dev/postern/controller/migrations");
  }

  /** The ledger has its own key, which a new enrolment leaves alone. */
  public Ledger ledger(Database database, InstantSource clock, Consumer<String> lines)
      throws IOException {
    return new Ledger(database, ledgerKey(clock), clock, lines);
  }
}
