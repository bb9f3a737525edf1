package dev.postern.controller.release;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.identity.Person;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.policy.PolicyDecision;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.controller.policy.Rule;
import dev.postern.proto.Decision;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/**
 * Approves, rejects and expires held items. Only the console calls {@link #decide}; the tunnel has
 * no way to.
 */
public final class Approvals {
  private static final int MAX_REASON = 1000;
  private static final int MAX_BATCH = 2000;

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

  /** All of the request takes effect, or none. Errors are gRPC statuses. */
  @CanIgnoreReturnValue
  public List<Item> decide(Person person, DecideRequest request) throws IOException {
    if (request.getReason().isBlank() || request.getReason().length() > MAX_REASON) {
      throw new InvalidInputException("give a reason, of at most " + MAX_REASON + " characters");
    }
    if (request.getDigestsCount() == 0 || request.getDigestsCount() > MAX_BATCH) {
      throw new InvalidInputException("choose between 1 and " + MAX_BATCH + " items");
    }
    // Reading the bytes is slow, so it comes before the transaction, which checks the rest again.
    for (Item item : decidable(person, request)) {
      if (request.getApprove()) {
        requireIntact(item);
      }
    }
    Decision decision =
        request.getApprove() ? Decision.DECISION_RELEASED : Decision.DECISION_REJECTED;
    return decisions
        .database()
        .transaction(_ -> {
          List<Item> decided = new ArrayList<>();
          for (Item held : decidable(person, request)) {
            Item.Builder item = held.toBuilder().setDecision(decision).setApprover(person.name());
            decided.add(item.setReason(request.getReason().strip()).build());
            decisions.take(decided.getLast(), policy.effective().hash());
          }
          return decided;
        });
  }

  private List<Item> decidable(Person person, DecideRequest request) {
    return request.getDigestsMap().entrySet().stream()
        .map(each -> decidable(person, each.getKey(), each.getValue(), request.getApprove()))
        .toList();
  }

  private Item decidable(Person person, String id, String digest, boolean approve) {
    Status missing = Status.NOT_FOUND.withDescription("there is no item " + id);
    Item item = artifacts.find(id).orElseThrow(missing::asRuntimeException);
    if (!isHeld(item)) {
      throw conflict(item, "is " + Labels.of(item.getDecision()) + ", not held");
    }
    if (!clock.instant().isBefore(Times.toInstant(item.getExpiresAt()))) {
      throw conflict(item, "is expired, not held");
    }
    if (!item.getSha256().equals(digest)) {
      throw conflict(item, "has another digest than the one given");
    }
    requireAmong(person, item.getApproversList(), item);
    if (approve) {
      // A policy that was tightened meanwhile also applies to the items that wait.
      PolicyDecision now = policy.effective().decide(PolicyInput.of(item));
      if (now.action() == Rule.Action.DENY) {
        throw conflict(item, "cannot be approved: the policy now says " + now.describe());
      }
      requireAmong(person, now.rule().map(Rule::approvers).orElse(List.of()), item);
    }
    return item;
  }

  private static void requireAmong(Person person, List<String> approvers, Item item) {
    if (!person.isAmong(approvers)) {
      String reason =
          "needs someone in %s, and %s is not"
              .formatted(String.join(" or ", approvers), person.name());
      throw refusal(Status.PERMISSION_DENIED, item, reason);
    }
  }

  private void requireIntact(Item item) throws IOException {
    var hashing = new HashingOutputStream(Hashing.sha256(), OutputStream.nullOutputStream());
    try (InputStream bytes = artifacts.open(item.getId())) {
      bytes.transferTo(hashing);
    } catch (NoSuchFileException _) {
      throw conflict(item, "is missing or damaged in the vault");
    }
    if (!hashing.hash().toString().equals(item.getSha256())) {
      throw conflict(item, "no longer has its digest");
    }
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
    for (Item item : artifacts.of(attempt.getJobId(), attempt.getNumber())) {
      expireLocally(item, "The gateway no longer wants this attempt.");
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
    return item.toBuilder().setDecision(Decision.DECISION_EXPIRED).setReason(reason).build();
  }

  private static StatusRuntimeException conflict(Item item, String reason) {
    return refusal(Status.FAILED_PRECONDITION, item, reason);
  }

  private static StatusRuntimeException refusal(Status status, Item item, String reason) {
    return status
        .withDescription(item.getName() + " (" + item.getId() + ") " + reason)
        .asRuntimeException();
  }
}
