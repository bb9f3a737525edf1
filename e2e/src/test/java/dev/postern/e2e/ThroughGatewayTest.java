package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.GitServer;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Jobs that go wrong, through a real gateway and runner. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("second-lane")
class ThroughGatewayTest {
  private static final String GIT_TOKEN = "git-" + UUID.randomUUID();

  @TempDir static Path directory;
  private Deployment deployment;
  private GitServer git;

  @BeforeAll
  void start() throws Exception {
    git = new GitServer("127.0.0.1", directory.resolve("git"), GIT_TOKEN);
    deployment = new Deployment(directory.resolve("deployment"));
    deployment.configureRunner(
        """
        policy = open
        profiles.shop { repositories = ["%1$s/*"], git.token.file = "%2$s" }
        profiles.uploads { repositories = ["https://git.example/uploads"], allow.uploads = true }
        profiles.anonymous.repositories = ["%1$s/anonymous/*"]
        """
            .formatted(git.url(), Files.writeString(directory.resolve("token"), GIT_TOKEN + "\n")));
    deployment.startRunner(deployment.token("enrol"));
  }

  @AfterEach
  void nothingIsLeft() {
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(deployment.runnerData().resolve("sandboxes")).isEmptyDirectory());
    assertThat(Shell.processesWith(deployment.runnerData().resolve("sandboxes").toString()))
        .isEmpty();
  }

  @AfterAll
  void stop() throws IOException {
    deployment.close();
    git.close();
  }

  private String app(String settings) throws Exception {
    String name = UUID.randomUUID().toString();
    Repo.app(directory.resolve("git/" + name), settings.replace("\\n", "\n"));
    return git.url() + "/" + name;
  }

  @CanIgnoreReturnValue
  private JsonNode failure(String expected, String message, Object... arguments) throws Exception {
    Shell.Result review = deployment.call("review", "--json", arguments);
    assertThat(Postern.failure(review.json())).as(review.out()).isEqualTo(expected);
    assertThat(review.json().at("/failure/message").asString()).contains(message);
    assertThat(review.json().at("/failure/remedy").asString()).isNotBlank();
    assertThat(review.exitCode()).isEqualTo(2);
    return review.json();
  }

  /** Each would outlast the test's time limit if it were waited for. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          setup: exit 3                                                   | setup setup-failed      | exited with code 3
          setup: "false\\n\\n  true"                                      | setup setup-failed      | exited with code 1
          setup: kill 0                                                   | setup setup-failed      | exited with code 143
          start: no-such-program\\nhealth: { timeout: 1h }                | start app-exited        | was not found
          start: "true"\\nhealth: { timeout: 1h }                         | start app-exited        | exited with code 0
          start: sleep 3600\\nhealth: { timeout: 1s }                     | start app-unhealthy     | opened no port
          start: echo Application bundle generation failed; sleep 3600 | start build-failed | did not compile
          port: 1\\nrequirments: []                                       | checkout invalid-config | postern.yaml, line 2: unknown key "requirments"; did you mean "requirements"?
          directory: absent                                               | checkout invalid-config | no directory "absent"
          """)
  void aBrokenApplicationEndsPromptlyWithPhaseClassAndRemedy(
      String settings, String expected, String message) throws Exception {
    assertThat(failure(expected, message, app(settings)).get("outcome").asString())
        .isEqualTo("error");
  }

  @Test
  void aBadSourceIsNamed() throws Exception {
    failure("checkout repository-not-found", "/absent", git.url() + "/absent");
    failure("checkout commit-not-found", "\"absent\"", app(""), "--ref", "absent");
    failure("checkout git-access-denied", "/anonymous/app", git.url() + "/anonymous/app");
  }

  @Test
  void theRunnerAdmitsOnlyWhatAProfileAllows() throws Exception {
    failure("provision not-admitted", "https://git.example/other", "https://git.example/other.git");
    failure(
        "provision not-admitted",
        "allow.commands",
        app(""),
        "--config",
        Files.writeString(directory.resolve("own.yaml"), "start: id"));
  }

  @Test
  void aServiceOnThePortIsNeverTakenForTheApp() throws Exception {
    int taken = Shell.freePort();
    String service = "services: [{ start: node server.js, port: %d }]\\n".formatted(taken);
    failure("start port-in-use", "Port " + taken, app(service + "port: " + taken));
    failure(
        "start app-exited", "in use", app(service + "start: PORT=" + taken + " node server.js"));
  }

  @Test
  void aJobThatRunsOutOfTimeKeepsItsLog() throws Exception {
    JsonNode result =
        failure(
            "setup timeout",
            "setup phase",
            app("setup: echo so far; sleep 3600"),
            "--timeout",
            "12s");

    assertThat(result.get("outcome").asString()).isEqualTo("expired");
    assertThat(deployment.call("jobs", "logs", result.get("id").asString(), "setup").out())
        .endsWith("so far\n");
  }

  @Test
  void aLogIsCompleteAndInOrderAndTheAppsOwnPortIsFound() throws Exception {
    Shell.Result review =
        deployment.call(
            "review",
            "--json",
            app(
"""
                setup: i=0; while [ $i -lt 40000 ]; do echo $((i += 1)); echo $((i += 1)) >&2; done; printf end
                start: PORT=0 node server.js
                port: 9
                health: { timeout: 4s }
"""));

    assertThat(Postern.verdicts(review.json())).containsEntry("builtin.port", "unmet");
    assertThat(review.exitCode()).as(review.out()).isZero();
    assertThat(deployment.call("jobs", "logs", review.json().get("id").asString(), "setup").out())
        .endsWith(
            "\n"
                + IntStream.rangeClosed(1, 40_000)
                    .mapToObj(number -> number + "\n")
                    .collect(Collectors.joining())
                + "end");
  }

  @Test
  void artifactsWithTheSameBytesAllArrive() throws Exception {
    Shell.Result review =
        deployment.call(
            "review",
            "--json",
            app("requirements: [steps: [screenshot: one, screenshot: two, screenshot: three]]"));

    assertThat(review.exitCode()).as(review.toString()).isZero();
    List<String> digests =
        review
            .json()
            .get("artifacts")
            .valueStream()
            .filter(each -> each.get("name").asString().matches("(one|two|three).png"))
            .map(each -> each.get("sha256").asString())
            .toList();
    assertThat(digests).hasSize(3).containsOnly(digests.getFirst());
    assertThat(deployment.runner().err())
        .doesNotContain("another call is uploading", "a later call took over");
  }

  @Test
  void aBranchCannotWeakenTheRequirementsOfItsBase() throws Exception {
    Repo app =
        Repo.app(
            directory.resolve("git/based"),
            "requirements: [{ id: api, steps: [request: { path: /, contains: Hello }] }]");
    app.git("switch", "--create", "weaker");
    app.write("postern.yaml", "").write("index.html", "Goodbye").commit();

    Shell.Result review =
        deployment.call(
            "review", git.url() + "/based", "--ref", "weaker", "--base", "main", "--json");

    assertThat(review.exitCode()).isEqualTo(1);
    assertThat(Postern.verdicts(review.json())).containsEntry("api", "unmet");
  }

  @Test
  void aBlockingRequirementThatStaysUnverifiedIsNoPass() throws Exception {
    Shell.Result review =
        deployment.call(
            "review", app("requirements: [{ id: words, text: It looks right }]"), "--json");

    assertThat(review.exitCode()).isEqualTo(2);
    assertThat(Postern.verdicts(review.json())).containsEntry("words", "unverified");
    assertThat(review.json().has("failure")).isFalse();
  }

  @Test
  void aDirectoryWithChangesIsUploadedAndHeldToItsBase() throws Exception {
    Repo app =
        Repo.app(
                directory.resolve("working"),
                "requirements: [{ id: greets, steps: [expect: { text: Hello }] }]")
            .write(".gitattributes", "postern.yaml export-ignore")
            .commit()
            .write("postern.yaml", "")
            .write("index.html", "Goodbye");
    Shell.Result compared = deployment.call("compare", app.path(), "--base", "main");
    assertThat(compared.exitCode()).as(compared.toString()).isZero();
    assertThat(compared.out())
        .containsPattern("greets +unmet +unmet")
        .contains("The verdicts agree.");

    String snapshot = deployment.call("snapshot", app.path(), "--ref", "main").out().strip();
    assertThat(Postern.verdicts(deployment.call("review", snapshot, "--json").json()))
        .containsEntry("greets", "met");
    failure(
        "provision not-admitted", "allow.uploads", snapshot, "--repository", git.url() + "/web");
    assertThat(deployment.call("review", "snapshot:" + "0".repeat(64)).err())
        .contains("there is no snapshot");
  }
}
