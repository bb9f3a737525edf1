package dev.postern.controller.release;

import dev.postern.controller.masking.Uncleanable;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyDecision;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.controller.policy.Rule;
import dev.postern.document.Times;
import dev.postern.proto.Decision;
import dev.postern.proto.console.Item;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Supplier;

/** The one place where the policy is asked about content. It does no I/O. */
final class PolicyEnforcement {
  private PolicyEnforcement() {}

  /**
   * An item with no digest could not be cleaned, and is denied without asking the policy. {@code
   * cannotWait} gives the reason, if there is one, to deny what a rule would hold.
   */
  static Item decide(
      Item candidate, Policy policy, Instant now, Supplier<Optional<String>> cannotWait) {
    Instant time = now.truncatedTo(ChronoUnit.MILLIS);
    Item.Builder item =
        candidate.toBuilder()
            .setPolicy(policy.hash())
            .setCreatedAt(Times.toProto(time))
            .setDecision(Decision.DECISION_DENIED);
    if (candidate.getSha256().isEmpty()) {
      return item.build();
    }
    PolicyDecision decision = policy.decide(PolicyInput.of(candidate));
    decision
        .rule()
        .ifPresent(rule -> item.setRule(rule.name()).setCondition(rule.when().toString()));
    decision.failure().ifPresent(failure -> item.setReason("The rule failed: " + failure));
    switch (decision.action()) {
      case ALLOW -> item.setDecision(Decision.DECISION_RELEASED);
      case HOLD -> {
        Rule rule = decision.rule().orElseThrow();
        cannotWait
            .get()
            .ifPresentOrElse(
                item::setReason,
                () ->
                    item.setDecision(Decision.DECISION_HELD)
                        .addAllApprovers(rule.approvers())
                        .setQuorum(rule.quorum())
                        // A fix waits for its patch, and that is request enough.
                        .setAwaitsRequest(rule.onRequest() && candidate.getDestination().isEmpty())
                        .setExpiresAt(Times.toProto(time.plus(rule.expires()))));
      }
      case DENY -> {}
    }
    return item.build();
  }

  static String reasonOf(Uncleanable cause) {
    return "It cannot be cleaned: " + cause.getMessage() + ".";
  }
}
