package dev.postern.controller.policy;

import dev.cel.runtime.CelEvaluationException;
import dev.postern.controller.masking.Detector;
import dev.postern.controller.masking.Masker;
import dev.postern.controller.masking.Scrubber;
import dev.postern.support.Causes;
import dev.postern.support.config.Section;
import dev.postern.support.document.Nearest;
import dev.postern.support.storage.Digests;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What may leave. The first rule that matches decides; no match, or a rule that fails, denies.
 *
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
    String text) {
  /** Stands in while there is no policy, for saying so. */
  public static final Policy NONE =
      new Policy(Findings.VERDICTS, List.of(), Detector.BUILT_IN, Set.of(), List.of(), "");

  private static final int MAX_RULES = 1000;
  private static final int MAX_PATTERNS = 100;

  /** How much of findings and failures leaves. */
  public enum Findings {
    VERDICTS,
    REDACTED
  }

  public static Policy from(Section file) {
    file.only("findings", "rules", "patterns", "unmasked", "cover");
    if (file.keys().isEmpty()) {
      throw file.problem("rules", "is required; [] denies every artifact");
    }
    Section patterns = file.section("patterns");
    if (file.sections("rules").size() > MAX_RULES || patterns.keys().size() > MAX_PATTERNS) {
      throw file.problem("rules", "may number " + MAX_RULES + ", and patterns " + MAX_PATTERNS);
    }
    List<Detector> detectors =
        Stream.concat(
                Detector.BUILT_IN.stream(),
                patterns.keys().stream()
                    .flatMap(name ->
                        patterns
                            .parsed(name, expression -> Detector.custom(name, expression))
                            .stream()))
            .toList();
    List<String> names = detectors.stream().map(Detector::name).distinct().toList();
    for (String name : file.texts("unmasked")) {
      if (!names.contains(name)) {
        throw file.problem("unmasked", "has an " + Nearest.unknown("detector", name, names));
      }
    }
    Map<String, Rule> rules = new LinkedHashMap<>();
    for (Section section : file.sections("rules")) {
      if (rules.put(section.text("name"), Rule.from(section)) != null) {
        throw section.problem("name", "is that of an earlier rule");
      }
    }
    return new Policy(
        file.choice("findings", Findings.class).orElse(Findings.VERDICTS),
        List.copyOf(rules.values()),
        detectors,
        Set.copyOf(file.texts("unmasked")),
        file.texts("cover"),
        file.canonicalText());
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

  public Ruling decide(Subject subject) {
    for (Rule rule : rules) {
      try {
        if (rule.when().test(subject)) {
          return new Ruling(rule.action(), Optional.of(rule), Optional.empty());
        }
      } catch (CelEvaluationException e) {
        return new Ruling(Rule.Action.DENY, Optional.of(rule), Optional.of(Causes.of(e)));
      }
    }
    return new Ruling(Rule.Action.DENY, Optional.empty(), Optional.empty());
  }
}
