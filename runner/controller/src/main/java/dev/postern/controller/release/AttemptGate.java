package dev.postern.controller.release;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import com.google.protobuf.ByteString;
import dev.postern.controller.masking.ArtifactScrubber;
import dev.postern.controller.masking.Detector;
import dev.postern.controller.masking.Masker;
import dev.postern.controller.masking.Scrubber;
import dev.postern.controller.masking.Uncleanable;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.Rule;
import dev.postern.controller.policy.Ruling;
import dev.postern.controller.policy.Subject;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.GitSource;
import dev.postern.proto.Isolation;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.Source;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.File;
import dev.postern.proto.api.JobKind;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.JobFacts;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import dev.postern.proto.tunnel.Accepted;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.Ids;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.job.Artifacts;
import dev.postern.support.job.Sources;
import dev.postern.support.sandbox.AssignedSecrets;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that one attempt can tell the gateway. Messages are built anew, field by field, and never
 * copied, so that nothing rides along unseen. Each call joins the caller's transaction.
 */
public final class AttemptGate {
  private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{40}");

  /** An artifact that is cleaned and in the vault, or found uncleanable, and not yet decided. */
  public static final class Staged {
    private final Item item;
    private final Policy policy;

    private Staged(Item item, Policy policy) {
      this.item = item;
      this.policy = policy;
    }
  }

  private final ReleaseGate gate;
  private final AttemptState state;
  private final AttemptId attempt;
  private final JobFacts facts;
  private final Masker masker;
  private final Set<String> names = new HashSet<>();

  AttemptGate(ReleaseGate gate, AttemptState state) {
    this.gate = gate;
    this.state = state;
    attempt = state.getOffer().getAttempt();
    JobKind kind = Sources.kind(state.getOffer().getSpec());
    GitSource git = state.getOffer().getSpec().getSource().getGit();
    facts =
        JobFacts.newBuilder()
            .setJob(attempt.getJobId())
            .setAttempt(attempt.getNumber())
            .setCaller(Ascii.truncate(state.getOffer().getCaller(), 200, ""))
            .setRepository(repository(state.getOffer().getSpec().getSource()))
            .setRef(Ascii.truncate(git.getRef(), 255, ""))
            .setProfile(state.getProfile())
            .setJobKind(kind == JobKind.JOB_KIND_UNSPECIFIED ? "" : Labels.of(kind))
            .build();
    masker =
        new Masker(
            Stream.concat(
                    AssignedSecrets.all(state.getAssignment()).stream(),
                    state.getConclusion().getSeenSecretsList().stream())
                .toList());
    gate.items()
        .of(attempt.getJobId(), attempt.getNumber())
        .forEach(item -> names.add(item.getName()));
  }

  private static String repository(Source source) {
    try {
      return Sources.name(source);
    } catch (InvalidInputException _) {
      return "";
    }
  }

  public void accepted(Isolation isolation) {
    gate.decisions.ledger().append(entry(policy()).setEvent(Happening.HAPPENING_ADMITTED));
    gate.outbox()
        .add(
            attempt, Event.newBuilder().setAccepted(Accepted.newBuilder().setIsolation(isolation)));
  }

  public void phaseStarted(Phase phase) {
    gate.outbox().add(attempt, Event.newBuilder().setPhaseStarted(phase));
  }

  public void waiting(Waiting waiting) {
    gate.outbox().add(attempt, Event.newBuilder().setWaiting(waiting));
  }

  public void phaseEnded(PhaseTime time) {
    gate.outbox()
        .add(
            attempt,
            Event.newBuilder()
                .setPhaseEnded(
                    PhaseTime.newBuilder().setName(time.getName()).setMillis(time.getMillis())));
  }

  public void commit(String commit) {
    if (COMMIT.matcher(commit).matches()) {
      release(
          Event.newBuilder().setCommit(commit),
          ByteString.copyFromUtf8(commit),
          entry(policy()).setKind("commit").setName(commit));
    }
  }

  public void pushed(String commit) {
    if (COMMIT.matcher(commit).matches()) {
      release(
          Event.newBuilder().setPushed(commit),
          ByteString.copyFromUtf8(commit),
          entry(policy()).setKind("pushed").setName(commit));
    }
  }

