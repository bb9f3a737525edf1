package dev.postern.controller.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.database.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ledger is set back to its second entry, and the output has all five. */
class LaterEntriesTest {
  @TempDir Path directory;
  private final List<String> output = new ArrayList<>();
  private Instant now = Instant.parse("2026-01-01T00:00:00Z");
  private Database database;
  private Ledger ledger;

  @BeforeEach
  void setBack() throws IOException {
    RunnerFiles files = new RunnerFiles(directory);
    database = files.openDatabase();
    ledger = files.ledger(database, () -> now, output::add);
    append("1", "2", "3", "4", "5");
  }

  private void append(String... reasons) {
    for (String reason : reasons) {
      now = now.plusSeconds(1);
      ledger.append(
          LedgerEntry.newBuilder().setEvent(Happening.HAPPENING_THAWED).setReason("r" + reason));
    }
    database.update("DELETE FROM ledger WHERE sequence > 2");
  }

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void linesAreFoundInAnyOrderRepeatedAndBehindAPrefix() {
    Stream<String> collected =
        List.copyOf(output).reversed().stream()
            .flatMap(line ->
                Stream.of("\uFEFF" + line + "\r", "other {text}", "[pod/runner] 12:00 " + line));

    assertThat(ledger.extendWith(collected))
        .extracting(LedgerEntry::getReason)
        .containsExactly("r3", "r4", "r5");
    assertThat(ledger.length()).isEqualTo(5);
  }

  @Test
  void aGapAnEditAndAFileOfOtherTextAreRefused() {
    assertThatThrownBy(
            () -> ledger.extendWith(output.stream().filter(line -> !line.contains("\"r4\""))))
        .hasMessageContaining("goes on to entry 5, but entry 4 is missing");
    assertThatThrownBy(
            () -> ledger.extendWith(output.stream().map(line -> line.replace("\"r3\"", "\"x\""))))
        .hasMessageContaining("entry 3 is missing from it or was edited");
    assertThatThrownBy(() -> ledger.extendWith(Stream.of("other text")))
        .hasMessageContaining("no line of this runner's ledger");
    assertThat(ledger.length()).isEqualTo(2);
  }

  @Test
  void whatAnEarlierRestoreLostIsPassedOver() {
    append("3 again");

    assertThat(ledger.extendWith(List.copyOf(output).stream()))
        .extracting(LedgerEntry::getReason)
        .containsExactly("r3 again");
  }
}
