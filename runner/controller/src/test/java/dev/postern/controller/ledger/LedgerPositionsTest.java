package dev.postern.controller.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.LedgerPosition;
import dev.postern.support.database.Database;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerPositionsTest {
  @TempDir Path directory;

  private LedgerPositions withEntries(Database database, int count, String reason)
      throws IOException {
    Ledger ledger = new RunnerFiles(directory).ledger(database, InstantSource.system(), _ -> {});
    IntStream.range(0, count)
        .forEach(_ ->
            ledger.append(
                LedgerEntry.newBuilder().setEvent(Happening.HAPPENING_THAWED).setReason(reason)));
    return new LedgerPositions(ledger, SecretBox.withKeyText("key"), InstantSource.system());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void aLedgerThatWasSetBackIsFoundOnceEvenIfItHasGrownAgain(int grown) throws IOException {
    try (Database database = new RunnerFiles(directory).openDatabase()) {
      LedgerPosition early = withEntries(database, 2, "kept").current();
      LedgerPosition late = withEntries(database, 2, "lost").current();
      database.update("DELETE FROM ledger WHERE sequence > 2");
      LedgerPositions positions = withEntries(database, grown, "new");

      positions.check(early);
      positions.check(early.toBuilder().setLength(99).build());
      assertThat(positions.hasRecentLoss())
          .as("by what it has, or what a gateway made up")
          .isFalse();
      positions.check(late);
      positions.check(late);

      assertThat(positions.ledger().search(Long.MAX_VALUE, "", "lost", 9))
          .extracting(LedgerEntry::getEntry)
          .containsExactly(4L);
    }
  }
}
