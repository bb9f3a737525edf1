package dev.postern.support.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Settings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TestRulesTest {
  private static Settings parse(String text) {
    return ProjectFile.parse("postern.yaml", text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          e2e                           | true  | [e2e]
          [e2e, api/a.spec.ts]          | true  | [e2e, api/a.spec.ts]
          {paths: e2e, timeout: 5m}     | true  | [e2e]
          true                          | true  | []
          {file: {name: a.ts, text: x}} | true  | []
          false                         | false | []
          []                            | false | []
          """)
  void testsAreCodeHoweverTheyAreNamed(String value, boolean runs, String paths) {
    Settings settings = parse("tests: " + value);

    assertThat(ProjectFile.hasTests(settings)).isEqualTo(runs);
    assertThat(ProjectFile.hasCommands(settings)).isEqualTo(runs);
    assertThat(TestRules.paths(settings.getTests())).hasToString(paths);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {tests: ../e2e}                                     | inside the repository
          {tests: [true, e2e]}                                | not several of those
          {tests: [" "]}                                      | empty path
          {tests: {timeout: 5m}}                              | needs paths
          {tests: {paths: e2e, timeout: 25h}}                 | between 1s and
          {tests: {paths: e2e, file: {name: a.ts}}}           | not both
          {tests: {file: {name: ../a.ts}}}                    | a plain name
          {tests: e2e, requirements: [{id: test.a, text: a}]} | may not start with "test."
          """)
  void mistakesAreRefused(String text, String message) {
    assertThatThrownBy(() -> parse(text)).hasMessageContaining(message);
  }

  @Test
  void aJobsTestsReplaceTheProjects() {
    Settings job = parse("tests: {file: {name: a.ts}}");

    assertThat(ProjectFile.overlay(parse("tests: e2e"), job)).isEqualTo(job);
  }
}
