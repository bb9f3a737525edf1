package dev.postern.controller.policy;

import dev.cel.runtime.CelEvaluationException;
import dev.postern.controller.policy.Policy.Findings;
import dev.postern.controller.policy.Rule.Action;
import dev.postern.support.ErrorText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One policy's decision on one input, and what became of each rule on the way. */
public final class Evaluation {
  private static final PolicyDecision NO_MATCH =
      new PolicyDecision(Action.DENY, Optional.empty(), Optional.empty());

  public enum Result {
    MATCHES("matches"),
    NO_MATCH("no match"),
    FAILED("failed"),
    GATEWAY_ONLY("passed over: it does not ask about destination, so it means the gateway"),
    EXCERPT_NOT_NAMED("passed over: under findings = verdicts it must name 'excerpt'"),
    BASELINE_VERDICTS("passed over: the baseline has findings = verdicts, and no rule for it"),
    NOT_REACHED("not reached");

    private final String description;

    Result(String description) {
      this.description = description;
    }

    public String description() {
      return description;
    }
  }

  private final PolicyInput input;
  private final Findings findings;
  private final Map<String, Result> results = new HashMap<>();
  private final PolicyDecision decision;

  public Evaluation(Policy policy, PolicyInput input) {
    this.input = input;
    findings = policy.findings();
    decision = decide(policy);
  }

  public PolicyDecision decision() {
    return decision;
  }

  public Result resultOf(Rule rule) {
    return results.getOrDefault(rule.name(), Result.NOT_REACHED);
  }

  /** Where a baseline and what extends it both have a match, the stricter one decides. */
  private PolicyDecision decide(Policy policy) {
    if (policy.baseline().isEmpty()) {
      return firstMatch(policy.rules());
    }
    Policy baseline = policy.baseline().get();
    PolicyDecision inherited = decide(baseline);
    PolicyDecision own = firstMatch(policy.ownRules());
    if (inherited.action() == Action.HOLD && own.action() == Action.HOLD) {
      return bothHolding(inherited, own);
    }
    if (inherited.rule().isPresent()) {
      return own.rule().isPresent() && own.action().isStricterThan(inherited.action())
          ? own
          : inherited;
    }
    if (own.action() == Action.DENY) {
      return own;
    }
    if (input.isExcerpt() && baseline.findings() == Findings.VERDICTS) {
      results.put(own.ruleName(), Result.BASELINE_VERDICTS);
      return NO_MATCH;
    }
    // Otherwise naming a destination, or 'excerpt', would be a way round the baseline's approvers.
    return baseline.rules().stream()
        .filter(rule -> rule.action() == Action.HOLD && reasonToSkip(rule).isPresent())
        .flatMap(rule -> test(rule).stream())
        .findFirst()
        .map(held ->
            held.action() == Action.HOLD && own.action() == Action.HOLD
                ? bothHolding(held, own)
                : held)
        .orElse(own);
  }

  private static PolicyDecision bothHolding(PolicyDecision inherited, PolicyDecision own) {
    return new PolicyDecision(
        Action.HOLD,
        inherited.rule().map(rule -> rule.tightenedBy(own.rule().orElseThrow())),
        Optional.empty());
  }

  private PolicyDecision firstMatch(List<Rule> rules) {
    for (Rule rule : rules) {
      Optional<Result> reason = reasonToSkip(rule);
      reason.ifPresent(result -> results.put(rule.name(), result));
      Optional<PolicyDecision> match = reason.isPresent() ? Optional.empty() : test(rule);
      if (match.isPresent()) {
        return match.get();
      }
    }
    return NO_MATCH;
  }

  /** A rule that lets something leave reaches only as far as its author can have meant. */
  private Optional<Result> reasonToSkip(Rule rule) {
    if (rule.action() == Action.DENY) {
      return Optional.empty();
    }
    if (!input.destination().equals(PolicyInput.GATEWAY) && !rule.when().asksDestination()) {
      return Optional.of(Result.GATEWAY_ONLY);
    }
    return input.isExcerpt() && findings == Findings.VERDICTS && !rule.when().namesExcerpt()
        ? Optional.of(Result.EXCERPT_NOT_NAMED)
        : Optional.empty();
  }

  private Optional<PolicyDecision> test(Rule rule) {
    try {
      boolean matches = rule.when().test(input);
      results.put(rule.name(), matches ? Result.MATCHES : Result.NO_MATCH);
      return matches
          ? Optional.of(new PolicyDecision(rule.action(), Optional.of(rule), Optional.empty()))
          : Optional.empty();
    } catch (CelEvaluationException e) {
      results.put(rule.name(), Result.FAILED);
      return Optional.of(
          new PolicyDecision(Action.DENY, Optional.of(rule), Optional.of(ErrorText.of(e))));
    }
  }
}
