package dev.postern.controller.release;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.identity.Person;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.policy.Policy;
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

/** What becomes of held items. Only the console calls {@link #decide}; the tunnel has no way to. */
public final class Approvals {
  private static final int MAX_REASON = 1000;
  private static final int MAX_BATCH = 2000;

  private final Decisions decisions;
  private final ArtifactStore items;
  private final LivePolicy policy;
  private final InstantSource clock;

  Approvals(Decisions decisions, LivePolicy policy, InstantSource clock) {
    this.decisions = decisions;
    this.items = decisions.artifacts();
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
    return decisions
        .database()
        .transaction(_ -> {
          List<Item> decided =
              decidable(person, request).stream()
                  .map(item ->
                      item.toBuilder()
                          .setDecision(
                              request.getApprove()
                                  ? Decision.DECISION_RELEASED
                                  : Decision.DECISION_REJECTED)
                          .setApprover(person.name())
                          .setReason(request.getReason().strip())
                          .build())
                  .toList();
          decided.forEach(item -> decisions.take(item, current().hash()));
          return decided;
        });
  }

  private List<Item> decidable(Person person, DecideRequest request) {
    List<Item> found = new ArrayList<>();
    request
        .getDigestsMap()
        .forEach((id, digest) -> {
          Item item =
              items
                  .find(id)
                  .orElseThrow(() ->
                      Status.NOT_FOUND
                          .withDescription("there is no item " + id)
                          .asRuntimeException());
          if (item.getDecision() != Decision.DECISION_HELD
              || !clock.instant().isBefore(Times.toInstant(item.getExpiresAt()))) {
            throw refusal(
                Status.FAILED_PRECONDITION,
                item,
                "is "
                    + (item.getDecision() == Decision.DECISION_HELD
                        ? "expired"
                        : Labels.of(item.getDecision()))
                    + ", not held");
          }
          if (!item.getSha256().equals(digest)) {
            throw refusal(
                Status.FAILED_PRECONDITION, item, "has another digest than the one given");
          }
          requireAmong(person, item.getApproversList(), item);
          if (request.getApprove()) {
            // A policy that was tightened meanwhile binds what it finds waiting.
            PolicyDecision now = current().decide(PolicyInput.of(item));
            if (now.action() == Rule.Action.DENY) {
              throw refusal(
                  Status.FAILED_PRECONDITION,
                  item,
                  "cannot be approved: the policy now says " + now.describe());
            }
            requireAmong(person, now.rule().map(Rule::approvers).orElse(List.of()), item);
          }
          found.add(item);
        });
    return found;
  }

  private static void requireAmong(Person person, List<String> approvers, Item item) {
    if (!person.isAmong(approvers)) {
      throw refusal(
          Status.PERMISSION_DENIED,
          item,
          "needs someone in "
              + String.join(" or ", approvers)
              + ", and "
              + person.name()
              + " is not");
    }
  }

  private void requireIntact(Item item) throws IOException {
    var hashing = new HashingOutputStream(Hashing.sha256(), OutputStream.nullOutputStream());
    try (InputStream bytes = items.open(item.getId())) {
      bytes.transferTo(hashing);
    } catch (NoSuchFileException _) {
      throw refusal(Status.FAILED_PRECONDITION, item, "is missing or damaged in the vault");
    }
    if (!hashing.hash().toString().equals(item.getSha256())) {
      throw refusal(Status.FAILED_PRECONDITION, item, "no longer has its digest");
    }
  }

  public void expire() {
    decisions
        .database()
        .write(_ ->
            items
                .expiredBy(clock.instant())
                .forEach(item ->
                    decisions.take(expired(item, "Nobody decided in time."), current().hash())));
  }

  /**
   * No decision could reach an attempt that the gateway has given up, so nobody should be asked.
   */
  void abandon(AttemptId attempt) {
    items.of(attempt.getJobId(), attempt.getNumber()).stream()
        .filter(item -> item.getDecision() == Decision.DECISION_HELD)
        .forEach(item ->
            decisions.record(
                expired(item, "The gateway no longer wants this attempt."), current().hash()));
  }

  /** A patch that is still held when its job ends can no longer be pushed. */
  void withdraw(String id) {
    items
        .find(id)
        .filter(item -> item.getDecision() == Decision.DECISION_HELD)
        .ifPresent(
            item -> decisions.record(expired(item, "The job ended first."), current().hash()));
  }

  private static Item expired(Item item, String reason) {
    return item.toBuilder().setDecision(Decision.DECISION_EXPIRED).setReason(reason).build();
  }

  private Policy current() {
    return policy.current().orElse(Policy.NONE);
  }

  private static StatusRuntimeException refusal(Status status, Item item, String reason) {
    return status
        .withDescription(item.getName() + " (" + item.getId() + ") " + reason)
        .asRuntimeException();
  }
}
