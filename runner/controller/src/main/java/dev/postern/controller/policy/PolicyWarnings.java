package dev.postern.controller.policy;

import dev.postern.controller.masking.Detector;
import dev.postern.support.document.Nearest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what type-checks and still cannot be meant: a misspelt word, or a rule out of reach. */
public final class PolicyWarnings {
  private static final Pattern QUOTED = Pattern.compile("['\"]([^'\"]*)['\"]");

  private PolicyWarnings() {}

  public static List<String> of(Policy policy) {
    List<String> detected =
        Stream.concat(
                policy.detectors().stream().map(Detector::name),
                Stream.of(Detector.KNOWN_SECRET, Detector.UNSCANNED))
            .distinct()
            .toList();
    List<String> warnings = new ArrayList<>();
    Optional<Rule> catchAll = Optional.empty();
    for (Rule rule : policy.rules()) {
      Stream.of(
              unknown(
                  rule,
                  "artifact\\.kind\\s*(?:[!=]=\\s*['\"][^'\"]*['\"]|in\\s*\\[[^\\]]*])",
                  "kind",
                  Subject.KINDS),
              unknown(
                  rule,
                  "destination\\s*(?:[!=]=\\s*['\"][^'\"]*['\"]|in\\s*\\[[^\\]]*])",
                  "destination",
                  Subject.DESTINATIONS),
              unknown(rule, "['\"][^'\"]*['\"]\\s*in\\s*artifact\\.detected", "detector", detected),
              unknown(
                  rule,
                  "job\\.kind\\s*(?:[!=]=\\s*['\"][^'\"]*['\"]|in\\s*\\[[^\\]]*])",
                  "job kind",
                  Subject.JOB_KINDS),
              catchAll.stream()
                  .map(earlier ->
                      "The rule "
                          + rule.name()
                          + " is never reached: "
                          + earlier.name()
                          + " matches everything."))
          .forEach(found -> found.forEach(warnings::add));
      catchAll =
          catchAll.or(
              () -> Optional.of(rule).filter(each -> each.when().toString().equals("true")));
    }
    return warnings;
  }

  private static Stream<String> unknown(
      Rule rule, String comparison, String what, List<String> known) {
    return Pattern.compile(comparison)
        .matcher(rule.when().toString())
        .results()
        .flatMap(found -> QUOTED.matcher(found.group()).results().map(word -> word.group(1)))
        .filter(word -> !known.contains(word))
        .map(word -> "The rule " + rule.name() + " has an " + Nearest.unknown(what, word, known));
  }
}
