package dev.postern.cli.policy;

import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyDecision;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.controller.policy.Rule;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What a policy decided, beside what another would have. */
record Replay(String was, String wouldBe, boolean changed) {
  /** Empty for an entry that no policy decided, such as a person's approval or a full quota. */
  static Optional<Replay> of(LedgerEntry entry, Policy policy) {
    if (entry.getEvent() == Happening.HAPPENING_RELEASED && entry.getKind().equals("result")) {
      return Optional.of(
          new Replay(
              entry.getRule(),
              policy.findingsRule(),
              !entry.getRule().equals(policy.findingsRule())));
    }
    Optional<Rule.Action> action =
        Optional.ofNullable(
            Map.of(
                    Happening.HAPPENING_RELEASED, Rule.Action.ALLOW,
                    Happening.HAPPENING_HELD, Rule.Action.HOLD,
                    Happening.HAPPENING_DENIED, Rule.Action.DENY)
                .get(entry.getEvent()));
    boolean byRule =
        !entry.getMediaType().isEmpty()
            && entry.getApprover().isEmpty()
            && (entry.getReason().isEmpty() || entry.getReason().startsWith("The rule failed"));
    return action
        .filter(_ -> byRule)
        .map(was -> {
          PolicyDecision decision = policy.decide(PolicyInput.of(entry));
          return new Replay(
              was.name().toLowerCase(Locale.ROOT)
                  + (entry.getRule().isEmpty()
                      ? ", because no rule matched"
                      : ", by the rule " + entry.getRule()),
              decision.describe(),
              decision.action() != was);
        });
  }
}
