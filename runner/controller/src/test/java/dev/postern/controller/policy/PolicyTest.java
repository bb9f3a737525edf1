package dev.postern.controller.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.console.JobFacts;
import dev.postern.support.config.Section;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
  private static Policy policy(String text) {
    return Policy.from(Section.parse("policy.conf", text, Path.of("")));
  }

  private static PolicyInput input(String kind, String... detected) {
    return new PolicyInput(
        kind,
        "a.log",
        10,
        PolicyInput.mediaTypeOf(kind),
        List.of(detected),
        JobFacts.newBuilder().setRef("main").build(),
        PolicyInput.REVIEW,
        PolicyInput.GATEWAY);
  }

  @ParameterizedTest
  @CsvSource({
    "strict, log, DENY",
    "strict, screenshot, DENY",
    "standard, trace, DENY",
    "standard, screenshot, HOLD",
    "standard, log, HOLD",
    "open, trace, ALLOW"
  })
  void thePresetsDecideAsDocumented(String preset, String kind, Rule.Action action) {
    assertThat(Policy.from(new PolicyOrigin.Preset(preset).read()).decide(input(kind)).action())
        .isEqualTo(action);
  }

  @Test
  void theFirstMatchDecidesAndNoMatchOrAFailureDenies() {
    Policy policy =
        policy(
            """
            rules = [
              { name = personal, when = "'email' in artifact.detected", action = hold }
              { name = broken, when = "artifact.kind == 'har' && artifact.detected[3] == 'email'", action = allow }
              { name = small, when = "artifact.kind != 'trace' && artifact.size < 100 && job.ref.matches('^ma')", action = allow }
            ]\
            """);

    assertThat(policy.decide(input("log", "email")).describe())
        .isEqualTo("hold, by the rule personal");
    assertThat(policy.decide(input("log")).describe()).isEqualTo("allow, by the rule small");
    assertThat(policy.decide(input("har")).describe())
        .startsWith("deny, because the rule broken failed");
    assertThat(policy.decide(input("trace")).describe()).isEqualTo("deny, because no rule matches");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rules = [{ name = a, when = "artifact.knid == 'log'", action = allow }] | line 2: when is not a valid condition
          rules = [{ name = a, when = "artifact.size == 'big'", action = allow }] | line 2: when is not a valid condition
          rules = [{ name = a, when = "artifact.name", action = allow }]          | line 2: when is not a valid condition
          rules = [{ name = a, when = "true", action = permit }]                  | line 2: action must be one of
          rules = [{ name = a, when = "true", action = allow, approvers = [b] }]  | line 2: approvers belongs only
          patterns.a = "(?<=x)y"                                                  | line 2: a is not a valid RE2 pattern
          unmasked = [emial]                                                      | did you mean "email"?
          include url("http://127.0.0.1:9/policy.conf")                           | only files can be included
          include "http://127.0.0.1:9/policy.conf"                                | only files can be included
          include "absent.conf"                                                   | absent.conf: no such file
          """)
  void anInvalidPolicyIsRefusedWithItsPlace(String line, String message) {
    assertThatThrownBy(() -> policy("findings = redacted\n" + line)).hasMessageContaining(message);
  }

  @Test
  void aRuleOutOfReachAndAHoldThatALaterRuleGoesRoundAreWarnedOf() {
    assertThat(
            PolicyWarnings.of(
                policy(
                    """
                    rules = [
                      { name = a, when = "artifact.kind == 'patch'", action = hold }
                      { name = b, when = "true", action = allow }
                      { name = c, when = "artifact.size > 1", action = deny }
                      { name = d, when = "destination == 'git'", action = allow }
                    ]\
                    """)))
        .containsExactly(
            "The rule c is never reached: b matches everything.",
            "The rule a holds only what goes to the gateway, so d may release the same to a model or to git. Name the destinations that a means.");
  }
}
