package dev.postern.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.api.Job;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.JobFacts;
import dev.postern.proto.console.LedgerEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuditTest {
  private static final Artifact ARTIFACT =
      Artifact.newBuilder()
          .setId("a")
          .setName("a.log")
          .setSha256("d")
          .setSize(1)
          .setDecision(Decision.DECISION_RELEASED)
          .build();
  private static final Job JOB = Job.newBuilder().setAttempt(1).addArtifacts(ARTIFACT).build();
  private static final JobFacts FACTS = JobFacts.newBuilder().setAttempt(1).build();
  private static final LedgerEntry RELEASE =
      LedgerEntry.newBuilder()
          .setSequence(1)
          .setOf(FACTS)
          .setEvent(Happening.HAPPENING_RELEASED)
          .setArtifact("a")
          .setKind("log")
          .setName("a.log")
          .setSha256("d")
          .setSize(1)
          .build();
  private static final LedgerEntry RECEIPT =
      LedgerEntry.newBuilder()
          .setOf(FACTS)
          .setEvent(Happening.HAPPENING_RECEIPT)
          .setEntry(1)
          .build();

  @Test
  void reconcilingFindsWhatEitherSideLacks() {
    List<LedgerEntry> entries = List.of(RELEASE, RECEIPT);
    Optional<Job> emptied = Optional.of(JOB.toBuilder().clearArtifacts().build());

    assertThat(Reconciliation.differences(entries, Optional.of(JOB), List.of())).isEmpty();
    assertThat(Reconciliation.differences(List.of(RELEASE), emptied, List.of()))
        .as("not yet sent")
        .isEmpty();
    assertThat(Reconciliation.differences(entries, emptied, List.of()))
        .singleElement()
        .asString()
        .contains("now says otherwise");
    assertThat(Reconciliation.differences(entries, Optional.empty(), List.of()))
        .singleElement()
        .asString()
        .contains("no longer has it");
    assertThat(
            Reconciliation.differences(
                entries,
                Optional.of(
                    JOB.toBuilder()
                        .setArtifacts(0, ARTIFACT.toBuilder().setSha256("other"))
                        .build()),
                List.of()))
        .singleElement()
        .asString()
        .contains("no entry released");
  }

  @Test
  void aCellNeverBecomesAFormula() {
    assertThat(
            Csv.row(
                RELEASE.toBuilder().setApprover("@SUM(1)").setReason("=1+1,\"x\"\nnext").build()))
        .contains(",'@SUM(1),\"'=1+1,\"\"x\"\"\nnext\",");
  }

  @ParameterizedTest
  @CsvSource({
    "2030-01-31, 2030-02-01T00:00:00Z",
    "2030-01-31T12:00:00+01:00, 2030-01-31T11:00:00Z",
    "1d, 1969-12-31T00:00:00Z"
  })
  void untilTakesADateATimeOrAnAge(String text, Instant expected) {
    assertThat(Period.parse("--until", text, Duration.ofDays(1), Instant.EPOCH))
        .isEqualTo(expected);
  }
}
