package dev.postern.controller.release;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.identity.Person;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.controller.policy.Rule;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.proto.Decision;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.Statement;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.HeldArtifacts;
import dev.postern.support.job.Reasons;
import dev.postern.support.page.Pages;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Approves, rejects and expires held items. Only the console calls {@link #decide}; the tunnel has
 * no way to.
 */
public final class Approvals {
  static final int MAX_BATCH = 2000;

  private final Decisions decisions;
  private final ArtifactStore artifacts;
  private final LivePolicy policy;
  private final InstantSource clock;

  Approvals(Decisions decisions, LivePolicy policy, InstantSource clock) {
    this.decisions = decisions;
    artifacts = decisions.artifacts();
    this.policy = policy;
    this.clock = clock;
  }

  /**
   * All of the request takes effect, or none. An item that needs more people is returned still
   * held. Errors are gRPC statuses.
   */
  @CanIgnoreReturnValue
  public List<Item> decide(Person person, DecideRequest request) throws IOException {
    if (request.getDigestsCount() == 0 || request.getDigestsCount() > MAX_BATCH) {
      throw new InvalidInputException(
          request.getDigestsCount() == 0
              ? "choose at least one item"
              : "choose at most " + MAX_BATCH + " items at once");
    }
    String reason = Reasons.checked(request.getReason());
    // Reading the bytes is slow, so it comes before the transaction, which checks the rest again.
    Map<String, String> damaged = new LinkedHashMap<>();
    for (Item item : decidable(person, request)) {
      if (request.getApprove()) {
        damage(item).ifPresent(what -> damaged.put(item.getId(), about(item, what)));
      }
    }
    if (!damaged.isEmpty()) {
      throw new Conflicts(Status.FAILED_PRECONDITION, damaged);
    }
    Statement statement =
        person
            .statement()
            .setReason(reason)
            .setTime(Times.toProto(clock.instant().truncatedTo(ChronoUnit.MILLIS)))
            .build();
    return decisions
        .database()
        .transaction(_ ->
            decidable(person, request).stream()
                .map(item ->
                    request.getApprove()
                        ? approve(item, statement)
                        : settle(item, Decision.DECISION_REJECTED, person.name(), statement))
                .toList());
  }

  public Quorum quorumOf(Item item) {
    return new Quorum(item, policy.effective().decide(PolicyInput.of(item)));
  }

  private Item approve(Item held, Statement statement) {
    Quorum before = quorumOf(held);
    Item.Builder approved =
        held.toBuilder()
            .clearApprovals()
            .addAllApprovals(before.counted())
            .addApprovals(statement.toBuilder().addAllApprovers(before.groups()))
            .setQuorum(before.needed());
    if (before.needed() > 1) {
      decisions
          .ledger()
          .append(
              Decisions.entry(held, policy.effective().hash())
                  .setEvent(Happening.HAPPENING_APPROVED)
                  .setApprover(statement.getName())
                  .setReason(statement.getReason()));
    }
    if (approved.getApprovalsCount() >= before.needed()) {
      return settle(
          approved.build(),
          Decision.DECISION_RELEASED,
          Quorum.namesOf(approved.getApprovalsList()),
          statement);
    }
    // The others must find it, even if nobody asked for it.
    return decisions.enqueue(approved.build());
  }

  private Item settle(Item held, Decision decision, String deciders, Statement last) {
    Item item =
        held.toBuilder()
            .setDecision(decision)
            .setApprover(deciders)
            .setReason(last.getReason())
            .setDecidedAt(last.getTime())
            .clearAwaitsRequest()
            .build();
    decisions.take(item, policy.effective().hash());
    return artifacts.find(item.getId()).orElseThrow();
  }

  private List<Item> decidable(Person person, DecideRequest request) {
    List<Item> items = new ArrayList<>();
    Map<String, String> conflicts = new LinkedHashMap<>();
    Status status = Status.FAILED_PRECONDITION;
    for (Map.Entry<String, String> chosen : request.getDigestsMap().entrySet()) {
      Optional<Item> found = artifacts.find(chosen.getKey());
      if (found.isEmpty()) {
        conflicts.put(chosen.getKey(), "there is no item " + chosen.getKey());
        status = Status.NOT_FOUND;
        continue;
      }
      Item item = found.get();
      Optional<String> stale =
          whyNotHeld(item, clock.instant())
              .or(() ->
                  Optional.of("has another digest than the one given")
                      .filter(_ -> !item.getSha256().equals(chosen.getValue())));
      Quorum quorum = quorumOf(item);
      Optional<String> forbidden =
          request.getApprove() ? quorum.whyNotApprove(person) : quorum.whyNotDecide(person);
      stale.or(() -> forbidden).ifPresent(why -> conflicts.put(item.getId(), about(item, why)));
      status =
          stale.isEmpty() && forbidden.isPresent() && quorum.now().action() != Rule.Action.DENY
              ? Status.PERMISSION_DENIED
              : status;
      items.add(item);
    }
    if (!conflicts.isEmpty()) {
      throw new Conflicts(status, conflicts);
    }
    return items;
  }

  /** The rest of a sentence about the item. */
  static Optional<String> whyNotHeld(Item item, Instant now) {
    if (isHeld(item)) {
      return Optional.of("is expired, not held")
          .filter(_ -> !now.isBefore(Times.toInstant(item.getExpiresAt())));
    }
    return Optional.of(
        "is "
            + Labels.of(item.getDecision())
            + ", not held"
            + (item.getApprover().isEmpty() ? "" : ": " + item.getApprover() + " decided")
            + (item.hasDecidedAt() ? " at " + Pages.time(item.getDecidedAt()) : ""));
  }

  private Optional<String> damage(Item item) throws IOException {
    var hashing = new HashingOutputStream(Hashing.sha256(), OutputStream.nullOutputStream());
    try (InputStream bytes = artifacts.open(item.getId())) {
      bytes.transferTo(hashing);
    } catch (NoSuchFileException _) {
      return Optional.of("is missing or damaged in the vault");
    }
    return Optional.of("no longer has its digest")
        .filter(_ -> !hashing.hash().toString().equals(item.getSha256()));
  }

  public void expire() {
    decisions
        .database()
        .write(_ -> {
          for (Item item : artifacts.expiredBy(clock.instant())) {
            decisions.take(expired(item, "Nobody decided in time."), policy.effective().hash());
          }
        });
  }

  /** Expires the held items of an attempt that the gateway has given up, since none can be sent. */
  void abandon(AttemptId attempt) {
    expireAllBut(attempt, Set.of(), "The gateway no longer wants this attempt.");
  }

  /** After a restore, the gateway may have lost an item's job, or have a later decision on it. */
  void expireUnlisted(HeldArtifacts held) {
    expireAllBut(
        held.getAttempt(),
        Set.copyOf(held.getArtifactsList()),
        "The gateway no longer waits for it.");
  }

  private void expireAllBut(AttemptId attempt, Set<String> kept, String reason) {
    for (Item item : artifacts.of(attempt.getJobId(), attempt.getNumber())) {
      if (!kept.contains(item.getId())) {
        expireLocally(item, reason);
      }
    }
  }

  /** A patch that is still held when its job ends can no longer be pushed. */
  void withdraw(String id) {
    artifacts.find(id).ifPresent(item -> expireLocally(item, "The job ended first."));
  }

  private void expireLocally(Item item, String reason) {
    if (isHeld(item)) {
      decisions.record(expired(item, reason), policy.effective().hash());
    }
  }

  private static boolean isHeld(Item item) {
    return item.getDecision() == Decision.DECISION_HELD;
  }

  private static Item expired(Item item, String reason) {
    return item.toBuilder()
        .setDecision(Decision.DECISION_EXPIRED)
        .setReason(reason)
        .clearAwaitsRequest()
        .build();
  }

  static String about(Item item, String what) {
    return item.getName() + " (" + item.getId() + ") " + what;
  }
}
