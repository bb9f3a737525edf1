package dev.postern.support.job;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.document.Yaml;
import dev.postern.proto.Finding;
import dev.postern.proto.Step;
import dev.postern.proto.Verdict;
import java.util.function.UnaryOperator;

/**
 * Writes a finding's summary, which leaves without a rule and so quotes nothing from the
 * application.
 */
public final class Findings {
  private Findings() {}

  /** For a description that quotes nothing, and so is both summary and detail. */
  @CanIgnoreReturnValue
  public static Finding.Builder unquoted(Finding.Builder finding, String description) {
    return finding.setSummary(description).setDetail(description);
  }

  /** Quotes the step as it was written, since its variables may hold what a page showed. */
  public static String summaryOf(Step step, Verdict verdict) {
    return (verdict == Verdict.VERDICT_UNMET
            ? "This did not hold: "
            : "This could not be checked: ")
        + Yaml.line(Redaction.of(step, UnaryOperator.identity()));
  }
}
