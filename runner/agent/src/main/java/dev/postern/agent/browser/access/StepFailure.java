package dev.postern.agent.browser.access;

import static java.util.Objects.requireNonNull;

import dev.postern.proto.Verdict;
import java.math.BigDecimal;
import java.time.Duration;

/** A step did not hold, or could not be tried. */
public final class StepFailure extends Exception {
  private static final long serialVersionUID = 1;

  private final Verdict verdict;

  private final String reason;

  private StepFailure(Verdict verdict, String detail, String reason) {
    super(detail);
    this.reason = reason;
    this.verdict = verdict;
  }

  public static StepFailure unmet(String detail) {
    return new StepFailure(Verdict.VERDICT_UNMET, detail, "");
  }

  public static StepFailure unverified(String detail) {
    return new StepFailure(Verdict.VERDICT_UNVERIFIED, detail, "");
  }

  /**
   * The step asks for more than the job has. {@code reason} quotes nothing from the application.
   */
  public static StepFailure refused(String reason) {
    return new StepFailure(Verdict.VERDICT_UNVERIFIED, reason, reason);
  }

  /** Says nothing about the application. {@code pending} may quote it. */
  public static StepFailure timedOut(Duration timeout, String pending) {
    String reason =
        "Time ran out after "
            + seconds(timeout)
            + "; a longer timeout can be set on the step or its requirement.";
    return new StepFailure(Verdict.VERDICT_UNVERIFIED, pending + " " + reason, reason);
  }

  /** As a finding gives a time, such as "1.5 s". */
  public static String seconds(Duration time) {
    return BigDecimal.valueOf(time.toMillis() / 100, 1).stripTrailingZeros().toPlainString() + " s";
  }

  /** With more in its detail, which may quote the application. */
  public StepFailure within(String before, String after) {
    return new StepFailure(verdict, before + detail() + after, reason);
  }

  /** What a summary may say of a refusal or a timeout; empty for any other failure. */
  public String reason() {
    return reason;
  }

  public Verdict verdict() {
    return verdict;
  }

  public String detail() {
    return requireNonNull(getMessage());
  }
}
