package dev.postern.controller.release;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Labels;
import dev.postern.proto.Decision;
import dev.postern.proto.Isolation;
import dev.postern.proto.JobSpec;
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
import dev.postern.proto.tunnel.LogPart;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.ErrorText;
import dev.postern.support.job.Redaction;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import dev.postern.support.masking.Scrubber;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * All that one attempt can tell the gateway. Messages are built anew, field by field, and never
 * copied, so that nothing rides along unseen. Each call joins the caller's transaction.
 */
public final class AttemptGate {
  /** The kind of the ledger's entry for part of a log. */
  public static final String LIVE_LOG = "live-log";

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

  /** An attempt's last event and its excerpts, decided and not yet recorded. */
  public static final class Ending {
    private final Policy policy;
    private final Scrubber scrubber;
    private final Event.Builder event = Event.newBuilder();
    private final List<Item> excerpts = new ArrayList<>();

    private Ending(Policy policy, Scrubber scrubber) {
      this.policy = policy;
      this.scrubber = scrubber;
    }
  }

  private final ReleaseGate gate;
  private final JobSpec spec;
  private final AttemptId attempt;
  private final JobFacts facts;
  private final String signer;
  private final ContentCleaner cleaner;
  private final Staging staging;

  AttemptGate(ReleaseGate gate, AttemptState state) {
    this.gate = gate;
    spec = state.getOffer().getSpec();
    attempt = state.getOffer().getAttempt();
    facts = factsOf(state);
    signer = state.getSigner();
    cleaner = new ContentCleaner(state);
    staging =
        new Staging(
            gate.vault,
            cleaner,
            facts,
            gate.artifacts().of(attempt.getJobId(), attempt.getNumber()));
  }

  static JobFacts factsOf(AttemptState state) {
    Offer offer = state.getOffer();
    JobKind kind = Sources.kind(offer.getSpec());
    return JobFacts.newBuilder()
        .setJob(offer.getAttempt().getJobId())
        .setAttempt(offer.getAttempt().getNumber())
        .setCaller(Ascii.truncate(offer.getCaller(), 200, ""))
        .setRepository(repository(offer.getSpec().getSource()))
        .setNamedRepository(
            Sources.repository(offer.getSpec().getSource())
                .filter(_ -> !offer.getSpec().getSource().hasGit())
                .map(RepositoryUrl::toString)
                .orElse(""))
        .setRef(Ascii.truncate(offer.getSpec().getSource().getGit().getRef(), 255, ""))
        .setProfile(state.getProfile())
        .setJobKind(kind == JobKind.JOB_KIND_UNSPECIFIED ? "" : Labels.of(kind))
        .build();
  }

  private static String repository(Source source) {
    try {
      return Sources.name(source);
    } catch (InvalidInputException _) {
      return "";
    }
  }

  public void accepted(Isolation isolation) {
    Policy policy = gate.policy.effective();
    gate.decisions
        .ledger()
        .append(
            entry(policy)
                .setEvent(Happening.HAPPENING_ADMITTED)
                .setSha256(digestOf(spec))
                .setSigner(signer)
                .setRequest(
                    Json.compact(
                        Redaction.of(
                            spec.toBuilder().clearSignature().build(),
                            cleaner.scrubber(policy)::text))));
    gate.outbox()
        .add(
            attempt,
            Event.newBuilder()
                .setAccepted(
                    Accepted.newBuilder()
                        .setIsolation(isolation)
                        .setConsoleUrl(gate.config.consoleLink())));
  }

  /** Without its secrets, which a reader of the ledger could otherwise guess at. */
  static String digestOf(JobSpec spec) {
    return Digests.of(spec.toBuilder().clearSecrets().clearSignature().build().toByteArray());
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
    releaseCommit(Event.newBuilder().setCommit(commit), "commit", commit);
  }

  public void pushed(String commit) {
    releaseCommit(Event.newBuilder().setPushed(commit), "pushed", commit);
  }

  static boolean isCommit(String text) {
    return COMMIT.matcher(text).matches();
  }

  private void releaseCommit(Event.Builder event, String kind, String commit) {
    if (isCommit(commit)) {
      release(
          event,
          ByteString.copyFromUtf8(commit),
          entry(gate.policy.effective()).setKind(kind).setName(commit));
    }
  }

  /**
   * Releases lines that the log has just given. It does nothing unless the log may still be
   * released.
   */
  public void liveLog(GrowingLog log, ByteString lines) {
    Policy policy = gate.policy.effective();
    log.releasingRule(policy)
        .ifPresent(rule ->
            release(
                Event.newBuilder().setLog(LogPart.newBuilder().setName(log.name()).setData(lines)),
                lines,
                entry(policy).setKind(LIVE_LOG).setName(log.name()).setRule(rule.name())));
  }

  /** The slow half of deciding on an artifact, to be done outside any transaction. */
  public Staged stage(File file, Function<String, ContentSource> agentFiles) throws IOException {
    Policy policy = gate.policy.effective();
    return new Staged(staging.file(file, agentFiles, policy), policy);
  }

  public Staged stageForGit(ByteString patch) throws IOException {
    Policy policy = gate.policy.effective();
    return new Staged(staging.patchForGit(patch, policy), policy);
  }

