package dev.postern.controller.policy;

import dev.postern.controller.policy.Rule.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds an order of rules that is valid and probably not meant. */
public final class PolicyWarnings {
  private PolicyWarnings() {}

  public static List<String> of(Policy policy) {
    List<String> warnings =
        new ArrayList<>(policy.baseline().map(PolicyWarnings::of).orElse(List.of()));
    Optional<Rule> catchAll = Optional.empty();
    Optional<Rule> gatewayHold = Optional.empty();
    for (Rule rule : policy.ownRules()) {
      catchAll
          .filter(earlier -> hides(earlier, rule, policy))
          .ifPresent(earlier ->
              warnings.add(
                  "The rule %s is never reached: %s matches everything."
                      .formatted(rule.name(), earlier.name())));
      gatewayHold
          .filter(_ -> rule.action() == Action.ALLOW && rule.when().mayLeaveGateway())
          .ifPresent(earlier ->
              warnings.add(
                  "The rule %s holds only what goes to the gateway, so %s may release the same to a model or to git. Name the destinations that %1$s means."
                      .formatted(earlier.name(), rule.name())));
      if (catchAll.isEmpty() && rule.when().isAlwaysTrue()) {
        catchAll = Optional.of(rule);
      }
      if (gatewayHold.isEmpty() && rule.action() == Action.HOLD && !rule.when().asksDestination()) {
        gatewayHold = Optional.of(rule);
      }
    }
    return warnings;
  }

  /** A catch-all that is passed over leaves room for the rules that name what it does not. */
  private static boolean hides(Rule catchAll, Rule later, Policy policy) {
    boolean elsewhere = !catchAll.when().asksDestination() && later.when().mayLeaveGateway();
    boolean excerpts = policy.findings() == Policy.Findings.VERDICTS && later.when().namesExcerpt();
    return catchAll.action() == Action.DENY || !(elsewhere || excerpts);
  }
}
