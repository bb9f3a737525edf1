package dev.postern.controller.policy;

import java.util.Locale;
import java.util.Optional;

/**
 * What a policy says about one input.
 *
 * @param rule the rule that matched or failed; empty when none did
 * @param failure why that rule could not be evaluated
 */
public record PolicyDecision(Rule.Action action, Optional<Rule> rule, Optional<String> failure) {
  public String ruleName() {
    return rule.map(Rule::name).orElse("");
  }

  /** Such as: hold, by the rule screenshots. */
  public String describe() {
    return action.name().toLowerCase(Locale.ROOT)
        + failure
            .map(reason -> ", because the rule " + ruleName() + " failed: " + reason)
            .orElse(rule.isEmpty() ? ", because no rule matches" : ", by the rule " + ruleName());
  }
}
