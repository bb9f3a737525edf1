package dev.postern.controller.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.JobFacts;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.database.Database;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Keys;
import dev.postern.support.pki.Receipt;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifierTest {
  @TempDir Path directory;
  private final List<String> lines = new ArrayList<>();
  private List<String> checkpoint;

  private List<String> write(String name, KeyPair keys, String reason, List<String> out)
      throws IOException {
    try (Database database =
        new RunnerFiles(Files.createDirectory(directory.resolve(name))).openDatabase()) {
      Ledger ledger = new Ledger(database, keys, InstantSource.system(), out::add);
      for (int index = 1; index <= 5; index++) {
        ledger.append(
            LedgerEntry.newBuilder()
                .setEvent(Happening.HAPPENING_FROZEN)
                .setReason(reason + " \"é\"\n" + index));
      }
      return List.of("a line of the log", ledger.checkpoint());
    }
  }

  private final KeyPair keys = Keys.generate();

  @BeforeEach
  void fill() throws IOException {
    checkpoint = write("first", keys, "because", lines);
  }

  private List<String> problems(boolean partial) {
    Verifier verifier = new Verifier(checkpoint, partial);
    lines.forEach(verifier::accept);
    return verifier.problems();
  }

  @Test
  void anUntouchedLedgerIsIntactWithAnyLineEnding() {
    lines.replaceAll(line -> line + "\r");
    assertThat(problems(false)).isEmpty();
  }

  @Test
  void anEditIsFound() {
    lines.set(2, lines.get(2).replace("because", "Because"));
    assertThat(problems(false))
        .containsExactly("Entry 3 was edited: it does not match its signature.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | Entry 1 is missing before entry 2.
          2 | Entry 3 is missing before entry 4.
          4 | The ledger was truncated: it ends at entry 4, and a checkpoint has entry 5.
          """)
  void aRemovalIsFound(int index, String problem) {
    lines.remove(index);
    assertThat(problems(false)).containsExactly(problem);
    assertThat(problems(true).isEmpty()).as("as the export of a period").isEqualTo(index != 2);
  }

  @Test
  void anEmptyExportIsNotIntact() {
    lines.clear();

    assertThat(problems(true)).singleElement().asString().contains("no entries");
  }

  @Test
  void aReceiptHoldsOnlyForItsGatewayJobAndContent() {
    CertificateAuthority gateway = CertificateAuthority.create("gateway", InstantSource.system());
    Event event =
        Event.newBuilder()
            .setAttempt(AttemptId.newBuilder().setJobId("job"))
            .setCommit("abc")
            .build();
    LedgerEntry entry =
        LedgerEntry.newBuilder()
            .setEvent(Happening.HAPPENING_RECEIPT)
            .setOf(JobFacts.newBuilder().setJob("job"))
            .setSha256(Digests.of("abc"))
            .setReceipt(Receipt.of(event, Instant.EPOCH, gateway.keys().getPrivate()).toString())
            .build();
    Receipts receipts = new Receipts(List.of(gateway.certificate()));

    receipts.accept(entry);
    receipts.accept(entry.toBuilder().setReceipt("thanks").build());
    receipts.accept(entry.toBuilder().setSha256(Digests.of("other")).build());
    receipts.accept(entry.toBuilder().setOf(JobFacts.newBuilder().setJob("other")).build());
    receipts.accept(
        entry.toBuilder()
            .setReceipt(Receipt.of(event, Instant.EPOCH, keys.getPrivate()).toString())
            .build());

    assertThat(receipts.summary()).isEqualTo("Receipts that the gateway signed: 1. Unsigned: 1.");
    assertThat(receipts.problems()).hasSize(3);
  }

  @Test
  void aReorderingIsFound() {
    Collections.swap(lines, 1, 2);
    assertThat(problems(false)).contains("Entry 2 is out of order: it comes after entry 3.");
  }

  @Test
  void aRewriteIsFoundWhoeverHoldsTheKey() throws IOException {
    lines.clear();
    assertThat(write("same key", keys, "other", lines)).isNotEqualTo(checkpoint);
    assertThat(problems(false))
        .containsExactly("Entry 5 is not the one in the checkpoint: the ledger was rewritten.");

    lines.clear();
    assertThat(write("other key", Keys.generate(), "because", lines)).isNotEqualTo(checkpoint);
    assertThat(problems(false)).hasSize(5).allMatch(problem -> problem.contains("signature"));
  }
}
