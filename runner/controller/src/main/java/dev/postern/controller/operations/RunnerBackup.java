package dev.postern.controller.operations;

import static java.util.Objects.requireNonNull;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.ledger.LedgerPrinter;
import dev.postern.controller.release.LaterDecisions;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.Plurals;
import dev.postern.support.backup.BackupFormat;
import dev.postern.support.backup.BackupSource;
import dev.postern.support.backup.Restore;
import dev.postern.support.database.Database;
import dev.postern.support.database.DatabaseCopies;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A runner's identity, ledger, reports and items. Its caches are left out, since they are made
 * anew.
 */
public record RunnerBackup(
    Path directory, Map<String, String> environment, BackupFormat format, InstantSource clock)
    implements BackupSource {
  private static final Pattern STATE_FILE =
      Pattern.compile("gateway\\.pin|frozen|draining|retired-\\w+");

  public static RunnerBackup of(
      Path directory, Map<String, String> environment, InstantSource clock) {
    return new RunnerBackup(
        directory,
        environment,
        BackupFormat.of(
            "runner",
            environment,
            Optional.ofNullable(environment.get(RunnerFiles.DATA_KEY)),
            RunnerFiles.DATA_KEY),
        clock);
  }

  @Override
  public Summary writeTo(OutputStream out) throws IOException {
    RunnerFiles files = new RunnerFiles(directory, environment);
    files.requireUsed();
    try (Scratch scratch = Scratch.in(directory)) {
      Path copy = scratch.path().resolve(RunnerFiles.DATABASE);
      BackupFormat.Writer backup = format.begin(out, clock.instant());
      for (String key : RunnerFiles.KEYS) {
        backup.addKey(key, files.keys().read(key));
      }
      DatabaseCopies.ofSqlite(directory.resolve(RunnerFiles.DATABASE), copy);
      for (Path file : Directories.list(directory)) {
        if (STATE_FILE.matcher(String.valueOf(file.getFileName())).matches()) {
          backup.add(String.valueOf(file.getFileName()), file);
        }
      }
      int missing = 0;
      String contents;
      try (Database database = new RunnerFiles(scratch.path()).openDatabase()) {
        // Their sandboxes will be gone, and carrying on would repeat what they have since released.
        database.update("DELETE FROM attempts");
        for (String id : itemsWithBytes(database)) {
          try {
            backup.add(files.vault().getFileName() + "/" + id, files.vault().resolve(id));
          } catch (NoSuchFileException _) {
            missing++;
            database.update(
                "UPDATE items SET standing = 'GONE' WHERE id = ? AND standing = 'KEPT'", id);
          }
        }
        contents = describe(database);
      }
      backup.add(RunnerFiles.DATABASE, copy);
      backup.finish();
      return new Summary(contents, missing);
    }
  }

  private static List<String> itemsWithBytes(Database database) {
    return database.select("SELECT id FROM items WHERE standing != 'GONE'").list(String.class);
  }

  private static String describe(Database database) {
    return database
        .select(
            "SELECT (SELECT count(*) FROM ledger), (SELECT count(*) FROM items WHERE standing = 'HELD'), (SELECT count(*) FROM reports)")
        .one((row, _) ->
            String.join(
                ", ",
                Plurals.of(row.getInt(1), "ledger entry"),
                Plurals.of(row.getInt(2), "held item"),
                Plurals.of(row.getInt(3), "report")));
  }

  /** {@code laterLines} may have the ledger's entries from after the backup, among other text. */
  public Restore.Report restore(
      InputStream in, boolean replace, Optional<Stream<String>> laterLines) throws IOException {
    RunnerFiles files = new RunnerFiles(PrivateFiles.directory(directory), environment);
    try (Closeable _ =
            files
                .lock()
                .orElseThrow(() ->
                    new InvalidInputException(
                        "a runner is using " + directory + "; stop it first"));
        Restore restore = Restore.into(directory, replace)) {
      BackupFormat.Unpacked backup = format.unpack(in, restore.staging());
      RunnerFiles staged = new RunnerFiles(restore.staging(), environment);
      for (String key : RunnerFiles.KEYS) {
        staged.keys().write(key, requireNonNull(backup.keys().get(key)));
      }
      SecretBox secrets = staged.keys().secrets();
      String contents;
      long missing;
      try (Database database = staged.openDatabase()) {
        missing =
            itemsWithBytes(database).stream()
                .filter(id -> !Files.exists(staged.vault().resolve(id)))
                .count();
        Ledger ledger = staged.ledger(database, clock, _ -> {});
        List<LedgerEntry> added = laterLines.map(ledger::extendWith).orElse(List.of());
        database.write(_ -> LaterDecisions.apply(added, database, staged.vault(), secrets));
        contents =
            describe(database)
                + (added.isEmpty()
                    ? ""
                    : ", with " + Plurals.of(added.size(), "entry") + " from after the backup");
        // A restore must not undo a freeze or a drain that came after the backup.
        if (Files.exists(files.frozen()) || Freeze.isRecordedFrozen(ledger)) {
          Freeze.mark(staged.frozen());
        }
        if (Files.exists(files.draining())) {
          PrivateFiles.write(staged.draining(), new byte[0]);
        }
        LedgerPrinter.skipToEnd(ledger, staged.ledgerPrinted());
        ledger.append(
            LedgerEntry.newBuilder()
                .setEvent(Happening.HAPPENING_RESTORED)
                .setReason("The backup of " + backup.madeAt() + " gave " + contents + "."));
      }
      return new Restore.Report(backup.madeAt(), contents, (int) missing, restore.install());
    }
  }

  /** The environment holds secrets. */
  @Override
  public String toString() {
    return "RunnerBackup[" + directory + "]";
  }
}
