package dev.postern.cli.context;

import dev.postern.proto.Outcome;

/** What the command's exit status means. Scripts depend on these. */
public final class ExitCode {
  public static final int PASSED = 0;
  public static final int UNMET = 1;
  public static final int NO_VERDICT = 2;
  public static final int USAGE = 64;

  private ExitCode() {}

  public static int of(Outcome outcome) {
    return switch (outcome) {
      case OUTCOME_PASSED -> PASSED;
      case OUTCOME_FAILED -> UNMET;
      case OUTCOME_ERROR,
          OUTCOME_CANCELLED,
          OUTCOME_EXPIRED,
          OUTCOME_CLOSED,
          OUTCOME_UNSPECIFIED,
          UNRECOGNIZED ->
          NO_VERDICT;
    };
  }
}
