package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartRulesTest {
  @TempDir Path checkout;

  private static Settings settings(String keys) {
    return ProjectFile.parse("test", "{" + keys + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                   | ''                                  | false
          ''                   | 'setup: ""'                         | false
          directory: report    | directory: report                   | false
          start: node app.js   | directory: shop                     | false
          start: node app.js   | ''                                  | true
          directory: shop      | ''                                  | true
          ''                   | directory: report                   | true
          start: npx serve .   | start: npx serve ., directory: shop | true
          """)
  void onlyTheRepositoryMakesAFileServer(String own, String joined, boolean refused)
      throws IOException {
    for (String name :
        List.of("index.html", "report/index.html", "shop/server.js", "shop/package.json")) {
      Files.createDirectories(checkout.resolve(name).getParent());
      Files.writeString(checkout.resolve(name), "{}");
    }
    String refusal = "";
    try {
      StartRules.requireNoFileServer(
          settings(joined),
          Optional.of(settings(own)),
          new ProjectFiles(checkout),
          PlanInputs.NONE);
    } catch (JobFailure e) {
      refusal = e.summary();
    }

    assertThat(refusal.contains("allow.files")).isEqualTo(refused);
  }

  @ParameterizedTest
  @CsvSource({
    "compose: false, '', true",
    "env: {COMPOSE_PROFILES: docs}, '', true",
    "env: {COMPOSE_PROFILES: docs}, start: node app.js, false",
    "health: /, '', false"
  })
  void aJobsVariablesSteerOnlyWhatIsDetected(String job, String own, boolean steers) {
    Settings joined = ProjectFile.overlay(settings(own), settings(job));

    assertThat(StartRules.steersDetection(settings(job), joined)).isEqualTo(steers);
  }

  @ParameterizedTest
  @CsvSource({
    "port: 9229, true",
    "directory: examples, true",
    "health: /debug, true",
    "compose: false, true",
    "port: 3000, false",
    "health: {timeout: 5m}, false"
  })
  void aJobMayChooseAnotherServerWithNoCommand(String job, boolean chooses) {
    assertThat(StartRules.choosesServer(settings(job), settings("port: 3000"))).isEqualTo(chooses);
  }
}
