package dev.postern.controller.release;

import dev.postern.controller.masking.Scrubber;
import dev.postern.proto.Failure;
import dev.postern.proto.Finding;
import dev.postern.proto.Requirement;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.Failures;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.SettingsRules;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Cuts findings and failures down to what the policy releases. */
final class FindingFilter {
  static final int MAX_TEXT = 2000;

  private final boolean releasesText;
  private final Scrubber scrubber;
  private final List<Requirement> supplied;

  /** {@code supplied} are the requirements that the gateway sent, which it may have back. */
  FindingFilter(boolean releasesText, Scrubber scrubber, List<Requirement> supplied) {
    this.releasesText = releasesText;
    this.scrubber = scrubber;
    this.supplied = supplied;
  }

  Failure failure(Failure failure) {
    return Failures.of(failure.getPhase(), failure.getFailureClass(), text(failure.getMessage()));
  }

  List<Finding> findings(List<Finding> findings, Map<String, String> artifactIds) {
    return IntStream.range(0, findings.size())
        .mapToObj(index -> finding(findings.get(index), index, artifactIds))
        .toList();
  }

  private Finding finding(Finding finding, int index, Map<String, String> artifactIds) {
    Finding.Builder released =
        Finding.newBuilder()
            .setVerdict(finding.getVerdict())
            .setBlocking(finding.getBlocking())
            .setDetail(text(finding.getDetail()));
    Optional<Builtin> builtin = Builtin.withId(finding.getId());
    if (builtin.isPresent()) {
      released.setId(builtin.get().id()).setText(builtin.get().text());
    } else if (finding.getId().equals(SettingsRules.VALIDATION)) {
      released
          .setId(SettingsRules.VALIDATION)
          .setText("The project's validate command passes with the change");
    } else if (index < supplied.size()) {
      released
          .setId(ProjectFile.idOf(supplied.get(index), index))
          .setText(supplied.get(index).getText());
    } else {
      released
          .setId(
              releasesText
                  ? text(finding.getId())
                  : ProjectFile.idOf(Requirement.getDefaultInstance(), index))
          .setText(text(finding.getText()));
    }
    if (finding.hasStep()) {
      released.setStep(Math.clamp(finding.getStep(), 1, SettingsRules.MAX_STEPS));
    }
    finding.getEvidenceList().stream()
        .filter(artifactIds::containsKey)
        .map(artifactIds::get)
        .forEach(released::addEvidence);
    return released.build();
  }

  /** Masks before it cuts, so that a cut never leaves half a secret. */
  private String text(String raw) {
    if (!releasesText) {
      return "";
    }
    String masked = scrubber.text(raw);
    return masked.codePointCount(0, masked.length()) <= MAX_TEXT
        ? masked
        : masked.substring(0, masked.offsetByCodePoints(0, MAX_TEXT - 1)) + "…";
  }
}
