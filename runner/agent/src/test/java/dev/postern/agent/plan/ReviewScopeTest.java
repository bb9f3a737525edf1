package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Settings;
import dev.postern.proto.Weight;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.ProjectFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReviewScopeTest {
  private static final String CHECKED = "requirements: [{steps: [goto: /]}]\n";

  private static String decided(String branch, String base) {
    Settings settings =
        ReviewScope.decide(
            ProjectFile.parse("branch", branch),
            ProjectFile.parse("base", base),
            /* hasBase= */ true);
    return (settings.getExplore().getEnabled()
            ? settings.getExplore().getPages() + " pages"
            : "no pages")
        + (settings.getExplore().getSkipCount() > 0 ? ", some skipped" : "")
        + (settings.getChanges() ? ", changes" : "");
  }

  @Test
  void exploringAndChangesAreOnWhenThereIsNothingElseToCheck() {
    assertThat(decided("", "")).isEqualTo("20 pages, changes");
    assertThat(decided(CHECKED, CHECKED)).isEqualTo("no pages");
    assertThat(decided("", "explore: false\nchanges: false")).isEqualTo("no pages");
    assertThat(
            ReviewScope.decide(
                    Settings.getDefaultInstance(),
                    Settings.getDefaultInstance(),
                    /* hasBase= */ false)
                .getChanges())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({"moved, e2e, moved", "e2e, false, e2e", "false, e2e, e2e"})
  void aBranchChoosesItsTestsAndCannotTurnThemOff(String branch, String base, String run) {
    Settings settings =
        ReviewScope.decide(
            ProjectFile.parse("branch", "tests: " + branch),
            ProjectFile.parse("base", "tests: " + base),
            /* hasBase= */ true);

    assertThat(settings.getTests().getPathsList()).containsExactly(run);
  }

  @Test
  void onlyTheBasesTestsExcuseAMissingHomePage() {
    Settings tested = ProjectFile.parse("branch", "tests: true");

    assertThat(
            Builtin.MISSING_PAGE.weightIn(ReviewScope.decide(tested, tested, /* hasBase= */ true)))
        .isEqualTo(Weight.WEIGHT_OFF);
    assertThat(
            Builtin.MISSING_PAGE.weightIn(
                ReviewScope.decide(tested, Settings.getDefaultInstance(), /* hasBase= */ true)))
        .isEqualTo(Weight.WEIGHT_BLOCKING);
  }

  @Test
  void aBranchCanAddToThemAndCannotTakeAway() {
    assertThat(decided("explore: {pages: 5}\nchanges: true", CHECKED))
        .isEqualTo("5 pages, changes");
    assertThat(decided("explore: true\nchanges: true", "explore: false\nchanges: false"))
        .isEqualTo("20 pages, changes");
    assertThat(decided("explore: {pages: 50}", "explore: {pages: 5, skip: [/cart]}"))
        .isEqualTo("50 pages, some skipped, changes");
    assertThat(decided("explore: {pages: 50}", "")).isEqualTo("50 pages, changes");
    assertThat(decided("explore: false\nchanges: false", "")).isEqualTo("20 pages, changes");
    assertThat(decided("explore: {pages: 1, skip: [/cart]}", CHECKED + "explore: true"))
        .isEqualTo("20 pages");
  }
}