  /** The slow half of deciding on an artifact, to be done outside any transaction. */
  public Staged stage(File file, Function<String, Content> agentFiles) throws IOException {
    Policy policy = policy();
    Scrubber scrubber = policy.scrubber(masker);
    String name = Artifacts.plainName(scrubber.text(file.getName()), file.getKind(), names);
    names.add(name);
    Item.Builder item =
        Item.newBuilder()
            .setId(Ids.next())
            .setOf(facts)
            .setKindValue(file.getKindValue())
            .setName(name)
            .setPolicy(policy.hash());
    try (OutputStream sealed = gate.vault.create(item.getId())) {
      var hashing = new HashingOutputStream(Hashing.sha256(), sealed);
      var counting = new CountingOutputStream(hashing);
      clean(file, agentFiles, policy, scrubber, counting);
      item.setSha256(hashing.hash().toString()).setSize(counting.getCount());
    } catch (Uncleanable e) {
      item.setReason("It cannot be cleaned: " + e.reason() + ".");
    } finally {
      if (item.getSha256().isEmpty()) {
        gate.vault.delete(item.getId());
      }
    }
    return new Staged(item.addAllDetected(scrubber.detected()).build(), policy);
  }

  void clean(
      File file,
      Function<String, Content> agentFiles,
      Policy policy,
      Scrubber scrubber,
      OutputStream out)
      throws IOException, Uncleanable {
    if (state.getConclusion().getSeenSecretsOverflowed()) {
      throw new Uncleanable("the browser saw more credentials than can be masked");
    }
    if (Artifacts.isPixels(file.getKind())) {
      readShownText(file, agentFiles, policy, scrubber);
    }
    // A secret cannot be covered before a moving page shows it.
    if (file.getKind() == ArtifactKind.ARTIFACT_KIND_VIDEO
        && (scrubber.detected().contains(Detector.KNOWN_SECRET) || file.getShownText().isEmpty())) {
      throw new Uncleanable(
          "the page showed a secret, or more text than can be checked, while it was filmed");
    }
    try (InputStream raw = agentFiles.apply(file.getName()).open()) {
      new ArtifactScrubber(scrubber).scrub(file.getKind(), raw, out);
    }
  }

  /**
   * A masked patch would not apply, so detectors only report on it, and one that adds a known
   * secret is denied.
   */
  public Staged stageForGit(ByteString patch) throws IOException {
    Policy policy = policy();
    Scrubber scrubber = scrubber(policy);
    var _ = scrubber.text(patch.toStringUtf8());
    Item.Builder item =
        Item.newBuilder()
            .setId(Ids.next())
            .setOf(facts)
            .setKind(ArtifactKind.ARTIFACT_KIND_PATCH)
            .setName("to-push.patch")
            .setDestination(Subject.GIT)
            .setPolicy(policy.hash())
            .addAllDetected(scrubber.detected());
    if (addsASecret(patch)) {
      return new Staged(item.setReason("It adds a known secret.").build(), policy);
    }
    try (OutputStream sealed = gate.vault.create(item.getId())) {
      patch.writeTo(sealed);
    }
    return new Staged(
        item.setSha256(Digests.of(patch.toByteArray())).setSize(patch.size()).build(), policy);
  }

  boolean addsASecret(ByteString patch) {
    String added =
        patch
            .toStringUtf8()
            .lines()
            .filter(line -> line.startsWith("+"))
            .map(line -> line.substring(1))
            .collect(Collectors.joining("\n"));
    return !masker.mask(added).equals(added);
  }

  /** Detectors cannot read pixels, so they read the text that the page showed. */
  private void readShownText(
      File file, Function<String, Content> agentFiles, Policy policy, Scrubber scrubber)
      throws IOException, Uncleanable {
    if (!state.getAssignment().getCoverList().containsAll(policy.cover())) {
      throw new Uncleanable("the policy gained a selector to cover after the job began");
    }
    if (file.getShownText().isEmpty()) {
      scrubber.note(Detector.UNSCANNED);
      return;
    }
    try (InputStream text = agentFiles.apply(file.getShownText()).open();
        OutputStream nowhere = scrubber.stream(OutputStream.nullOutputStream())) {
      text.transferTo(nowhere);
    }
  }

