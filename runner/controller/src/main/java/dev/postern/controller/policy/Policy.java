package dev.postern.controller.policy;

import dev.postern.support.config.Section;
import dev.postern.support.masking.Detector;
import dev.postern.support.masking.Masker;
import dev.postern.support.masking.Scrubber;
import dev.postern.support.storage.Digests;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * What may leave. The first rule that matches decides; no match, or a rule that fails, denies.
 *
 * @param rules the baseline's, and then its own
 * @param unmasked detectors that report what they find and leave it in place
 * @param cover CSS selectors of what screenshots must not show
 * @param text the same for every way of writing this policy
 */
public record Policy(
    Findings findings,
    List<Rule> rules,
    List<Detector> detectors,
    Set<String> unmasked,
    List<String> cover,
    Optional<Policy> baseline,
    String text) {
  /** Applies while there is no valid policy, and denies everything. */
  public static final Policy NONE =
      new Policy(
          Findings.VERDICTS,
          List.of(),
          Detector.BUILT_IN,
          Set.of(),
          List.of(),
          Optional.empty(),
          "");

  /** How much of findings and failures leaves. */
  public enum Findings {
    VERDICTS,
    REDACTED
  }

  public static Policy from(Section file) {
    return new PolicyReader(Baselines.inline(file)).read();
  }

  /** The rules that are not its baseline's. */
  public List<Rule> ownRules() {
    return rules.subList(
        baseline.map(inherited -> inherited.rules().size()).orElse(0), rules.size());
  }

  /** True if the other is this policy, or one of its baselines. */
  boolean includes(Policy other) {
    return text.equals(other.text) || baseline.filter(own -> own.includes(other)).isPresent();
  }

  /** Empty when there is no policy. */
  public String hash() {
    return text.isEmpty() ? "" : Digests.of(text);
  }

  /** What the ledger gives as the rule of a result. */
  public String findingsRule() {
    return "findings = " + findings.name().toLowerCase(Locale.ROOT);
  }

  public Scrubber scrubber(Masker masker) {
    return new Scrubber(masker, detectors, unmasked);
  }

  public PolicyDecision decide(PolicyInput input) {
    return new Evaluation(this, input).decision();
  }
}
