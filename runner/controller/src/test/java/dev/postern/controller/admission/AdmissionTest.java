package dev.postern.controller.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.UnknownFieldSet;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.PreviewSource;
import dev.postern.proto.Source;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.egress.Grant;
import dev.postern.support.config.Section;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.sandbox.AssignedSecrets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionTest {
  @TempDir Path directory;

  private Admission admission(String profiles) {
    Section file = Section.parse("runner.conf", profiles, directory);
    return new Admission(
        file.keys().stream()
            .map(name -> Profile.from(name, file.section(name), directory, List.of("node-22")))
            .toList());
  }

  private static JobSpec job(String url, String settings) {
    return JobSpec.newBuilder()
        .setSource(Source.newBuilder().setGit(GitSource.newBuilder().setUrl(url)))
        .setSettings(ProjectFile.parse("test", settings))
        .build();
  }

  @Test
  void theClosestPatternChoosesTheProfile() throws JobFailure {
    Admission admission =
        admission(
            """
            any.repositories = ["https://git.example/*"]
            shop.repositories = ["https://git.example/shop/*"]\
            """);

    assertThat(admission.admit(job("https://git.example/shop/web", "")).name()).isEqualTo("shop");
    assertThat(admission.admit(job("https://git.example/bank", "")).name()).isEqualTo("any");
    assertThatThrownBy(() -> admission.admit(job("https://other.example/shop", "")))
        .hasMessageContaining("No profile");
    assertThatThrownBy(() -> admission.admit(job("https://git.example/shop/../bank", "")))
        .hasMessageContaining("not valid");
  }

  private static JobSpec preview(String url) {
    return JobSpec.newBuilder()
        .setSource(Source.newBuilder().setPreview(PreviewSource.newBuilder().setUrl(url)))
        .build();
  }

  @ParameterizedTest
  @CsvSource({
    "https://api.corp.example, allow.otherOrigins",
    "http://pr-1.preview.example, allow.otherOrigins",
    "https://pr-1.preview.example:8443, allow.otherOrigins",
    "https://a.b.preview.example, allow.otherOrigins",
    "https://pr-1.preview.example.other.example, allow.otherOrigins",
    "https://pr-1.preview.example@other.example, not valid",
    "https://pr-1.preview.example/?token=x, not valid",
    "file:///etc, not valid"
  })
  void aPreviewNeedsAProfileThatListsItsOrigin(String url, String reason) throws JobFailure {
    Admission admission =
        admission(
            """
            plain { repositories = ["https://git.example/a"], egress.hosts = [api.corp.example] }
            shop { repositories = ["https://git.example/b"], allow.otherOrigins = ["https://*.preview.example"] }
            """);

    assertThat(admission.admit(preview("https://PR-12.preview.example:443/shop/")).name())
        .isEqualTo("shop");
    assertThatThrownBy(() -> admission.admit(preview(url))).hasMessageContaining(reason);
  }

  @Test
  void aPreviewGetsOnlyTheSecretsThatAreForCallers() throws JobFailure {
    Profile profile =
        admission(
                """
                p { repositories = ["*"], allow.otherOrigins = true, git.token.env = GIT
                    secrets { variables { KEY.env = KEY, LOGIN.env = LOGIN }, forCallers = [LOGIN] } }
                """)
            .named("p");

    var assignment =
        Assignments.of(
            preview("https://pr.example"),
            profile,
            Map.of("GIT", "git-token", "KEY", "api-key", "LOGIN", "password"));

    assertThat(AssignedSecrets.all(assignment))
        .filteredOn(secret -> !secret.isEmpty())
        .containsExactly("password");
  }

  @ParameterizedTest
  @CsvSource({"start: id, commands", "setup: id, commands", "'env: {A: b}', variables"})
  void whatAJobBringsIsOffUntilAllowed(String settings, String switchName) throws JobFailure {
    JobSpec job = job("https://git.example/a", settings);

    assertThatThrownBy(() -> admission("p.repositories = [\"*\"]").admit(job))
        .hasMessageContaining("allow." + switchName);
    assertThat(
            admission("p.repositories = [\"*\"], p.allow." + switchName + " = true")
                .admit(job)
                .name())
        .isEqualTo("p");
  }

  @Test
  void aJobFromALaterGatewayIsRefusedNotHalfDone() {
    JobSpec.Builder job = job("https://git.example/a", "").toBuilder();
    job.getSettingsBuilder()
        .setUnknownFields(
            UnknownFieldSet.newBuilder()
                .addField(99, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                .build());

    assertThatThrownBy(() -> admission("p.repositories = [\"*\"]").admit(job.build()))
        .hasMessageContaining("does not have");
  }

  @Test
  void secretsAreReadForEachJobAndTheProfilesWin() throws Exception {
    JobSpec job =
        job("https://git.example/a", "").toBuilder().putSecrets("KEY", "the job's").build();
    Profile profile =
        admission(
                "p { repositories = [\"*\"], allow.variables = true, git.token.env = TOKEN, secrets.variables.KEY { secret = shop, key = key } }")
            .admit(job);
    Map<String, String> environment = Map.of("TOKEN", "git token\n");

    assertThatThrownBy(() -> Assignments.of(job, profile, environment))
        .hasMessageContaining("the key key of the Secret shop does not exist");
    Files.writeString(Files.createDirectory(directory.resolve("shop")).resolve("key"), "rotated");
    Assignment assignment = Assignments.of(job, profile, environment);

    assertThat(assignment.getSecretsMap()).isEqualTo(Map.of("KEY", "rotated"));
    assertThat(AssignedSecrets.all(assignment)).contains("rotated", "git token");
  }

  @Test
  void theApplicationsGrantLacksTheGitServerAndTheRegistriesAndTheGatewayCannotListAnAddress()
      throws JobFailure {
    Profile profile =
        admission(
                "p { repositories = [\"*\", \"git@10.1.1.1:shop/*\"], registries.npm.url = \"https://npm.example\", egress.hosts = [api.example] }")
            .named("p");
    Grant application = EgressGrants.forApplication(profile, "a", Instant.EPOCH);
    assertThat(application.getHostsList()).containsExactly("api.example");
    assertThat(application.getNamesList()).containsExactly("npm.example");
    assertThat(EgressGrants.forPackages(profile, application).getHostsList())
        .containsExactly("api.example", "npm.example:443");
    Grant checkout = EgressGrants.forCheckout(profile, application, "https://10.2.2.2/a");
    assertThat(checkout.getHostsList()).endsWith("10.1.1.1:22", "10.2.2.2:443");
    assertThat(checkout.getPrivateRangesList()).containsExactly("10.1.1.1");
  }

  @Test
  void aCallerHasItsOwnSecretsAndTheOfferedOnes() throws JobFailure {
    JobSpec job =
        job("https://git.example/a", "").toBuilder().putSecrets("KEY", "the job's").build();
    Profile profile =
        admission(
                "p { repositories = [\"*\"], allow { variables = true, otherOrigins = [\"https://login.example\"] }, secrets { variables { KEY.env = KEY, DEMO.env = DEMO }, forCallers = [DEMO] } }")
            .admit(job);

    Assignment assignment = Assignments.of(job, profile, Map.of("KEY", "kept", "DEMO", "offered"));

    assertThat(assignment.getCallerSecretsMap())
        .isEqualTo(Map.of("KEY", "the job's", "DEMO", "offered"));
    assertThat(AssignedSecrets.all(assignment)).contains("the job's");
    assertThat(AssignedSecrets.withheld(assignment).getCallerSecretsMap()).isEmpty();
    assertThat(assignment.getAllowOtherOrigins()).isFalse();
    assertThat(assignment.getOtherOriginsList()).containsExactly("https://login.example");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "secrets.forCallers = [KEY] | lists KEY, which is not one of",
        "allow.otherOrigins = [\"https://*.example\"] | a list of origins",
        "allow.otherOrigins = [\"https://a.example/login\"] | a list of origins"
      })
  void anOfferThatMeansNothingIsRefused(String setting, String message) {
    assertThatThrownBy(() -> admission("p.repositories = [\"*\"]\np." + setting))
        .hasMessageContainingAll("line 2", message);
  }
}
