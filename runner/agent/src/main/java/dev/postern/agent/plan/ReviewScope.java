package dev.postern.agent.plan;

import dev.postern.proto.Explore;
import dev.postern.proto.Settings;
import dev.postern.proto.Weight;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.ProjectFile;

/**
 * Decides what a review checks beside its requirements. What the base sets counts, and elsewhere a
 * branch can add and never take away.
 */
final class ReviewScope {
  private static final int DEFAULT_PAGES = 20;

  private ReviewScope() {}

  /**
   * Returns the settings with tests, explore and changes decided.
   *
   * @param settings the branch's, joined with the job's
   * @param trusted the base's, joined with the job's; the same as {@code settings} without a base
   */
  static Settings decide(Settings settings, Settings trusted, boolean hasBase) {
    Settings.Builder decided = settings.toBuilder();
    if (trusted.hasTests()) {
      decided.setTests(trusted.getTests());
    }
    // Tests say which pages there should be. A branch's own would excuse the page that it broke.
    String missingPage = Builtin.MISSING_PAGE.key();
    if (ProjectFile.hasTests(trusted) && !settings.containsChecks(missingPage)) {
      decided.putChecks(missingPage, Weight.WEIGHT_OFF);
    }
    boolean nothingElse = trusted.getRequirementsCount() == 0 && !ProjectFile.hasTests(trusted);
    Explore explore = trusted.getExplore();
    if (!trusted.hasExplore()) {
      explore =
          nothingElse
              ? Explore.newBuilder()
                  .setPages(Math.max(DEFAULT_PAGES, settings.getExplore().getPages()))
                  .build()
              : settings.hasExplore()
                  ? settings.getExplore()
                  : Explore.newBuilder().setEnabled(false).build();
    }
    boolean changes =
        trusted.hasChanges() ? trusted.getChanges() : nothingElse || settings.getChanges();
    return decided
        .setExplore(
            explore.toBuilder()
                .setEnabled(!explore.hasEnabled() || explore.getEnabled())
                .setPages(explore.hasPages() ? explore.getPages() : DEFAULT_PAGES))
        .setChanges(changes && hasBase)
        .build();
  }

  /** The part of the settings that must be the same for a commit and its merge base. */
  static Settings checksOf(Settings settings) {
    return withChecks(Settings.getDefaultInstance(), settings);
  }

  static Settings withChecks(Settings settings, Settings checks) {
    return settings.toBuilder()
        .clearRecord()
        .clearRequirements()
        .addAllRequirements(checks.getRequirementsList())
        .clearChecks()
        .putAllChecks(checks.getChecksMap())
        .setTests(checks.getTests())
        .setExplore(checks.getExplore())
        .setChanges(true)
        .build();
  }
}
