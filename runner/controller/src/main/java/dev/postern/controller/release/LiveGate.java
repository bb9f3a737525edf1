package dev.postern.controller.release;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.ByteString;
import dev.postern.controller.masking.Scrubber;
import dev.postern.controller.masking.Uncleanable;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.Rule;
import dev.postern.controller.policy.Ruling;
import dev.postern.controller.policy.Subject;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.Failure;
import dev.postern.proto.Opening;
import dev.postern.proto.Reply;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.File;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Order;
import dev.postern.support.document.Labels;
import dev.postern.support.job.Artifacts;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.util.List;

/**
 * The gate for answers that someone waits for. Each is released or denied at once. Calls join the
 * caller's transaction.
 */
public final class LiveGate {
  /** Half of what a message of the tunnel may hold. */
  private static final int MAX_BYTES = 4 << 20;

  private static final String SHOWN = "shown";

  /** An answer that is cleaned and decided, and not yet recorded. */
  public static final class Decided {
    private final Reply reply;
    private final LedgerEntry entry;

    private Decided(Reply reply, LedgerEntry entry) {
      this.reply = reply;
      this.entry = entry;
    }

    public boolean isWithheld() {
      return reply.getDecision() != Decision.DECISION_RELEASED;
    }
  }

  private final ReleaseGate gate;
  private final AttemptState state;
  private final AttemptId attempt;
  private AttemptGate cleaner;
  private Conclusion seen = Conclusion.getDefaultInstance();

  LiveGate(ReleaseGate gate, AttemptState state) {
    this.gate = gate;
    this.state = state;
    attempt = state.getOffer().getAttempt();
    cleaner = gate.of(state);
  }

  /** With the secrets that the browser had seen by this answer. */
  private synchronized AttemptGate cleanerFor(ActResponse answer) {
    Conclusion now =
        Conclusion.newBuilder()
            .addAllSeenSecrets(answer.getSeenSecretsList())
            .setSeenSecretsOverflowed(answer.getSeenSecretsOverflowed())
            .build();
    if (!now.equals(seen)) {
      seen = now;
      cleaner = gate.of(state.toBuilder().setConclusion(now).build());
    }
    return cleaner;
  }

  public void opened(Opening opening) {
    gate.outbox().add(attempt, Event.newBuilder().setOpened(opening));
  }

  /** The slow half, to be done outside any transaction. */
  public Decided decide(String name, ActResponse answer, String destination) throws IOException {
    AttemptGate cleaning = cleanerFor(answer);
    Policy policy = cleaning.policy();
    Scrubber scrubber = cleaning.scrubber(policy);
    ArtifactKind kind = answer.getKind();
    Reply.Builder reply =
        Reply.newBuilder()
            .setVerdict(answer.getVerdict())
            .setKind(kind)
            .setDecision(Decision.DECISION_DENIED);
    LedgerEntry.Builder entry =
        cleaning
            .entry(policy)
            .setEvent(Happening.HAPPENING_DENIED)
            .setDestination(destination)
            .setKind(Labels.of(kind))
            .setName(name)
            .setMediaType(Artifacts.mediaType(kind));
    ByteString.Output out = ByteString.newOutput();
    try {
      cleaning.clean(
          File.newBuilder().setKind(kind).setShownText(answer.hasShownText() ? SHOWN : "").build(),
          file ->
              () ->
                  (file.equals(SHOWN) ? answer.getShownTextBytes() : answer.getContent())
                      .newInput(),
          policy,
          scrubber,
          out);
      ByteString clean =
          Artifacts.isPixels(kind)
              ? out.toByteString()
              : ByteString.copyFromUtf8(out.toByteString().toStringUtf8());
      if (clean.size() > MAX_BYTES) {
        throw new Uncleanable("it is larger than the limit of 4 MiB for an answer");
      }
      entry
          .setSha256(Digests.of(clean.toByteArray()))
          .setSize(clean.size())
          .addAllDetected(scrubber.detected());
      Ruling ruling = policy.decide(Subject.of(entry.build()));
      entry
          .setRule(ruling.ruleName())
          .setReason(
              ruling
                  .failure()
                  .map(failure -> "The rule failed: " + failure)
                  .orElse(
                      ruling.action() == Rule.Action.HOLD
                          ? "The rule holds it, and an answer cannot wait."
                          : ""));
      if (ruling.action() == Rule.Action.ALLOW) {
        entry.setEvent(Happening.HAPPENING_RELEASED);
        (Artifacts.isPixels(kind) ? reply.setImage(clean) : reply.setTextBytes(clean))
            .setDecision(Decision.DECISION_RELEASED)
            .setSha256(entry.getSha256());
      }
    } catch (Uncleanable e) {
      entry.setReason("It cannot be cleaned: " + e.reason() + ".");
    }
    return new Decided(reply.build(), entry.build());
  }

  /** For one that was decided for the gateway. */
  public void reply(Order order, Decided decided) {
    checkArgument(decided.entry.getDestination().equals(Subject.GATEWAY));
    Event.Builder event = answering(order, decided.reply.toBuilder());
    LedgerEntry.Builder entry = decided.entry.toBuilder().setStep(order.getNumber());
    if (decided.isWithheld()) {
      gate.decisions.ledger().append(entry);
      gate.outbox().add(attempt, event);
    } else {
      gate.outbox().release(attempt, event, entry);
    }
  }

  /** The reason is about the profile or the step, and leaves as a failure's text does. */
  public synchronized void refuse(Order order, Failure reason) {
    Policy policy = cleaner.policy();
    gate.decisions
        .ledger()
        .append(
            cleaner
                .entry(policy)
                .setEvent(Happening.HAPPENING_REFUSED)
                .setStep(order.getNumber())
                .setReason(reason.getMessage()));
    gate.outbox()
        .add(
            attempt,
            answering(
                order,
                Reply.newBuilder()
                    .setVerdict(Verdict.VERDICT_UNVERIFIED)
                    .setFailure(
                        new FindingFilter(
                                policy.findings() == Policy.Findings.REDACTED,
                                cleaner.scrubber(policy),
                                List.of())
                            .failure(reason))));
  }

  /** The reply to close, which has no content. */
  public void closed(Order order) {
    gate.outbox()
        .add(attempt, answering(order, Reply.newBuilder().setVerdict(Verdict.VERDICT_MET)));
  }

  private static Event.Builder answering(Order order, Reply.Builder reply) {
    return Event.newBuilder().setReply(reply.setId(order.getId()).setNumber(order.getNumber()));
  }

  /** It is in the ledger by the time this returns. */
  public Cleared forModel(String name, ActResponse answer) throws IOException {
    Decided decided = decide(name, answer, Subject.MODEL);
    gate.decisions.ledger().append(decided.entry.toBuilder());
    return new Cleared(decided.reply);
  }

  /** A fix would not know this session's secrets, so its edits are searched here. */
  public boolean addsASecret(ActResponse diff) {
    return cleanerFor(diff).addsASecret(diff.getContent());
  }
}
