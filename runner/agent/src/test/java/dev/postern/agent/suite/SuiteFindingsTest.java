package dev.postern.agent.suite;

import static dev.postern.proto.Verdict.VERDICT_MET;
import static dev.postern.proto.Verdict.VERDICT_UNMET;
import static dev.postern.proto.Verdict.VERDICT_UNVERIFIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.postern.agent.masking.Redactor;
import dev.postern.proto.Finding;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.TestRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuiteFindingsTest {
  private static final String SECRET = "heron-wing-42";
  private static final String SOURCE = "test('a'); test(\"b\"); test(`c`); test('it\\'s'); 'd'";
  private static final String PASSED = "{end: passed}";
  private static final String FAILED = "{end: failed}";

  private static String test(String... titles) {
    return testIn("", "a.spec.ts", titles);
  }

  private static String testIn(String project, String file, String... titles) {
    return "{test: {project: '%s', file: '%s', titles: [\"%s\"]}}"
        .formatted(project, file, String.join("\", \"", titles));
  }

  private static String result(int index, String status, String error) {
    return "{result: {index: %d, status: %s, error: '%s'}}".formatted(index, status, error);
  }

  private static List<Finding> findings(String... lines) {
    return findings(false, lines);
  }

  private static List<Finding> findings(boolean covers, String... lines) {
    var report =
        SuiteReport.parse(String.join("\n", lines), List.of(lines).contains(PASSED), "last words");
    var redactor =
        new Redactor(Assignment.newBuilder().putSecrets("KEY", SECRET).build(), List::of);
    var suite = new SuiteFindings(report, redactor, covers);
    Set<String> taken = Set.of("test.d");
    List<Finding> all = new ArrayList<>();
    for (TestNames.Name name : suite.names(taken)) {
      all.add(
          suite.ofTest(
              name,
              report.resultOf(all.size()),
              name.isWrittenIn(SOURCE, "'wide'"),
              all.size() + 1));
    }
    all.addAll(suite.ofSuite(taken, List.of()));
    return all;
  }

  private static void assertProblem(List<Finding> findings, SuiteProblem problem) {
    assertThat(findings.getLast())
        .returns("test.suite", Finding::getId)
        .returns(problem.summary(), Finding::getSummary)
        .returns(true, Finding::getBlocking);
    assertThat(findings.getLast().getVerdict()).isNotEqualTo(VERDICT_MET);
  }

  @Test
  void eachTestIsAFindingThatTheBranchSupplied() {
    List<Finding> findings =
        findings(
            test("a"),
            test("b"),
            test("c"),
            test("a", "b"),
            test("a", "c"),
            result(0, "PASSED", ""),
            result(1, "FAILED", "No tea"),
            result(2, "FAILED", "Too soon"),
            result(2, "FLAKY", "Too soon"),
            result(3, "SKIPPED", ""),
            FAILED);

    assertThat(findings)
        .extracting(Finding::getId, Finding::getVerdict, Finding::getBlocking, Finding::getFlaky)
        .containsExactly(
            tuple("test.a", VERDICT_MET, true, false),
            tuple("test.b", VERDICT_UNMET, true, false),
            tuple("test.c", VERDICT_MET, true, true),
            tuple("test.a › b", VERDICT_UNVERIFIED, false, false),
            tuple("test.a › c", VERDICT_UNVERIFIED, true, false));
    assertThat(findings).allMatch(Finding::getSuppliedByBranch);
    assertThat(findings.get(0).getDetail()).isEqualTo(findings.get(0).getSummary());
    assertThat(findings.get(1).getDetail()).endsWith("No tea");
    assertThat(findings.get(1).getSummary()).doesNotContain("No tea");
  }

  @Test
  void aFlakyTestIsUnmetIfTheProjectSaysSo() {
    assertThat(findings("{failsOnFlaky: true}", test("a"), result(0, "FLAKY", ""), FAILED))
        .extracting(Finding::getVerdict, Finding::getFlaky)
        .containsExactly(tuple(VERDICT_UNMET, true));
  }

  @Test
  void aSuiteThatCheckedNothingIsNoPass() {
    assertProblem(findings(PASSED), SuiteProblem.NO_TESTS);
    assertProblem(findings(test("a"), result(0, "SKIPPED", ""), PASSED), SuiteProblem.ALL_SKIPPED);
    assertProblem(
        findings(test("a"), result(0, "OTHER_BROWSER", ""), FAILED), SuiteProblem.ALL_SKIPPED);
    assertProblem(
        findings("{problem: NO_TESTS}", "{problem: FOCUSED}", FAILED), SuiteProblem.FOCUSED);
  }

  @Test
  void aSuiteThatDidNotEndWellIsNoPass() {
    String passed = result(0, "PASSED", "");

    assertProblem(findings(test("a"), passed), SuiteProblem.CRASHED);
    assertProblem(findings(test("a"), passed, FAILED), SuiteProblem.UNEXPLAINED);
    assertProblem(findings(test("a"), passed, "{problem: TIMED_OUT}"), SuiteProblem.TIMED_OUT);
    assertThat(findings().getLast().getDetail()).endsWith("last words");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[]", "{test: 1}", "{result: {index: x}}", "null"})
  void aDamagedReportIsNoPass(String line) {
    assertProblem(
        findings(test("a"), result(0, "PASSED", ""), line, PASSED), SuiteProblem.UNREADABLE);
  }

  @Test
  void aReportWithGapsGivesNoMetFinding() {
    assertThat(
            findings(
                "{test: {titles: [null]}}",
                "{result: {status: NEW}}",
                result(7, "PASSED", ""),
                PASSED))
        .extracting(Finding::getVerdict)
        .containsExactly(VERDICT_UNVERIFIED, VERDICT_UNVERIFIED);
  }

  @Test
  void noMoreTestsThanTheLimitAreRead() {
    List<Finding> findings = findings((test("a") + "\n").repeat(1001) + PASSED);

    assertThat(findings).hasSize(1001);
    assertProblem(findings, SuiteProblem.TOO_MANY);
  }

  @Test
  void namesakesGetIdsOfTheirOwn() {
    assertThat(
            findings(
                testIn("wide", "x.ts", "a"),
                testIn("narrow", "x.ts", "a"),
                testIn("wide", "x.ts", "b"),
                testIn("wide", "y.ts", "b"),
                test("c"),
                test("c"),
                test("d"),
                test("suite"),
                test("two\\nlines")))
        .extracting(Finding::getId)
        .containsExactly(
            "test.a [wide]",
            "test.a [narrow]",
            "test.b (x.ts)",
            "test.b (y.ts)",
            "test.c",
            "test.c (2)",
            "test.d (2)",
            "test.suite (2)",
            "test.two lines",
            "test.suite");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "a, false",
        "a/b/c, false",
        "it's, false",
        "test, true",
        "a/made, true",
        "a/b/c/a/b, true"
      })
  void aTitleThatIsNotWrittenInItsFileIsAnExcerpt(String titles, boolean computed) {
    Finding finding =
        findings(test(titles.split("/", -1)), result(0, "PASSED", ""), PASSED).getFirst();

    assertThat(TestRules.hasComputedId(finding)).isEqualTo(computed);
    assertThat(finding.getDetail().contains(finding.getId())).isEqualTo(computed);
  }

  @Test
  void soIsAProjectThatIsNotWrittenInTheConfiguration() {
    assertThat(findings(testIn("wide", "x.ts", "a"), testIn("made", "x.ts", "a")))
        .extracting(TestRules::hasComputedId)
        .containsExactly(false, true, false);
  }

  @Test
  void noCutLeavesHalfASecret() {
    Finding finding =
        findings(
                test("x".repeat(193) + SECRET),
                result(0, "FAILED", "y".repeat(1493) + SECRET),
                FAILED)
            .getFirst();

    assertThat(finding.getId() + finding.getDetail())
        .contains("x***", "y***")
        .doesNotContain("heron");
  }

  @Test
  void anElementThatPlaywrightHasCutShortIsNotQuoted() {
    assertThat(
            findings(test("a"), result(0, "FAILED", "1) <p>heron-wi…</p>"), FAILED)
                .getFirst()
                .getDetail())
        .endsWith("1) <…>");
  }

  @Test
  void noComputedTitleIsQuotedWhenThePolicyCoversElements() {
    Finding finding = findings(true, test("has 12.50"), result(0, "PASSED", ""), PASSED).getFirst();

    assertThat(finding.getId()).isEqualTo("test.#1");
    assertThat(finding.toString()).doesNotContain("12.50");
  }

  @Test
  void noErrorIsQuotedWhenThePolicyCoversElements() {
    assertThat(findings(true, test("a"), result(0, "FAILED", "Balance 12.50")))
        .extracting(Finding::getDetail)
        .hasSize(2)
        .allMatch(detail -> detail.endsWith("covers]") && !detail.contains("12.50"));
  }
}
