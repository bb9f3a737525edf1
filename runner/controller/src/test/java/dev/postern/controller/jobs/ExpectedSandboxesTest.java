package dev.postern.controller.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.admission.Profile;
import dev.postern.proto.GitSource;
import dev.postern.proto.Service;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.config.Section;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExpectedSandboxesTest {
  private static final Profile PROFILE = profile("postgres:*");
  private static final Assignment JOB = job("shop");
  private static final Assignment WITH_DATABASE =
      JOB.toBuilder()
          .setRuntime("java-21")
          .addServices(Service.newBuilder().setImage("postgres").putEnv("PASSWORD", "an otter"))
          .build();

  private final ExpectedSandboxes expected = new ExpectedSandboxes();

  private static Profile profile(String image) {
    String text = "repositories = [\"*\"], serviceImages = [\"" + image + "\"]";
    return Profile.from("p", Section.parse("test", text, Path.of("")), Path.of(""), List.of());
  }

  private static Assignment job(String repository) {
    return Assignment.newBuilder()
        .setGit(GitSource.newBuilder().setUrl("https://git.example/" + repository))
        .setRuntime("node-22")
        .build();
  }

  @Test
  void theNextJobOfTheSameRepositoryAndProfileGetsTheServices() {
    expected.remember(PROFILE, WITH_DATABASE);

    assertThat(expected.addTo(JOB, PROFILE)).isEqualTo(WITH_DATABASE);
    assertThat(expected.addTo(job("other"), PROFILE)).isEqualTo(job("other"));
    assertThat(expected.addTo(JOB, profile("redis:*"))).isEqualTo(JOB);
  }

  @Test
  void aJobThatNeededNoneEndsTheGuess() {
    expected.remember(PROFILE, WITH_DATABASE);
    expected.remember(PROFILE, JOB);

    assertThat(expected.addTo(JOB, PROFILE)).isEqualTo(JOB);
  }

  @Test
  void servicesThatHoldASecretAreNotRemembered() {
    expected.remember(PROFILE, WITH_DATABASE.toBuilder().putSecrets("KEY", "otter").build());

    assertThat(expected.addTo(JOB, PROFILE)).isEqualTo(JOB);
  }
}
