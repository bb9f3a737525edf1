package dev.postern.controller.policy;

import dev.cel.runtime.CelEvaluationException;
import dev.postern.support.config.Section;
import java.util.List;

/** What may leave. The first rule that matches decides; no match, or a rule that fails, denies. */
public record Policy(Findings findings, List<Rule> rules) {
  /** How much of findings and failures leaves. */
  public enum Findings {
    VERDICTS,
    REDACTED
  }

  static Policy from(Section file) {
    file.only("findings", "rules");
    return new Policy(
        file.choice("findings", Findings.class).orElse(Findings.VERDICTS),
        file.sections("rules").stream().map(Rule::from).toList());
  }

  public Rule.Action decide(Subject subject) {
    for (Rule rule : rules) {
      try {
        if (rule.when().test(subject)) {
          return rule.action();
        }
      } catch (CelEvaluationException _) {
        return Rule.Action.DENY;
      }
    }
    return Rule.Action.DENY;
  }
}
