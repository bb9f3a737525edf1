package dev.postern.controller.release;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.controller.identity.Person;
import dev.postern.controller.policy.Policy;
import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may put an item before the approvers, and how many of them release it. */
class RequestsAndQuorumTest extends GateFixture {
  private static final String TWO =
      "rules = [{ name = held, when = \"true\", action = hold, onRequest = true, quorum = 2 }]";
  private static final Person BEN =
      new Person("ben@corp.example", "id-of-ben", Optional.of(Set.of("appsec", "legal")));
  private static final Person CAROL =
      new Person("carol@corp.example", "id-of-carol", Optional.of(Set.of("legal")));

  private List<Item> queue() {
    return gate.artifacts().held(ArtifactStore.Filter.QUEUE, "", 1000);
  }

  private ReleaseRequest.Builder asking(String name, Item... items) {
    return ReleaseRequest.newBuilder()
        .setId("r")
        .setJobId("job")
        .setRequester(name)
        .setReason("for the\npull request")
        .addAllArtifacts(Stream.of(items).map(Item::getId).toList());
  }

  private List<String> history() {
    return ledger.before(Long.MAX_VALUE, "job", 100).reversed().stream()
        .map(entry ->
            Labels.of(entry.getEvent()) + " " + entry.getRequester() + "|" + entry.getApprover())
        .toList();
  }

  @Test
  void anItemIsUnseenUntilAskedForAndLeavesWithTwoOtherPeopleAfterRestarts() throws IOException {
    open(TWO);
    Item item = log("one");
    log("two");
    assertThat(queue()).isEmpty();
    assertThat(gate.artifacts().unannounced()).isEmpty();
    assertThat(gate.outbox().after(ATTEMPT, 0))
        .allMatch(sent -> sent.event().getArtifact().getAwaitsRequest());

    for (int copy = 0; copy < 2; copy++) {
      assertThat(gate.requests().fromGateway(asking("dev", item).build())).isTrue();
    }
    open(TWO);
    assertThat(queue())
        .singleElement()
        .satisfies(asked ->
            assertThat(asked.getRequests(0).getReason()).isEqualTo("for the pull request"));
    assertThat(gate.artifacts().unannounced()).hasSize(1);

    approve(ADA, item);
    open(TWO);
    assertThatThrownBy(() -> approve(ADA, item)).hasMessageContaining("needs 2 different people");
    assertThat(decisionsSent()).containsOnly("held");
    approve(BEN, item);

    assertThat(decisionsSent()).endsWith("released");
    assertThat(history())
        .containsExactly(
            "held |",
            "held |",
            "requested dev (via the gateway)|",
            "approved dev (via the gateway)|ada",
            "approved dev (via the gateway)|ben@corp.example",
            "released dev (via the gateway)|ada, ben@corp.example");
  }

  @Test
  void whoeverAskedAfterABackupStillCannotApproveOnceTheLedgerIsGiven() throws IOException {
    open(TWO);
    Item asked = log("one");
    Item approved = log("two");
    log("three");
    gate.requests().fromGateway(asking("ada", asked).build());
    approve(BEN, approved);
    Stream.of(asked, approved)
        .forEach(old -> gate.artifacts().save(old, ArtifactStore.Standing.HELD));
    assertThat(queue()).isEmpty();

    LaterDecisions.apply(ledger.before(Long.MAX_VALUE, "job", 100).reversed(), gate.artifacts());

    assertThat(queue())
        .extracting(item -> Quorum.namesOf(item.getRequestsList()))
        .containsExactly("ada (via the gateway)", "");
    assertThatThrownBy(() -> approve(ADA, asked)).hasMessageContaining("asked for it");
  }

  @Test
  void anApproverMayReleaseWhatNobodyAskedForAndOneMayRejectIt() throws IOException {
    open(TWO);
    Item item = log("one");
    Item other = log("two");
    approve(ADA, item, other);
    assertThat(queue()).as("for the second approver").hasSize(2);
    approve(BEN, item);
    gate.approvals()
        .decide(
            CAROL,
            DecideRequest.newBuilder()
                .setReason("no")
                .putDigests(other.getId(), other.getSha256())
                .build());

    assertThat(decisionsSent()).endsWith("released", "rejected");
    assertThat(gate.requests().fromGateway(asking("ada", item).build())).isTrue();
    assertThat(gate.requests().fromGateway(asking("ada", item).build())).isTrue();
    assertThat(history())
        .containsOnlyOnce("requested ada (via the gateway)|ada, ben@corp.example")
        .last()
        .isEqualTo("requested ada (via the gateway)|ada, ben@corp.example");
    assertThat(queue()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "BEN@corp.example,",
    "oidc:ben@corp.example,",
    "https://login.corp.example#id-of-ben,",
    "renamed@corp.example,id-of-ben"
  })
  void onePersonCountsOnceAndNeverForTheirOwnRequestUnderAnyOfTheirNames(
      String name, String subject) throws IOException {
    open(TWO);
    Person alias = new Person(name, requireNonNullElse(subject, ""), Optional.of(Set.of()));
    Item approved = log("one");
    approve(BEN, approved);
    Item asked = log("two");
    gate.requests().fromConsole(BEN, List.of(asked.getId()), "please");

    assertThatThrownBy(() -> approve(alias, approved)).hasMessageContaining("different people");
    assertThatThrownBy(() -> approve(alias, asked)).hasMessageContaining("asked for it");
  }

