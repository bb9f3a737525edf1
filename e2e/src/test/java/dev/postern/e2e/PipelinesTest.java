package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import dev.postern.e2e.support.Till;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The commands of the GitHub Action and the GitLab job, run as their runners would. Neither service
 * is here.
 */
class PipelinesTest {
  @Test
  @Tag("long")
  void bothReviewTheCommitThatTheyAreGiven(@TempDir Path directory) throws Exception {
    Repo app =
        Till.at(
            directory.resolve("app"),
            "requirements: [{id: sum, steps: [click: {text: Add two}, expect: {text: 'Total: 12'}]}]");
    String branch = "it's-$(odd)";
    app.git("branch", branch);
    try (Deployment deployment = new Deployment(directory)) {
      deployment.configureRunner("policy = open\nprofiles.all.repositories = [\"*\"]");
      deployment.startRunner(deployment.token("enrol"));
      Map<String, String> variables =
          new HashMap<>(
              Map.of(
                  "PATH",
                  Postern.BUILT.getParent() + ":" + System.getenv("PATH"),
                  "POSTERN_TOKEN",
                  deployment.token("api"),
                  "POSTERN_GATEWAY",
                  deployment.url(),
                  "POSTERN_POOL",
                  "default"));
      variables.putAll(
          Map.of(
              "SOURCE",
              app.url(),
              "REF",
              branch,
              "COMMIT",
              app.git("rev-parse", "HEAD"),
              "BASE",
              "",
              "OUT",
              "github",
              "GITHUB_STEP_SUMMARY",
              "summary.md"));
      variables.putAll(
          Map.of(
              "CI_PROJECT_URL",
              app.url(),
              "CI_MERGE_REQUEST_REF_PATH",
              branch,
              "CI_COMMIT_SHA",
              app.git("rev-parse", "HEAD"),
              "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
              "main"));

      Shell.Result action =
          Shell.start(
                  directory, variables, Shell.CHECKOUT.resolve("integrations/github-action/review"))
              .await();
      assertThat(action.exitCode()).as(action.toString()).isEqualTo(1);
      assertThat(directory.resolve("summary.md")).content().contains("    unmet");
      assertThat(directory.resolve("github/report.html")).exists();

      String script =
          Files.readString(Shell.CHECKOUT.resolve("integrations/gitlab-ci.yml"))
              .replaceFirst("(?s).*- \\|\n(.*?)\n  \\w.*", "$1");
      Shell.Result job = Shell.start(directory, variables, "sh", "-ec", script).await();
      assertThat(job.exitCode()).as(job.toString()).isEqualTo(1);
      assertThat(directory.resolve("postern-report/junit.xml"))
          .content()
          .contains("<failure", "sum");
    }
    assertThat(
            Shell.run(
                directory,
                "bash",
                "-c",
                "source <(\"$0\" completion); COMP_WORDS=(postern repos im); COMP_LINE='postern repos im'; COMP_CWORD=2; _complete_postern; echo \"${COMPREPLY[@]}\"",
                Postern.BUILT))
        .isEqualTo("import");
  }
}
