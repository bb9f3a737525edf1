package dev.postern.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.cli.context.ExitCode;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.Verdict;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.support.job.Failures;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nothing that a pipeline reads takes a job without a verdict for a pass. */
class NoVerdictTest {
  private static Job.Builder ended(Outcome outcome, Verdict verdict, boolean blocking) {
    return Job.newBuilder()
        .setState(JobState.JOB_STATE_FINISHED)
        .setOutcome(outcome)
        .addFindings(Finding.newBuilder().setId("sum").setVerdict(verdict).setBlocking(blocking));
  }

  private static Job failed(Outcome outcome, FailureClass cause) {
    return Job.newBuilder()
        .setOutcome(outcome)
        .setFailure(Failures.explain(Failures.of(Phase.PHASE_SETUP, cause, "")))
        .build();
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"OUTCOME_PASSED", "OUTCOME_FAILED", "UNRECOGNIZED"})
  void theExitCodeAndJunitShowIt(Outcome outcome, @TempDir Path directory) throws Exception {
    Path file = directory.resolve("junit.xml");
    Junit.write(Map.of("shop", ended(outcome, Verdict.VERDICT_MET, false).build()), file);
    assertThat(file).content().contains("errors=\"1\"");
    assertThat(ExitCode.of(outcome)).isEqualTo(ExitCode.NO_VERDICT);
  }

  @Test
  void twoReviewsWithoutOneDoNotAgree() {
    Job unverified = ended(Outcome.OUTCOME_ERROR, Verdict.VERDICT_UNVERIFIED, true).build();
    Job late = failed(Outcome.OUTCOME_EXPIRED, FailureClass.FAILURE_CLASS_TIMEOUT);
    Job broken = failed(Outcome.OUTCOME_ERROR, FailureClass.FAILURE_CLASS_SETUP_FAILED);
    Job passed = ended(Outcome.OUTCOME_PASSED, Verdict.VERDICT_MET, true).build();
    assertThat(new ReviewComparison(unverified, unverified).isConclusive()).isFalse();
    assertThat(new ReviewComparison(late, late).isConclusive()).isFalse();
    assertThat(new ReviewComparison(broken, broken).isConclusive()).isTrue();
    assertThat(new ReviewComparison(unverified, passed).isConclusive()).isTrue();
  }
}
