package dev.postern.controller.policy;

import dev.postern.controller.policy.Policy.Findings;
import dev.postern.document.SpellingHints;
import dev.postern.support.config.Section;
import dev.postern.support.masking.Detector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a policy whose baselines are inlined, and refuses what would loosen one of them. */
final class PolicyReader {
  private static final int MAX_RULES = 1000;
  private static final int MAX_PATTERNS = 100;

  private final Section file;
  private final Optional<Policy> baseline;
  private final Policy inherited;

  PolicyReader(Section file) {
    this.file = file.only(Baselines.KEY, "findings", "rules", "patterns", "unmasked", "cover");
    baseline = Baselines.of(file).map(section -> new PolicyReader(section).read());
    inherited = baseline.orElse(Policy.NONE);
  }

  Policy read() {
    if (file.keys().isEmpty()) {
      throw file.problem("rules", "is required; [] denies every artifact");
    }
    int patterns =
        inherited.detectors().size()
            - Detector.BUILT_IN.size()
            + file.section("patterns").keys().size();
    if (inherited.rules().size() + file.sections("rules").size() > MAX_RULES
        || patterns > MAX_PATTERNS) {
      throw file.problem("rules", "may number " + MAX_RULES + ", and patterns " + MAX_PATTERNS);
    }
    List<Detector> detectors = detectors();
    return new Policy(
        findings(),
        rules(detectors),
        detectors,
        unmasked(names(detectors)),
        Stream.concat(inherited.cover().stream(), file.texts("cover").stream()).distinct().toList(),
        baseline,
        file.canonicalText());
  }

  private Findings findings() {
    Findings findings = file.choice("findings", Findings.class).orElse(inherited.findings());
    if (baseline.isPresent()
        && inherited.findings() == Findings.VERDICTS
        && findings != Findings.VERDICTS) {
      throw file.problem("findings", "cannot be redacted, since the baseline's is verdicts");
    }
    return findings;
  }

  private List<Detector> detectors() {
    Section patterns = file.section("patterns");
    List<Detector> detectors = new ArrayList<>(inherited.detectors());
    for (String name : patterns.keys()) {
      if (baseline.isPresent() && names(inherited.detectors()).contains(name)) {
        throw patterns.problem(name, "is already a detector of the baseline");
      }
      patterns
          .parsed(name, expression -> Detector.custom(name, expression))
          .ifPresent(detectors::add);
    }
    return List.copyOf(detectors);
  }

  private Set<String> unmasked(List<String> known) {
    for (String name : file.texts("unmasked")) {
      if (!known.contains(name)) {
        throw file.problem("unmasked", "has an " + SpellingHints.unknown("detector", name, known));
      }
      if (baseline.isPresent()
          && names(inherited.detectors()).contains(name)
          && !inherited.unmasked().contains(name)) {
        throw file.problem("unmasked", "cannot have " + name + ", which the baseline masks");
      }
    }
    return file.has("unmasked") ? Set.copyOf(file.texts("unmasked")) : inherited.unmasked();
  }

  private List<Rule> rules(List<Detector> detectors) {
    List<String> detectable =
        Stream.concat(
                names(detectors).stream(), Stream.of(Detector.KNOWN_SECRET, Detector.UNSCANNED))
            .toList();
    Map<String, Rule> rules = new LinkedHashMap<>();
    inherited.rules().forEach(rule -> rules.put(rule.name(), rule));
    for (Section section : file.sections("rules")) {
      Rule earlier = rules.put(section.text("name"), Rule.from(section, detectable));
      if (earlier != null) {
        boolean isInherited = inherited.rules().contains(earlier);
        throw section.problem(
            "name", "is that of " + (isInherited ? "a rule of the baseline" : "an earlier rule"));
      }
    }
    return List.copyOf(rules.values());
  }

  private static List<String> names(List<Detector> detectors) {
    return detectors.stream().map(Detector::name).distinct().toList();
  }
}
