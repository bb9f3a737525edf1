package dev.postern.controller.changes;

import dev.postern.document.Labels;
import dev.postern.proto.Failure;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Base;
import dev.postern.proto.agent.Observation;
import dev.postern.proto.state.Comparison;
import dev.postern.proto.state.Conclusion;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.Findings;
import java.util.List;
import java.util.Optional;

/** Adds to a review's conclusion what its base has shown. The outcome stays as it is. */
public final class BaseFindings {
  /** Before the names of the base's logs. */
  public static final String PREFIX = "base-";

  private BaseFindings() {}

  /** {@code kept} is true if an earlier job ran the base. */
  static Conclusion compared(
      Comparison comparison, Observation base, ObservationDiff diff, boolean kept) {
    Conclusion.Builder whole = comparison.getReview().toBuilder().addAllChanges(diff.changes());
    for (Finding.Builder finding : whole.getFindingsBuilderList()) {
      finding.setOnBase(base.getVerdictsOrDefault(finding.getId(), Verdict.VERDICT_UNSPECIFIED));
      Optional<Builtin> check = Builtin.withId(finding.getId()).filter(Builtin.CHECKS::contains);
      if (check.isPresent() && finding.getVerdict() == Verdict.VERDICT_UNMET) {
        // Some checks are listed only where they found something.
        finding.setOnBase(base.getVerdictsOrDefault(finding.getId(), Verdict.VERDICT_MET));
        if (finding.getOnBase() == Verdict.VERDICT_UNMET) {
          String news =
              diff.hasWorsened(check.get())
                  ? "Some of this is new; see the changes."
                  : "None of this is new.";
          finding
              .setSummary((news + " " + finding.getSummary()).strip())
              .setDetail(news + "\n" + finding.getDetail());
        }
      }
    }
    int count = diff.changes().size();
    String summary =
        (count == 0
                ? "No change was seen"
                : count == 1 ? "1 change was seen" : count + " changes were seen")
            + " against "
            + nameOf(comparison.getBase())
            + (kept ? ", which an earlier job ran." : ".")
            + (diff.leftLinks() ? " Pages beyond the limit of exploring were not compared." : "")
            + (diff.wasCut() ? " The list ends there, at its limit." : "")
            + (diff.uncompared() == 0
                ? ""
                : " Pages that could not be compared in full: " + diff.uncompared() + ".");
    Verdict verdict = diff.uncompared() == 0 ? Verdict.VERDICT_MET : Verdict.VERDICT_UNVERIFIED;
    return whole.addFindings(Findings.unquoted(Builtin.BASE.finding(verdict), summary)).build();
  }

  /** For a review that has no merge base to run. */
  public static Conclusion withoutBase(Conclusion review, Base base) {
    return review.toBuilder()
        .addFindings(
            Findings.unquoted(
                Builtin.BASE.finding(Verdict.VERDICT_UNVERIFIED),
                "Nothing was compared. " + base.getProblem()))
        .build();
  }

  /**
   * {@code logs} are the names of the base's, and {@code seen} are the secrets that its browser
   * saw.
   */
  public static Conclusion failed(
      Comparison comparison, Failure failure, List<String> logs, List<String> seen) {
    String summary =
        "Nothing was compared, because the review of %s ended with %s%s. "
            .formatted(
                nameOf(comparison.getBase()),
                Labels.of(failure.getFailureClass()),
                failure.getPhase() == Phase.PHASE_BASE
                    ? ""
                    : " in the " + Labels.of(failure.getPhase()) + " phase");
    return comparison.getReview().toBuilder()
        .addAllSeenSecrets(seen)
        .addFindings(
            Builtin.BASE
                .finding(Verdict.VERDICT_UNVERIFIED)
                .setSummary((summary + failure.getSummary()).strip())
                .setDetail((summary + failure.getMessage()).strip())
                .addAllEvidence(logs))
        .build();
  }

  /** An upload's id means nothing to a reader. */
  private static String nameOf(Base base) {
    return base.getCommit().matches("\\p{XDigit}{40}")
        ? "the merge base " + base.getCommit().substring(0, 12)
        : "the base";
  }
}
