package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.BuggyShop;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * The commands of the GitHub Action and the GitLab job, run as their runners would. Neither service
 * is here. Main requires a sum that is wrong, and the branch has removed that requirement.
 */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PipelinesTest {
  private static final Pattern VARIABLE = Pattern.compile("(?m)^ +([A-Z0-9_]+): (.*)$");
  private static final Pattern EXPRESSION = Pattern.compile("\\$\\{\\{ (.*?) }}");
  private static final Pattern FORMAT = Pattern.compile("(\\S+) && format\\('(.*)', (\\S+)\\)");
  private static final String BRANCH = "it's-$(odd)";

  private Path directory;
  private Repo app;
  private String head;
  private Deployment deployment;
  private String token;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    directory = temporary;
    app =
        BuggyShop.at(
            directory.resolve("acme/app"),
            "requirements: [{id: sum, steps: [click: {text: Add two}, expect: {text: 'Total: 12'}]}]");
    app.git("checkout", "--quiet", "-b", "prose");
    app.write("postern.yaml", "requirements: [{id: nice, text: It needs a model}]").commit();
    app.git("checkout", "--quiet", "-b", BRANCH);
    head = app.write("postern.yaml", BuggyShop.SETTINGS).commit().git("rev-parse", "HEAD");
    app.git("update-ref", "refs/pull/7/head", head);
    app.git("update-ref", "refs/merge-requests/7/head", head);
    // Git takes a tag before a branch of the same name.
    app.git("tag", "main");
    deployment = new Deployment(directory);
    deployment.configureRunner(
        "policy = open\nprofiles.all.repositories = [\"file://" + directory + "/acme/*\"]");
    deployment.startRunner(deployment.token("enrol"));
    token = deployment.token("api");
  }

  @AfterAll
  void stop() throws IOException {
    deployment.close();
  }

  @Test
  void theActionReviewsAPullRequestByItsBase() throws Exception {
    assertUnmet(action(pull("main")));
    assertThat(directory.resolve("summary.md")).content().contains("    unmet");
    assertThat(directory.resolve("github/report.html")).exists();
  }

  @Test
  void theActionReviewsAStackedPullRequestByTheStacksBase() throws Exception {
    Map<String, String> stacked = pull(BRANCH);
    stacked.put("github.event.pull_request.stack.base.ref", "main");
    assertUnmet(action(stacked));
  }

  @Test
  void theActionReviewsAMergeGroupByItsBase() throws Exception {
    assertUnmet(
        action(
            Map.of(
                "github.ref",
                "refs/heads/" + BRANCH,
                "github.sha",
                head,
                "github.event.merge_group.base_ref",
                "refs/heads/main")));
  }

  @Test
  void aForksGitLabPipelineFetchesFromTheParent() throws Exception {
    assertUnmet(
        gitLab(Map.of("CI_PROJECT_URL", BuggyShop.at(directory.resolve("acme/fork"), "").url())));
    assertThat(directory.resolve("postern-report/junit.xml")).content().contains("<failure", "sum");
  }

  @Test
  void neitherPassesWithoutAVerdict() throws Exception {
    Shell.Result unverified = action(pull("prose"));
    assertThat(unverified.exitCode()).as(unverified.toString()).isEqualTo(2);
    assertThat(unverified.out()).contains("unverified");

    Shell.Result refused = gitLab(Map.of("CI_MERGE_REQUEST_PROJECT_URL", "file:///other/app"));
    assertThat(refused.exitCode()).as(refused.toString()).isEqualTo(2);
    assertThat(directory.resolve("postern-report/junit.xml")).content().contains("<error");

    Map<String, String> ofFork = pull(BRANCH);
    ofFork.put("inputs.token", "");
    assertThat(action(ofFork).exitCode()).as("a fork's workflow has no secrets").isNotZero();
    Shell.Result inFork = gitLab(Map.of("POSTERN_GATEWAY", "", "POSTERN_TOKEN", ""));
    assertThat(inFork.exitCode()).as(inFork.toString()).isEqualTo(64);
  }

  @Test
  void theShellCompletesASubcommand() throws Exception {
    assertThat(
            Shell.run(
                directory,
                "bash",
                "-c",
                "source <(\"$0\" completion); COMP_WORDS=(postern repos im); COMP_LINE='postern repos im'; COMP_CWORD=2; _complete_postern; echo \"${COMPREPLY[@]}\"",
                Postern.BUILT))
        .isEqualTo("import");
  }

  private static void assertUnmet(Shell.Result result) {
    assertThat(result.exitCode()).as(result.toString()).isEqualTo(1);
    assertThat(result.out()).containsPattern("unmet +sum");
  }

  private Map<String, String> pull(String base) {
    return new HashMap<>(
        Map.of(
            "github.ref",
            "refs/pull/7/merge",
            "github.base_ref",
            base,
            "github.event.pull_request",
            "Object",
            "github.event.pull_request.number",
            "7",
            "github.event.pull_request.head.sha",
            head,
            "github.event.pull_request.base.ref",
            base));
  }

  /** Runs the Action's step with the variables that action.yml makes of these contexts. */
  private Shell.Result action(Map<String, String> event) throws Exception {
    Map<String, String> contexts =
        new HashMap<>(
            Map.of(
                "inputs.gateway",
                deployment.url(),
                "inputs.token",
                token,
                "inputs.out",
                "github",
                "github.server_url",
                "file://" + directory,
                "github.repository",
                "acme/app"));
    contexts.putAll(event);
    Path action = Shell.CHECKOUT.resolve("integrations/github-action");
    Map<String, String> variables = new HashMap<>(Map.of("GITHUB_STEP_SUMMARY", "summary.md"));
    VARIABLE
        .matcher(Files.readString(action.resolve("action.yml")))
        .results()
        .forEach(line ->
            variables.put(
                line.group(1),
                EXPRESSION
                    .matcher(line.group(2))
                    .replaceAll(
                        found -> Matcher.quoteReplacement(evaluate(found.group(1), contexts)))));
    return run(variables, action.resolve("review"));
  }

  /** A fake of GitHub's expressions, which knows only the forms that action.yml has. */
  private static String evaluate(String expression, Map<String, String> contexts) {
    return Stream.of(expression.split(" \\|\\| "))
        .map(term -> {
          Matcher format = FORMAT.matcher(term);
          return format.matches() && contexts.containsKey(format.group(1))
              ? format.group(2).replace("{0}", contexts.getOrDefault(format.group(3), ""))
              : contexts.getOrDefault(term, "");
        })
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse("");
  }

  private Shell.Result gitLab(Map<String, String> more) throws Exception {
    Map<String, String> variables =
        new HashMap<>(
            Map.of(
                "POSTERN_TOKEN",
                token,
                "POSTERN_GATEWAY",
                deployment.url(),
                "CI_MERGE_REQUEST_PROJECT_URL",
                app.url(),
                "CI_MERGE_REQUEST_REF_PATH",
                "refs/merge-requests/7/head",
                "CI_COMMIT_SHA",
                head,
                "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
                "main"));
    variables.putAll(more);
    return run(
        variables,
        "sh",
        "-ec",
        Files.readString(Shell.CHECKOUT.resolve("integrations/gitlab-ci.yml"))
            .replaceFirst("(?s).*- \\|\n(.*?)\n  \\w.*", "$1"));
  }

  private Shell.Result run(Map<String, String> variables, Object... command) throws Exception {
    variables.put("PATH", Postern.BUILT.getParent() + ":" + System.getenv("PATH"));
    return Shell.start(directory, variables, command).await();
  }
}
