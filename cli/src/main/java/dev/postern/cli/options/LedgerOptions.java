package dev.postern.cli.options;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.ledger.SignedLine;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.database.Database;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Which ledger a command reads. A local one is read from its file, so the runner need not be
 * running.
 */
public final class LedgerOptions {
  @Option(
      names = "--ledger",
      paramLabel = "FILE",
      description = "Read this JSON Lines export, and no runner.")
  private @Nullable Path file;

  @Mixin private final RunnerOptions runner = new RunnerOptions();

  /** Oldest first, exactly as stored. */
  public void forEachLine(Consumer<String> reader) throws IOException {
    if (file != null) {
      try (BufferedReader lines = Files.newBufferedReader(file)) {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          reader.accept(line.replace("\uFEFF{", "{"));
        }
      } catch (IOException e) {
        throw InvalidInputException.unreadable(file, e);
      }
    } else if (runner.local().isPresent()) {
      try (Database database = runner.local().get().openDatabase()) {
        Ledger.forEachLine(database, reader);
      }
    } else {
      try (ConsoleClient console = runner.console()) {
        console.forEachLine(reader);
      }
    }
  }

  /** Each entry of the period, with its line. Signatures are not checked. */
  public void forEachEntry(Period period, BiConsumer<LedgerEntry, String> reader)
      throws IOException {
    AtomicLong number = new AtomicLong();
    forEachLine(line -> {
      number.incrementAndGet();
      if (!line.isBlank()) {
        LedgerEntry entry =
            SignedLine.read(line)
                .orElseThrow(() ->
                    new InvalidInputException(
                        "line "
                            + number
                            + " of the ledger is not an entry; see: postern audit verify"))
                .entry();
        if (entry.getEvent() != Happening.HAPPENING_CHECKPOINT
            && period.contains(Times.toInstant(entry.getTime()))) {
          reader.accept(entry, line);
        }
      }
    });
  }

  public String checkpoint() throws IOException {
    if (file != null) {
      throw new InvalidInputException(
          "an export cannot vouch for itself: give verify a --checkpoint that its runner made");
    }
    if (runner.local().isPresent()) {
      RunnerFiles files = runner.local().get();
      try (Database database = files.openDatabase()) {
        files.requireLedgerKey();
        return files.ledger(database, InstantSource.system(), _ -> {}).checkpoint();
      }
    }
    try (ConsoleClient console = runner.console()) {
      return console.checkpoint();
    }
  }
}
