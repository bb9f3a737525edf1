package dev.postern.support.job;

import dev.postern.proto.Check;
import dev.postern.proto.CheckResult;
import dev.postern.proto.Phase;

/** Builds the results of the doctor's checks. */
public final class Checks {
  private Checks() {}

  public static Check ok(String name, String detail) {
    return of(name, CheckResult.CHECK_RESULT_OK, detail, "");
  }

  public static Check failed(String name, String detail, String remedy) {
    return of(name, CheckResult.CHECK_RESULT_FAILED, detail, remedy);
  }

  public static Check failed(String name, JobFailure failure) {
    return failed(
        name,
        failure.getMessage(),
        Failures.explain(failure.in(Phase.PHASE_PROVISION)).getRemedy());
  }

  public static Check skipped(String name, String detail, String remedy) {
    return of(name, CheckResult.CHECK_RESULT_SKIPPED, detail, remedy);
  }

  private static Check of(String name, CheckResult result, String detail, String remedy) {
    return Check.newBuilder()
        .setName(name)
        .setResult(result)
        .setDetail(detail)
        .setRemedy(remedy)
        .build();
  }
}
