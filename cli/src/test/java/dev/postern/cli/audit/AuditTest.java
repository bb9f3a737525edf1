package dev.postern.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.cli.options.Period;
import dev.postern.document.Json;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.Finding;
import dev.postern.proto.Outcome;
import dev.postern.proto.Verdict;
import dev.postern.proto.api.Job;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.JobFacts;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.storage.Digests;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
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
  void reconcilingComparesFindingsAndKnowsAnApprovedExcerpt() {
    Finding sent =
        Finding.newBuilder()
            .setId("cart")
            .setVerdict(Verdict.VERDICT_UNMET)
            .setSummary("asked")
            .setDetail("asked")
            .setExcerpt("a")
            .addEvidence("a")
            .build();
    Artifact excerpt = ARTIFACT.toBuilder().setSha256(Digests.of("shown")).build();
    List<LedgerEntry> entries =
        List.of(
            RELEASE.toBuilder().setSha256(excerpt.getSha256()).build(),
            RELEASE.toBuilder()
                .setSequence(2)
                .clearArtifact()
                .setKind("result")
                .setName("failed")
                .setText(Json.compact(Result.newBuilder().addFindings(sent).build()))
                .build(),
            RECEIPT.toBuilder().setEntry(2).build());
    Job job = JOB.toBuilder().setOutcome(Outcome.OUTCOME_FAILED).setArtifacts(0, excerpt).build();
    Function<Finding.Builder, List<String>> with =
        finding ->
            Reconciliation.differences(
                entries, Optional.of(job.toBuilder().addFindings(finding).build()), List.of());

    assertThat(with.apply(sent.toBuilder().setDetail("shown").setEvidence(0, "a.log"))).isEmpty();
    assertThat(
            List.of(
                sent.toBuilder().setDetail("made up"),
                sent.toBuilder().setVerdict(Verdict.VERDICT_MET)))
        .map(with)
        .containsOnly(List.of("the finding cart is not as entry 2 released it"));
    assertThat(Reconciliation.differences(entries, Optional.of(job), List.of()))
        .singleElement()
        .asString()
        .contains("the number of findings");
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
