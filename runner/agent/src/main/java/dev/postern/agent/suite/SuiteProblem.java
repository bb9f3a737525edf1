package dev.postern.agent.suite;

import dev.postern.proto.Verdict;

/** Why a suite as a whole is no pass. Of several, the first here is the one that is reported. */
enum SuiteProblem {
  NO_NODE("The tests need Node.js, and the application's environment has none that runs."),
  NO_CHROMIUM("Chromium could not be made ready for the tests."),
  MISSING_PATH("A path in tests is not in the repository."),
  SEVERAL_CONFIGS(
      "The tests have more than one Playwright configuration. Name one, or the paths of one, in tests."),
  NO_PLAYWRIGHT(
      "The project has no @playwright/test installed. Install it in setup, or give a file with --tests, which needs none."),
  SEVERAL_SERVERS(
      "The configuration has several servers, and it is not clear which one is the application. Set port to the one that it has there."),
  TOO_MANY("The suite has more than the limit of " + SuiteReport.MAX_TESTS + " tests."),
  TIMED_OUT(
      "The tests were stopped at their time limit, which tests.timeout or their own globalTimeout sets."),
  UNREADABLE("The suite's report is damaged, or larger than the limit of 16 MiB."),
  FOCUSED(Verdict.VERDICT_UNMET, "A test is marked with .only, which would leave the others out."),
  APP_EXITED(Verdict.VERDICT_UNMET, "The application exited with an error while the tests ran."),
  FAILED_OUTSIDE(
      Verdict.VERDICT_UNMET,
      "The suite failed outside its tests, such as in loading a file or in its global setup."),
  CRASHED("Playwright ended before it had reported on the whole suite."),
  EMPTY_PATH("A path in tests has no test for Chromium."),
  NO_TESTS("No test for Chromium was found."),
  ALL_SKIPPED("Every test was skipped."),
  UNEXPLAINED("Playwright reported a failure, though no test failed.");

  private final Verdict verdict;
  private final String summary;

  SuiteProblem(String summary) {
    this(Verdict.VERDICT_UNVERIFIED, summary);
  }

  SuiteProblem(Verdict verdict, String summary) {
    this.verdict = verdict;
    this.summary = summary;
  }

  Verdict verdict() {
    return verdict;
  }

  String summary() {
    return summary;
  }
}