  /** Asks the policy, tells the gateway as much as it allows, and returns the artifact's id. */
  public String decide(Staged staged) {
    Item item = ruled(staged.item, staged.policy);
    gate.decisions.take(item, item.getPolicy());
    return item.getId();
  }

  private Item ruled(Item item, Policy policy) {
    return PolicyEnforcement.decide(
        item,
        policy,
        gate.clock.instant(),
        () ->
            gate.artifacts().bytes(ArtifactStore.Standing.HELD) + item.getSize()
                    > gate.config.quota()
                ? Optional.of("It would be held, but the quota for held items is full.")
                : Optional.empty());
  }

  /** The slow half of {@link #conclude}, to be done outside any transaction. */
  public Ending end(AttemptState last) {
    Conclusion conclusion = last.getConclusion();
    Policy policy = gate.policy.effective();
    Ending ending = new Ending(policy, cleaner.scrubber(policy));
    var filter =
        new ResultFilter(
            policy.findings() == Policy.Findings.REDACTED,
            ending.scrubber,
            spec.getSettings().getRequirementsList(),
            (of, raw) -> decideOnExcerpt(staging.excerpt(of, raw, policy), ending));
    if (conclusion.getOutcome() == Outcome.OUTCOME_UNSPECIFIED) {
      ending.event.setAbandoned(filter.failure(conclusion.getFailure()));
    } else {
      Result.Builder result =
          ending
              .event
              .getResultBuilder()
              .setOutcome(conclusion.getOutcome())
              .addAllFindings(
                  filter.findings(conclusion.getFindingsList(), last.getArtifactIdsMap()))
              .addAllChanges(filter.changes(conclusion.getChangesList(), last.getArtifactIdsMap()));
      if (conclusion.hasFailure()) {
        result.setFailure(filter.failure(conclusion.getFailure()));
      }
      if (conclusion.hasCache()) {
        result.setCache(ResultFilter.cache(conclusion.getCache()));
      }
      result.setConsoleUrl(gate.config.consoleLink());
      if (last.hasAssignment() && Sources.kind(spec) == JobKind.JOB_KIND_UNSPECIFIED) {
        result.setAttestation(
            Attestations.of(
                last, result.build(), policy, gate.clock.instant(), gate.decisions.ledger()));
      }
    }
    return ending;
  }

  private ResultFilter.Excerpt decideOnExcerpt(Staging.Excerpt excerpt, Ending ending) {
    Item item = ruled(excerpt.item(), ending.policy);
    if (item.getDecision() == Decision.DECISION_RELEASED) {
      ending.excerpts.add(item);
      return new ResultFilter.Excerpt.InPlace(excerpt.text());
    }
    try {
      if (!item.getSha256().isEmpty()) {
        staging.store(item.getId(), ByteString.copyFromUtf8(excerpt.text()));
      }
    } catch (IOException e) {
      // The verdict must go out all the same.
      item =
          ruled(
              excerpt.item().toBuilder()
                  .clearSha256()
                  .setReason("It cannot be stored: " + ErrorText.of(e))
                  .build(),
              ending.policy);
    }
    ending.excerpts.add(item);
    return new ResultFilter.Excerpt.Withheld(item.getId());
  }

  /** The attempt's last word, from a state that has its conclusion. */
  public void conclude(AttemptState last, Ending ending) {
    Policy policy = ending.policy;
    Event.Builder event = ending.event;
    if (!last.hasAssignment()) {
      gate.decisions
          .ledger()
          .append(
              entry(policy)
                  .setEvent(Happening.HAPPENING_REFUSED)
                  .setSha256(digestOf(spec))
                  .setReason(last.getConclusion().getFailure().getMessage()));
    }
    for (Item excerpt : ending.excerpts) {
      if (excerpt.getDecision() == Decision.DECISION_RELEASED) {
        // It travels in the result, and is no artifact of its own.
        gate.decisions.ledger().append(Decisions.entry(excerpt, policy.hash()).clearArtifact());
        excerpt.getDetectedList().forEach(ending.scrubber::note);
      } else {
        gate.decisions.take(excerpt, policy.hash());
      }
    }
    gate.approvals().withdraw(last.getPatchItem());
    if (event.hasAbandoned()) {
      gate.approvals().abandon(attempt);
    }
    release(
        event,
        event.build().toByteString(),
        entry(policy)
            .setKind("result")
            .setRule(policy.findingsRule())
            .addAllDetected(ending.scrubber.detected())
            .setName(event.hasResult() ? Labels.of(event.getResult().getOutcome()) : "abandoned")
            .setText(Json.compact(event.hasResult() ? event.getResult() : event.getAbandoned())));
    gate.reports()
        .save(
            FullReport.of(
                last, facts, cleaner.scrubber(policy), gate.artifacts(), gate.clock.instant()));
  }

  private void release(Event.Builder event, ByteString content, LedgerEntry.Builder entry) {
    gate.decisions.release(
        attempt,
        event,
        entry
            .setEvent(Happening.HAPPENING_RELEASED)
            .setDestination(PolicyInput.GATEWAY)
            .setSha256(Digests.of(content.toByteArray()))
            .setSize(content.size()));
  }

  private LedgerEntry.Builder entry(Policy policy) {
    return LedgerEntry.newBuilder().setOf(facts).setPolicy(policy.hash());
  }
}
