package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.BuggyShop;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.FakeGitHub;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * From a pull request to a check run, with a fake GitHub. The cluster's PullRequestTest has it in a
 * pod.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("second-lane")
class GitHubTest {
  private static final String SUM =
      "requirements: [{id: sum, steps: [click: {text: Add two}, expect: {text: 'Total: 12'}]}]\n";
  private Path directory;
  private FakeGitHub github;
  private Deployment deployment;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    directory = temporary;
    github = new FakeGitHub("127.0.0.1", directory.resolve("github"));
    deployment =
        new Deployment(
            directory,
            Map.of(),
            """
            publicUrl = "https://gateway.example"
            github { url = "%s", appId = %s, privateKey = "%s", webhookSecret = "%s" }
            """
                .formatted(github.url(), FakeGitHub.APP, github.key, github.webhookSecret));
    assertThat(deployment.administer("github", "link", "ACME").out()).contains("of acme: acme.");
    Files.writeString(
        directory.resolve("policy.conf"),
        """
        findings = redacted
        rules = [{ name = pictures, when = "artifact.kind == 'screenshot'", action = hold }, { name = rest, when = "destination != 'model'", action = allow }]\
        """);
    deployment.configureRunner(
        """
        policy = policy.conf
        profiles.all { repositories = ["%s/*"], git.fromGateway = true, allow { variables = true, commands = true, fixes = true, forkSecrets = true } }\
        """
            .formatted(github.url()));
    deployment.startRunner(deployment.token("enrol"));
  }

  @AfterEach
  void wasPolite() throws IOException {
    assertThat(github.complaints).isEmpty();
    assertThat(github.tokens).noneMatch(token -> logs().contains(token.secret()));
  }

  private String logs() {
    try {
      return deployment.gateway().err() + deployment.runner().err();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @AfterAll
  void stop() throws IOException {
    deployment.close();
    github.close();
  }

  @CanIgnoreReturnValue
  private String send(String type, JsonNode event) throws Exception {
    return github.deliver(deployment.url(), type, event, github.webhookSecret);
  }

  @Test
  void aPullRequestIsReviewedByItsBaseFixedAndReviewedAgain() throws Exception {
    Repo app = BuggyShop.at(github.repository("acme/till"), BuggyShop.SETTINGS + SUM);
    app.git("checkout", "--quiet", "cart");
    String head = app.write("postern.yaml", BuggyShop.SETTINGS).commit().git("rev-parse", "HEAD");
    app.git("checkout", "--quiet", "main");
    ObjectNode opened = FakeGitHub.pull("opened", "acme/till", 1, "cart", head, false);
    assertThat(github.deliver(deployment.url(), "pull_request", opened, "another secret"))
        .endsWith("401");
    assertThat(
            send(
                "pull_request", FakeGitHub.pull("opened", "stranger/till", 1, "cart", head, false)))
        .contains("belongs to no tenant")
        .endsWith("409");
    github.faults.add("limit");
    assertThat(send("pull_request", opened))
        .endsWith("200")
        .isEqualTo(send("pull_request", opened));

    JsonNode run = github.completed(head, 1);
    String job = run.get("external_id").asString();
    assertThat(run.get("conclusion").asString()).isEqualTo("failure");
    assertThat(run.at("/output/text").asString())
        .contains("**unmet** ` sum `", "Step 2:", "Total: 12")
        .doesNotContain("Evidence");
    assertThat(run.at("/output/summary").asString())
        .contains(
            "held at the runner: 1",
            "postern review " + github.url() + "/acme/till --ref refs/heads/cart",
            "--commit " + head);
    assertThat(github.tokens).noneMatch(token -> token.permission().equals("contents:write"));

    Postern.in(directory)
        .run(
            "approvals",
            "approve",
            "--job",
            job,
            "--reason",
            "Only a till",
            "--data",
            deployment.runnerData());
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(github.completed(head, 1).at("/output/text").asString())
                .contains("[` sum-unmet.png `](https://gateway.example/jobs/" + job));

    github.faults.add("lose");
    send("check_run", FakeGitHub.event("check_run", "rerequested", "acme/till", run));
    assertThat(github.completed(head, 2).get("external_id").asString()).isNotEqualTo(job);

    Shell.Result fix =
        deployment.call(
            "fix",
            github.url() + "/acme/till",
            "--ref",
            "cart",
            "--patch",
            Files.writeString(directory.resolve("fix.patch"), BuggyShop.PATCH));
    assertThat(fix.exitCode()).as(fix.toString()).isZero();
    assertThat(github.tokens)
        .filteredOn(token -> token.permission().equals("contents:write"))
        .extracting(FakeGitHub.Token::repository)
        .containsExactly("acme/till");
    String fixed = app.git("rev-parse", "cart");
    send("pull_request", FakeGitHub.pull("synchronize", "acme/till", 1, "cart", fixed, false));
    assertThat(github.completed(fixed, 1).get("conclusion").asString()).isEqualTo("success");
    assertThat(send("pull_request", opened.put("late", true))).contains("A later event");

    var _ = BuggyShop.at(github.repository("stranger/till"), "");
    assertThat(deployment.call("review", github.url() + "/stranger/till").out())
        .contains("stranger is not linked to this tenant");
  }

  @Test
  void aPassAgainstAWeakBaseDoesNotStandForMain() throws Exception {
    Repo app = BuggyShop.at(github.repository("acme/bases"), SUM);
    app.git("checkout", "--quiet", "cart");
    String head = app.write("postern.yaml", BuggyShop.SETTINGS).commit().git("rev-parse", "HEAD");
    app.git("branch", "weak&#1");
    ObjectNode toWeak = FakeGitHub.pull("opened", "acme/bases", 2, "cart", head, false);
    toWeak.withObject("/pull_request/base").put("ref", "weak&#1");
    send("pull_request", FakeGitHub.pull("opened", "acme/bases", 1, "cart", head, false));
    Shell.eventually().until(() -> github.runsOn(head).size() == 1);
    github.faults.add("lose");
    send("pull_request", toWeak);

    assertThat(github.completed(head, 2).get("conclusion").asString()).isEqualTo("success");
    assertThat(github.allowsMerge(head, "Postern")).isFalse();
    assertThat(github.allowsMerge(head, "Postern (weak&#1)")).isTrue();
    Shell.eventually().until(() -> github.runsOn(head).getFirst().has("conclusion"));
    JsonNode forMain = github.newest(head, "Postern").orElseThrow();
    assertThat(forMain.get("conclusion").asString()).isEqualTo("failure");

    send("check_run", FakeGitHub.event("check_run", "rerequested", "acme/bases", forMain));
    JsonNode again = github.completed(head, 3);
    assertThat(again.get("name").asString()).isEqualTo("Postern");
    assertThat(again.toString()).contains("\"failure\"", "--base refs/heads/main");
  }

  @Test
  void aMergeGroupIsReviewedByItsBase() throws Exception {
    Repo app = BuggyShop.at(github.repository("acme/queue"), "# queue\n" + SUM);
    String branch = "gh-readonly-queue/main/pr-1-" + app.git("rev-parse", "main");
    app.git("checkout", "--quiet", "-b", branch);
    String head = app.write("postern.yaml", BuggyShop.SETTINGS).commit().git("rev-parse", "HEAD");
    var group =
        Map.of("head_sha", head, "head_ref", "refs/heads/" + branch, "base_ref", "refs/heads/main");
    assertThat(
            send(
                "merge_group",
                FakeGitHub.event("merge_group", "checks_requested", "acme/queue", group)))
        .contains("The review is job");

    JsonNode run = github.completed(head, 1);
    assertThat(run.get("name").asString()).isEqualTo("Postern");
    assertThat(run.toString()).contains("\"failure\"", "**unmet** ` sum `");
  }

  @Test
  void aBranchThatCrashesTheBrowserCannotBeMerged() throws Exception {
    Repo app = Repo.app(github.repository("acme/crash"), "");
    app.git("checkout", "--quiet", "-b", "huge");
    // V8 ends its process when it cannot make an array this long.
    app.write("index.html", "<script>'x'.repeat(2 ** 27 + 9).split('')</script>");
    String head = app.commit().git("rev-parse", "HEAD");
    send("pull_request", FakeGitHub.pull("opened", "acme/crash", 1, "huge", head, false));

    assertThat(github.completed(head, 1).toString())
        .contains("\"action_required\"", "browser-crashed")
        .doesNotContain("no fault of this change");
    assertThat(github.allowsMerge(head, "Postern")).isFalse();
  }

  @Test
  void aBranchThatOnlySaysItsPortIsTakenFails() throws Exception {
    Repo app =
        Repo.app(
            github.repository("acme/port"),
            "start: echo \"listen EADDRINUSE 127.0.0.1:$PORT\"; exit 1");
    String head = app.git("rev-parse", "HEAD");
    send("pull_request", FakeGitHub.pull("opened", "acme/port", 1, "main", head, false));

    assertThat(github.completed(head, 1).toString()).contains("\"failure\"", "app-exited");
    assertThat(github.allowsMerge(head, "Postern")).isFalse();
  }

  @Test
  void aPushDuringAnOutageGetsItsCheck() throws Exception {
    String head = Repo.app(github.repository("acme/outage"), "# outage").git("rev-parse", "HEAD");
    deployment.gateway().close();
    assertThat(
            send(
                "pull_request",
                FakeGitHub.pull("synchronize", "acme/outage", 1, "main", head, false)))
        .isEqualTo("000");
    deployment.startGateway();

    assertThat(github.completed(head, 1).get("conclusion").asString()).isEqualTo("success");
  }

  @Test
  void aPushSupersedesAForkGetsNoSecretAndAPlatformFailureBlocks() throws Exception {
    Repo app = Repo.app(github.repository("acme/shop"), "");
    String url = github.url() + "/acme/shop";
    assertThat(
            deployment
                .manage(
                    "repos",
                    "set",
                    "shop",
                    "--url",
                    url,
                    "--pool",
                    "empty",
                    "--setup",
                    "test -z \"$API_KEY\"")
                .out())
        .contains("setup: ");
    assertThat(
            deployment
                .manage(
                    "repos",
                    "import",
                    "shop",
                    Files.writeString(
                        directory.resolve(".env"), "\uFEFFexport API_KEY='stored-key'\r\n"))
                .out())
        .isEqualTo("Set API_KEY.\n");
    String first = app.git("rev-parse", "HEAD");
    send("pull_request", FakeGitHub.pull("opened", "acme/shop", 2, "main", first, false));
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(github.runsOn(first).toString())
                .contains("queued", "no runner of the pool"));
    String byToken =
        deployment
            .post(
                "/v1/jobs",
                "{\"source\": {\"git\": {\"url\": \"" + url + "\", \"ref\": \"refs/heads/main\"}}}")
            .get("id")
            .asString();
    String second = app.write("a", "").commit().git("rev-parse", "HEAD");
    send("pull_request", FakeGitHub.pull("synchronize", "acme/shop", 2, "main", second, false));
    assertThat(github.completed(first, 1).toString()).contains("\"cancelled\"", "superseded");
    assertThat(deployment.post("/v1/jobs/" + byToken + "/cancel", "").has("supersededBy"))
        .as("a token's job on the same branch")
        .isFalse();
    var overtaken = FakeGitHub.pull("synchronize", "acme/shop", 2, "main", first, false);
    var closed = FakeGitHub.pull("closed", "acme/shop", 2, "main", second, false);
    closed
        .withObjectProperty("pull_request")
        .put("updated_at", Instant.now().plusSeconds(1).toString());
    send("pull_request", closed);
    assertThat(send("pull_request", overtaken)).contains("A later event");
    assertThat(github.completed(second, 1).get("conclusion").asString()).isEqualTo("cancelled");

    assertThat(deployment.manage("repos", "set", "shop", "--pool", "default").out())
        .contains("Secrets: API_KEY", "test -z");
    app.git("update-ref", "refs/pull/3/head", second);
    send("pull_request", FakeGitHub.pull("opened", "acme/shop", 3, "theirs", second, true));
    assertThat(github.completed(second, 2).get("conclusion").asString()).isEqualTo("success");
    send("pull_request", FakeGitHub.pull("opened", "acme/shop", 4, "main", second, false));
    assertThat(github.completed(second, 3).toString())
        .as("its own branch has the secret")
        .contains("\"failure\"", "setup-failed");

    github.tokens.removeIf(token ->
        token.repository().equals("acme/shop") && token.permission().startsWith("contents"));
    send("pull_request", FakeGitHub.pull("reopened", "acme/shop", 4, "main", second, false));
    assertThat(github.completed(second, 4).toString())
        .contains("\"action_required\"", "git-access-denied");
  }
}
