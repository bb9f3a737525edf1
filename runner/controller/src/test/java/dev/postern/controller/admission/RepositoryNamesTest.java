package dev.postern.controller.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.JobSpec;
import dev.postern.support.config.Section;
import dev.postern.support.job.JobFailure;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No spelling of a repository that a narrow profile lists gets a wider profile. */
class RepositoryNamesTest {
  private final Admission admission =
      new Admission(
          List.of(
              profile("all", "*"),
              profile("wide", "https://git.example:443/%68%72/*.git"),
              profile("narrow", "https://git.example/hr/Payroll")));

  private static Profile profile(String name, String pattern) {
    return Profile.from(
        name,
        Section.parse(name, "repositories = [\"" + pattern + "\"]", Path.of("")),
        Path.of(""),
        List.of());
  }

  private String profileOf(String url) throws JobFailure {
    JobSpec.Builder spec = JobSpec.newBuilder();
    spec.getSourceBuilder().getGitBuilder().setUrl(url);
    return admission.admit(spec.build()).name();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://git.example/hr/%70ayroll",
        "https://git.example/HR/PAYROLL.GIT",
        "https://git.example./hr/payroll",
        "https://git.example:00443/hr/payroll",
        "https://git.example/hr./payroll.%20",
        "https://git.example/hr/payroll.git/.git/",
        "https://git.example/hr/payroll.%67it"
      })
  void anotherSpellingGetsTheSameProfile(String url) throws JobFailure {
    assertThat(profileOf(url)).isEqualTo("narrow");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git@git.example:hr/payroll.git",
        "ssh://me@git.example:2222/hr/payroll",
        "http://git.example/hr/payroll"
      })
  void anotherTransportIsRefused(String url) throws JobFailure {
    assertThatThrownBy(() -> profileOf(url))
        .hasMessageContaining("only over another scheme or port");
    assertThat(profileOf(url.replace("git.example", "other.example"))).isEqualTo("all");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%%370ayroll", "payroll%3f", "payroll%c0%af"})
  void anEscapeThatServersReadDifferentlyIsRefused(String name) {
    assertThatThrownBy(() -> profileOf("https://git.example/hr/" + name))
        .hasMessageContaining("nor an escape for one");
  }
}
