package dev.postern.agent.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.agent.browser.access.StepAccess;
import dev.postern.agent.plan.Planner;
import dev.postern.agent.plan.ProjectFiles;
import dev.postern.agent.plan.ProjectSettings;
import dev.postern.agent.plan.StepAuthor;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.ProjectFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessRulesTest {
  private static final String REPOSITORY =
      """
      start: serve
      env: {WORD: tea}
      auth: {form: {password: "${KEY}"}}
      users:
        header: {token: "${KEY}"}
        cookie: {token: {cookie: sid, value: "${KEY}"}}
        stored: {storage: {local: {token: "${KEY}"}}}
      """;
  private static final Map<String, String> ENVIRONMENT =
      Map.of("KEY", "kept", "DEMO", "offered", "WORD", "tea", "NPM_TOKEN", "npm", "PORT", "3000");

  @TempDir Path checkout;
  private final Assignment.Builder assignment =
      Assignment.newBuilder().putSecrets("KEY", "kept").putCallerSecrets("DEMO", "offered");

  private StepAccess access(String job, StepAuthor author, boolean serverChosenByJob)
      throws Exception {
    assignment.setSettings(ProjectFile.parse("job", job));
    Settings settings =
        ProjectFile.overlay(ProjectFile.parse("own", REPOSITORY), assignment.getSettings());
    ProjectFiles files = new ProjectFiles(checkout);
    return new AccessRules(
            assignment.build(),
            new ProjectSettings(settings, Map.of(), author, serverChosenByJob),
            Planner.plan(settings, files),
            ENVIRONMENT)
        .access(files, List.of());
  }

  private static List<String> usersWithTheKey(StepAccess access) {
    return access.logins().entrySet().stream()
        .filter(login -> login.getValue().values().containsValue("kept"))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Test
  void aCallersStepsSeeWhatItBroughtAndWhatIsOffered() throws Exception {
    StepAccess access = access("env: {KEY: mine}", StepAuthor.CALLER, false);

    assertThat(access.steps().values())
        .isEqualTo(Map.of("KEY", "mine", "DEMO", "offered", "PORT", "3000"));
    assertThat(usersWithTheKey(access)).containsExactlyInAnyOrder("main", "header");
    assertThat(access.closedFiles()).isPresent();
  }

  @Test
  void whoeverMayReadTheFilesHasTheirVariablesAndNoMoreSecrets() throws Exception {
    assignment.setAllowFiles(true);

    StepAccess access = access("", StepAuthor.CALLER, false);

    assertThat(access.steps().values()).containsOnlyKeys("WORD", "DEMO", "PORT");
    assertThat(access.closedFiles()).isEmpty();
  }

  @Test
  void aJobsLoginsAreTheCallersBesideTheRepositorysSteps() throws Exception {
    StepAccess access =
        access("auth: {token: a}\nusers: {header: {token: b}}", StepAuthor.REPOSITORY, false);

    assertThat(access.steps().values()).isEqualTo(ENVIRONMENT);
    assertThat(usersWithTheKey(access)).containsExactlyInAnyOrder("cookie", "stored");
  }

  @Test
  void aServerThatTheJobChoseGetsNoSecretOfTheProfile() throws Exception {
    StepAccess access = access("port: 9229", StepAuthor.REPOSITORY, true);

    assertThat(access.steps().values()).containsOnlyKeys("WORD", "DEMO", "PORT");
    assertThat(usersWithTheKey(access)).isEmpty();
  }
}
