package dev.postern.controller;

import dev.postern.controller.ledger.Ledger;
import dev.postern.support.InvalidInputException;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.storage.Database;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Consumer;

/** The files of a runner's data directory. */
public record RunnerFiles(Path directory) {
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
    if (!Files.exists(directory.resolve("runner.db"))) {
      throw new InvalidInputException(
          directory + " is not a runner's data directory; give --data, --namespace or --console");
    }
  }

  /** Empty while another process has the directory. Closing the result gives it up. */
  public Optional<Closeable> lock() throws IOException {
    FileChannel file =
        FileChannel.open(
            directory.resolve("runner.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (file.tryLock() == null) {
      file.close();
      return Optional.empty();
    }
    return Optional.of(file);
  }

  public Database openDatabase() {
    return Database.open(directory.resolve("runner.db"), "dev/postern/controller/migrations");
  }

  /** The ledger has its own key, which a new enrolment leaves alone. */
  public Ledger ledger(Database database, InstantSource clock, Consumer<String> lines)
      throws IOException {
    return new Ledger(
        database,
        CertificateAuthority.readOrCreate(directory.resolve("ledger.key"), "Postern ledger", clock)
            .keys(),
        clock,
        lines);
  }
}