  /** Asks the policy, tells the gateway as much as it allows, and returns the artifact's id. */
  public String decide(Staged staged) {
    Instant now = gate.clock.instant().truncatedTo(ChronoUnit.MILLIS);
    Item.Builder item =
        staged.item.toBuilder()
            .setCreatedAt(Times.toProto(now))
            .setDecision(Decision.DECISION_DENIED);
    boolean clean = !item.getSha256().isEmpty();
    if (clean) {
      Ruling ruling = staged.policy.decide(Subject.of(staged.item));
      ruling
          .rule()
          .ifPresent(rule -> item.setRule(rule.name()).setCondition(rule.when().toString()));
      ruling.failure().ifPresent(failure -> item.setReason("The rule failed: " + failure));
      switch (ruling.action()) {
        case ALLOW -> item.setDecision(Decision.DECISION_RELEASED);
        case HOLD -> hold(item, ruling.rule().orElseThrow(), now);
        case DENY -> {}
      }
    }
    gate.decisions.take(item.build(), staged.policy.hash(), clean);
    return item.getId();
  }

  private void hold(Item.Builder item, Rule rule, Instant now) {
    if (gate.items().bytes(Items.Standing.HELD) + item.getSize() > gate.config.quota()) {
      item.setReason("It would be held, but the quota for held items is full.");
    } else {
      item.setDecision(Decision.DECISION_HELD)
          .addAllApprovers(rule.approvers())
          .setExpiresAt(Times.toProto(now.plus(rule.expires())));
    }
  }

  /** The attempt's last word, from a state that has its conclusion. */
  public void conclude(AttemptState last) {
    Conclusion conclusion = last.getConclusion();
    Policy policy = policy();
    Scrubber scrubber = policy.scrubber(masker);
    boolean releasesText =
        policy.findings() == Policy.Findings.REDACTED && !conclusion.getSeenSecretsOverflowed();
    var filter =
        new FindingFilter(
            releasesText, scrubber, last.getOffer().getSpec().getSettings().getRequirementsList());
    if (!last.hasAssignment()) {
      gate.decisions
          .ledger()
          .append(
              entry(policy)
                  .setEvent(Happening.HAPPENING_REFUSED)
                  .setReason(conclusion.getFailure().getMessage()));
    }
    gate.approvals().withdraw(last.getPatchItem());
    Event.Builder event = Event.newBuilder();
    if (conclusion.getOutcome() == Outcome.OUTCOME_UNSPECIFIED) {
      event.setAbandoned(filter.failure(conclusion.getFailure()));
      gate.approvals().abandon(attempt);
    } else {
      event
          .getResultBuilder()
          .setOutcome(conclusion.getOutcome())
          .addAllFindings(filter.findings(conclusion.getFindingsList(), last.getArtifactIdsMap()));
      if (conclusion.hasFailure()) {
        event.getResultBuilder().setFailure(filter.failure(conclusion.getFailure()));
      }
    }
    release(
        event,
        event.build().toByteString(),
        entry(policy)
            .setKind("result")
            .setRule(policy.findingsRule())
            .addAllDetected(scrubber.detected())
            .setName(event.hasResult() ? Labels.of(conclusion.getOutcome()) : "abandoned"));
    gate.reports().save(FullReport.of(last, facts, masker, gate.items(), gate.clock.instant()));
  }

  private void release(Event.Builder event, ByteString content, LedgerEntry.Builder entry) {
    gate.outbox()
        .release(
            attempt,
            event,
            entry.setSha256(Digests.of(content.toByteArray())).setSize(content.size()));
  }

  Scrubber scrubber(Policy policy) {
    return policy.scrubber(masker);
  }

  LedgerEntry.Builder entry(Policy policy) {
    return LedgerEntry.newBuilder().setOf(facts).setPolicy(policy.hash());
  }

  Policy policy() {
    return gate.policy.current().orElse(Policy.NONE);
  }
}
