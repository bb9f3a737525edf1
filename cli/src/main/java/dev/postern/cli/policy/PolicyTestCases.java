package dev.postern.cli.policy;

import dev.postern.controller.policy.PolicyDecision;
import dev.postern.controller.policy.PolicyInput;
import dev.postern.controller.policy.Rule;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.console.JobFacts;
import dev.postern.support.config.Section;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** A file of test cases: artifacts, each with the decision expected of a policy. */
final class PolicyTestCases {
  /** {@code rule} is the rule that must be the one to decide. */
  record Case(String name, PolicyInput input, Rule.Action expected, Optional<String> rule) {
    Optional<String> failure(PolicyDecision decision) {
      return decision.action() == expected && rule.map(decision.ruleName()::equals).orElse(true)
          ? Optional.empty()
          : Optional.of(
              "expected "
                  + expected.name().toLowerCase(Locale.ROOT)
                  + rule.map(", by the rule "::concat).orElse("")
                  + "; got "
                  + decision.describe());
    }
  }

  private PolicyTestCases() {}

  static List<Case> read(Path path) {
    Section file = Section.read(path).refuseRepeatedKeys(Set.of("cases")).only("cases");
    List<Section> cases = file.sections("cases");
    if (cases.isEmpty()) {
      throw file.problem("cases", "must list at least one case");
    }
    return IntStream.range(0, cases.size())
        .mapToObj(index -> from(cases.get(index), index))
        .toList();
  }

  private static Case from(Section section, int index) {
    section.only("name", "artifact", "job", "destination", "expect", "rule");
    Section artifact =
        section.section("artifact").only("kind", "name", "size", "mediaType", "detected");
    Section job = section.section("job").only("repository", "ref", "kind", "profile");
    String kind =
        artifact
            .parsed("kind", text -> oneOf("", text, PolicyInput.KINDS))
            .orElseThrow(() -> artifact.problem("kind", "of the artifact is required"));
    return new Case(
        section.optionalText("name").orElse("case " + (index + 1)),
        new PolicyInput(
            kind,
            artifact.optionalText("name").orElse(""),
            artifact.bytes("size", 0),
            artifact.optionalText("mediaType").orElse(PolicyInput.mediaTypeOf(kind)),
            artifact.texts("detected"),
            JobFacts.newBuilder()
                .setRepository(job.parsed("repository", PolicyTestCases::repository).orElse(""))
                .setRef(job.optionalText("ref").orElse(""))
                .setProfile(job.optionalText("profile").orElse(""))
                .build(),
            job.parsed("kind", text -> oneOf("", text, PolicyInput.JOB_KINDS))
                .orElse(PolicyInput.REVIEW),
            section
                .parsed("destination", text -> oneOf("", text, PolicyInput.DESTINATIONS))
                .orElse(PolicyInput.GATEWAY)),
        section
            .choice("expect", Rule.Action.class)
            .orElseThrow(() -> section.problem("expect", "is required: allow, hold or deny")),
        section.optionalText("rule"));
  }

  static String oneOf(String what, String text, List<String> known) {
    if (!known.contains(text.toLowerCase(Locale.ROOT))) {
      throw new InvalidInputException(
          (what + " must be one of: " + String.join(", ", known)).strip());
    }
    return text.toLowerCase(Locale.ROOT);
  }

  /** In the form that the gate gives to rules. */
  static String repository(String url) {
    return url.isEmpty() || url.startsWith(Sources.SNAPSHOT_PREFIX)
        ? url
        : RepositoryUrl.parse(url).toString();
  }
}
