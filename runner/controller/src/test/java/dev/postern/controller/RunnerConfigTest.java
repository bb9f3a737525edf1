package dev.postern.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.controller.admission.Profile;
import dev.postern.controller.sandbox.local.LocalConfig;
import dev.postern.support.config.Section;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunnerConfigTest {
  @Test
  void theCommentedFileIsValid() {
    Path file = Path.of(System.getProperty("postern.checkout"), "conf/runner.conf");

    RunnerConfig config = RunnerConfig.from(Section.read(file), Optional.empty(), file);

    assertThat(config.profiles())
        .extracting(Profile::allow)
        .containsExactly(
            new Profile.Allow(
                false, false, false, List.of(), false, false, false, false, false, false));
    assertThat(config.driver()).isEqualTo(LocalConfig.from(Section.empty()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          driver = docker                                           | line 2: driver must be one of: kubernetes, local
          gateway = "https://gateway.example"                       | line 2: gateway must be HOST:PORT
          profiles.a.repositories = []                              | must list at least one
          profiles.a.repositories = ["git.example/a"]               | line 2: repositories must be a git URL
          profiles.a { repositories = ["*"], git.token = hunter2 }  | line 2: token has type STRING
          approvals.quota = lots                                    | line 2
          profiles.a { repositories = ["*"], egress.hosts = [] }    | line 2: egress needs the kubernetes driver
          """)
  void aMistakeIsNamed(String line, String message) {
    Section file =
        Section.parse(
            "runner.conf", "gateway = \"gateway.example:1\", driver = local\n" + line, Path.of(""));

    assertThatThrownBy(() -> RunnerConfig.from(file, Optional.empty(), Path.of("")))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }
}
