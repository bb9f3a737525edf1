package dev.postern.agent.browser;

import static java.util.Objects.requireNonNull;

import dev.postern.proto.Verdict;

/** A step did not hold, or could not be tried. */
final class StepFailure extends Exception {
  private static final long serialVersionUID = 1;

  private final Verdict verdict;

  private StepFailure(Verdict verdict, String detail) {
    super(detail);
    this.verdict = verdict;
  }

  static StepFailure unmet(String detail) {
    return new StepFailure(Verdict.VERDICT_UNMET, detail);
  }

  static StepFailure unverified(String detail) {
    return new StepFailure(Verdict.VERDICT_UNVERIFIED, detail);
  }

  Verdict verdict() {
    return verdict;
  }

  String detail() {
    return requireNonNull(getMessage());
  }
}
