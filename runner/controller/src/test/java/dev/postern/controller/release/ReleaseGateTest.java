package dev.postern.controller.release;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.postern.controller.identity.Person;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.Failure;
import dev.postern.proto.Finding;
import dev.postern.proto.Isolation;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Outcome;
import dev.postern.proto.Reply;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Stored;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReleaseGateTest extends GateFixture {
  private static final String HOLD =
      "rules = [{ name = held, when = \"true\", action = hold, approvers = [appsec], expires = 72h }]";

  @Test
  void aHeldItemIsEncryptedAndLeavesMaskedDaysLaterAfterARestart() throws IOException {
    open(HOLD);
    String text = "plain words\n".repeat(50_000);
    Item item = log(text + "known-value");

    ReleasedEvent held = gate.outbox().after(ATTEMPT, 0).getFirst();
    assertThat(held.blob()).isEmpty();
    assertThat(held.event().getArtifact().getAllFields().keySet())
        .extracting(field -> field.getName())
        .containsExactly("id", "kind", "decision");
    assertThat(directory.resolve("vault/" + item.getId()))
        .content(ISO_8859_1)
        .doesNotContain("plain words");

    now = now.plus(Duration.ofHours(71));
    open(HOLD);
    approve(ADA, item);

    ReleasedEvent released = gate.outbox().after(ATTEMPT, 1).getFirst();
    try (InputStream bytes = released.blob().orElseThrow().open()) {
      assertThat(bytes).hasContent(text + "***");
    }
    gate.outbox()
        .stored(
            Stored.newBuilder().setAttempt(ATTEMPT).setSequence(2).setReceipt("thanks").build());
    LedgerEntry entry = ledger.last(Happening.HAPPENING_RELEASED).orElseThrow();
    assertThat(
            List.of(
                entry.getOf().getCaller(),
                entry.getPolicy(),
                entry.getRule(),
                entry.getApprover(),
                entry.getSha256()))
        .containsExactly(
            "acme/ci",
            policy.current().orElseThrow().hash(),
            "held",
            "ada",
            Digests.of(text + "***"));
    assertThat(published.getLast())
        .contains("\"entry\":" + entry.getSequence(), "\"receipt\":\"thanks\"");
  }

  @Test
  void aDecisionNeedsTheDigestTheGroupAndIntactBytesAndABatchIsAllOrNothing() throws IOException {
    open(HOLD);
    Item first = log("one");
    Item second = log("two");

    assertThatThrownBy(
            () -> approve(ADA, first, second.toBuilder().setSha256(first.getSha256()).build()))
        .hasMessageContaining("another digest");
    assertThatThrownBy(() -> approve(new Person("bob", Optional.of(Set.of("sales"))), first))
        .hasMessageContaining("needs someone in appsec");
    Files.copy(
        directory.resolve("vault/" + first.getId()),
        directory.resolve("vault/" + second.getId()),
        StandardCopyOption.REPLACE_EXISTING);
    assertThatThrownBy(() -> approve(ADA, first, second)).hasMessageContaining("damaged");
    assertThat(decisionsSent()).containsExactly("held", "held");

    approve(ADA, first);
    assertThatThrownBy(() -> approve(ADA, first)).hasMessageContaining("is released, not held");
  }

  @Test
  void aHeldItemExpiresAndItsBytesGoAfterTheRetention() throws IOException {
    open(HOLD);
    Item item = log("one");
    now = now.plus(Duration.ofDays(3));

    assertThatThrownBy(() -> approve(ADA, item)).hasMessageContaining("is expired");
    gate.approvals().expire();
    assertThat(decisionsSent()).containsExactly("held", "expired");

    now = now.plus(Duration.ofDays(5));
    gate.prune();
    assertThat(directory.resolve("vault")).isEmptyDirectory();
  }

  @Test
  void pastTheQuotaAnItemIsDeniedAndTheHeldOnesStay() throws IOException {
    open(HOLD);
    Item first = log("x ".repeat(300_000));
    assertThat(log("x ".repeat(300_000)).getReason()).contains("quota");
    gate.prune();

    assertThat(decisionsSent()).containsExactly("held", "denied");
    assertThat(directory.resolve("vault").toFile().list()).containsExactly(first.getId());
  }

  @Test
  void whatCannotBeCleanedIsDeniedWhateverThePolicy() throws IOException {
    open("rules = [{ name = all, when = \"true\", action = allow }]");
    assertThat(offer(ArtifactKind.ARTIFACT_KIND_TRACE, "known-value").getReason())
        .contains("cannot be cleaned");
    assertThat(decisionsSent()).containsExactly("denied");
    assertThat(directory.resolve("vault")).isEmptyDirectory();
  }

  @Test
  void anInvalidPolicyLeavesTheLastGoodOneEvenAfterARestartAndATighterOneBindsWhatWaits()
      throws IOException {
    open("rules = [oops");
    assertThatThrownBy(gate::requirePolicy).hasMessageContaining("no valid release policy");
    assertThat(log("one").getDecision()).isEqualTo(Decision.DECISION_DENIED);

    Files.writeString(directory.resolve("policy.conf"), HOLD);
    policy.reload();
    open("\nrulez = []");
    assertThat(policy.problem().orElseThrow()).contains("policy.conf, line 2");
    Item item = log("two");
    assertThat(item.getDecision()).isEqualTo(Decision.DECISION_HELD);

    open("rules = []");
    assertThatThrownBy(() -> approve(ADA, item)).hasMessageContaining("the policy now says deny");
  }

  /** Ends an attempt with one unmet finding, and returns the finding as it leaves. */
  private Finding unmet(String detail) {
    AttemptState state =
        AttemptState.newBuilder()
            .setOffer(Offer.newBuilder().setAttempt(ATTEMPT))
            .setAssignment(Assignment.newBuilder().putSecrets("KEY", "known-value"))
            .setConclusion(
                Conclusion.newBuilder()
                    .setOutcome(Outcome.OUTCOME_FAILED)
                    .addFindings(
                        Finding.newBuilder()
                            .setId("cart")
                            .setVerdict(Verdict.VERDICT_UNMET)
                            .setStep(2)
                            .setSummary("It should say Total")
                            .setDetail(detail)))
            .build();
    AttemptGate attempt = gate.of(state);
    attempt.conclude(state, attempt.end(state));
    return gate.outbox().after(ATTEMPT, 0).getLast().event().getResult().getFindings(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redacted | true                         | allow | It said ***         | released
          redacted | true                         | hold  | It should say Total | held
          redacted | true                         | deny  | It should say Total | denied
          redacted | artifact.size > 9000         | allow | It should say Total | denied
          verdicts | true                         | allow | ''                  | denied
          verdicts | "excerpt" == artifact.kind   | allow | It said ***         | released
          """)
  void theRulesDecideOnAnExcerpt(
      String findings, String when, String action, String detail, String decision)
      throws IOException {
    open(
        "findings = %s, rules = [{ name = only, when = \"%s\", action = %s }]"
            .formatted(findings, when.replace('"', '\''), action));

    Finding finding = unmet("It said known-value");

    assertThat(finding.getDetail()).isEqualTo(detail);
    assertThat(finding.getStep()).isEqualTo(2);
    assertThat(published)
        .anyMatch(line ->
            line.contains("\"kind\":\"excerpt\"") && line.contains("\"event\":\"" + decision));
    assertThat(gate.artifacts().find(finding.getExcerpt()).isPresent())
        .isEqualTo(!decision.equals("released"));
    assertThat(String.join("\n", published).contains("It said ***"))
        .as("the ledger has the text that left, and no other")
        .isEqualTo(decision.equals("released"));
  }

  @Test
  void anApprovedExcerptLeavesWithItsTextInTheLedger() throws IOException {
    open("findings = redacted, " + HOLD);

    approve(ADA, gate.artifacts().find(unmet("It said 3").getExcerpt()).orElseThrow());

    try (InputStream bytes =
        gate.outbox().after(ATTEMPT, 0).getLast().blob().orElseThrow().open()) {
      assertThat(bytes).hasContent("It said 3");
    }
    assertThat(ledger.last(Happening.HAPPENING_RELEASED).orElseThrow().getText())
        .isEqualTo("It said 3");
  }

  @Test
  void theFullReportIsMaskedByTheDetectorsToo() throws IOException {
    open("rules = []");

    var _ = unmet("It said 4111 1111 1111 1111, ghp_" + "a1B2".repeat(9) + " and known-value");

    assertThat(gate.reports().find("job").orElseThrow().getFindings(0).getDetail())
        .isEqualTo("It said ***, *** and ***");
  }

  @Test
  void theLedgerSaysWhatAJobAskedForWithoutItsSecrets() throws IOException {
    open(HOLD);
    JobSpec.Builder spec =
        JobSpec.newBuilder()
            .putSecrets("OWN", "own-${value}")
            .setSettings(
                ProjectFile.parse(
                    "test",
                    """
                    auth: { token: first-token }
                    requirements:
                      - steps:
                          - fill: { label: Password, value: "typed-${OFFERED}" }
                          - request: { path: /pay, json: { pin: posted }, contains: Paid }
                    """));

    gate.of(
            AttemptState.newBuilder()
                .setOffer(Offer.newBuilder().setAttempt(ATTEMPT).setSpec(spec))
                .build())
        .accepted(Isolation.ISOLATION_POD);

    LedgerEntry admitted = ledger.last(Happening.HAPPENING_ADMITTED).orElseThrow();
    assertThat(admitted.getRequest())
        .contains("\"OWN\":\"***\"", "***${OFFERED}", "/pay", "Paid")
        .doesNotContain("${value}", "first-token", "typed", "posted");
    assertThat(admitted.getSha256())
        .isEqualTo(Digests.of(spec.clearSecrets().build().toByteArray()));
  }

  @Test
  void contentGoesNowhereWithoutItsClearance() throws IOException {
    open(HOLD.replace("\"true\"", "\"destination == 'git'\""));
    AttemptGate attempt =
        gate.of(AttemptState.newBuilder().setOffer(Offer.newBuilder().setAttempt(ATTEMPT)).build());
    Item patch =
        gate.artifacts()
            .find(attempt.decide(attempt.stageForGit(ByteString.copyFromUtf8("+a\n"))))
            .orElseThrow();

    assertThatThrownBy(() ->
            gate.outbox()
                .add(
                    ATTEMPT,
                    Event.newBuilder()
                        .setReply(
                            Reply.newBuilder()
                                .setFailure(Failure.newBuilder().setMessage("text")))))
        .hasMessageContaining("clearance");
    assertThat(gate.forGit(patch.toBuilder().setDecision(Decision.DECISION_RELEASED).build()))
        .isEmpty();
    approve(ADA, patch);
    assertThat(gate.forGit(patch).orElseThrow().content().patch().toStringUtf8()).isEqualTo("+a\n");
  }

  @Test
  void whatCannotEnterTheLedgerDoesNotEnterTheOutbox() throws IOException {
    open(HOLD);
    Item item = log("one");
    int entries = published.size();
    database.write(handle ->
        handle.execute(
            "CREATE TRIGGER refuse BEFORE INSERT ON ledger BEGIN SELECT RAISE(ABORT, 'no room'); END"));

    assertThatThrownBy(() -> approve(ADA, item)).hasMessageContaining("no room");
    assertThat(decisionsSent()).containsExactly("held");
    assertThat(gate.artifacts().held()).containsExactly(item);
    assertThat(published).hasSize(entries);
  }
}