  @Test
  void anApprovalStopsCountingWhenItsMakerAsksOrThePolicyWantsOtherPeople() throws IOException {
    open(TWO);
    Item first = log("one");
    Item second = log("two");
    approve(ADA, first, second);
    gate.requests().fromConsole(ADA, List.of(first.getId()), "mine after all");
    approve(BEN, first);
    open(TWO.replace("quorum = 2", "quorum = 2, approvers = [legal]"));
    assertThat(
            gate.approvals()
                .quorumOf(gate.artifacts().find(second.getId()).orElseThrow())
                .current())
        .extracting(Item::getApproversList, Item::getApprovalsCount)
        .containsExactly(List.of("legal"), 0);
    approve(CAROL, second);
    assertThat(decisionsSent()).containsOnly("held");

    open(TWO.replace("quorum = 2", "quorum = 1"));
    assertThat(
            gate.approvals().quorumOf(gate.artifacts().find(second.getId()).orElseThrow()).needed())
        .as("a looser policy frees nothing that waits")
        .isEqualTo(2);
  }

  @Test
  void aPolicyThatExtendsStandardMayAskForMorePeopleAndForTheQueue() throws IOException {
    open(
        "extends = standard\nrules = [{ name = two, when = \"true\", action = hold, quorum = 2 }]");
    approve(ADA, log("one"));
    log("two");

    assertThat(queue()).hasSize(2);
    assertThat(decisionsSent()).containsOnly("held");
  }

  @Test
  void aQuorumIsNotRoundedDown() {
    assertThatThrownBy(
            () -> Policy.from(Section.parse("policy", TWO.replace("= 2", "= 2.5"), Path.of("."))))
        .hasMessageContaining("quorum must be a whole number");
  }

  @Test
  void aStaleDecisionNamesEachConflictWithWhoAndWhen() throws IOException {
    open(TWO.replace("quorum = 2", "quorum = 1"));
    Item first = log("one");
    Item second = log("two");
    Item third = log("three");
    approve(BEN, first, second);

    assertThatThrownBy(() -> approve(ADA, first, second, third))
        .isInstanceOfSatisfying(
            Conflicts.class,
            conflicts ->
                assertThat(conflicts.byItem())
                    .containsOnlyKeys(first.getId(), second.getId())
                    .allSatisfy((_, why) ->
                        assertThat(why)
                            .contains("ben@corp.example decided at 2030-01-01 00:00:00")));
  }

  @Test
  void aRequestReleasesNothingAndIsLimitedInRate() throws IOException {
    open(TWO);
    Item denied = offer(ArtifactKind.ARTIFACT_KIND_SCREENSHOT, "not a picture");
    List<Item> items = new ArrayList<>();
    for (int index = 0; index < 101; index++) {
      items.add(log("log " + index));
    }
    Item[] hundred = items.subList(0, 100).toArray(Item[]::new);
    Item last = items.getLast();

    assertThat(gate.requests().fromGateway(asking("dev", denied, last).setJobId("other").build()))
        .isTrue();
    assertThat(queue()).isEmpty();
    for (int person = 0; person < 20; person++) {
      assertThat(gate.requests().fromGateway(asking("dev" + person, hundred).build())).isTrue();
    }
    assertThat(gate.requests().fromGateway(asking("one more", last).build())).isFalse();
    assertThat(decisionsSent()).containsOnly("held", "denied");

    now = now.plus(Duration.ofMinutes(1));
    assertThat(gate.requests().fromGateway(asking("one more", last).build())).isTrue();
    assertThatThrownBy(() -> gate.requests().fromConsole(ADA, List.of(hundred[0].getId()), "too"))
        .hasMessageContaining("20 people");
    assertThatThrownBy(() -> gate.requests().fromConsole(ADA, List.of(last.getId()), " "))
        .hasMessageContaining("give a reason");
  }
}
