package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.ChangingShop;
import dev.postern.e2e.support.FakeGitHub;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A signed event from a fake GitHub, a review in a pod, and a completed check run. */
class PullRequestTest extends OnCluster {
  @Test
  void aPullRequestWithNoSettingsIsComparedWithItsBaseInPodsWithTheAppsToken() throws Exception {
    FakeGitHub github = fixture.github;
    installation.inGateway("postern", "gateway", "github", "link", "acme", "--tenant", "acme");
    Repo app = ChangingShop.at(Repo.at(github.repository("acme/till")));
    String head = app.git("rev-parse", "spring");

    assertThat(
            github.deliver(
                installation.url(),
                "pull_request",
                FakeGitHub.pull("opened", "acme/till", 1, "spring", head, false),
                github.webhookSecret,
                "--cacert",
                installation.authority()))
        .endsWith("200");

    JsonNode run = github.completed(head, 1);
    assertThat(run.get("conclusion").asString()).as(run.toString()).isEqualTo("success");
    assertThat(run.at("/output/summary").asString())
        .contains("` / `: content, look", "` /gifts `: added");
    Path out = Shell.CHECKOUT.resolve("target/pages/pull-request");
    JsonNode job =
        installation
            .begin("jobs", "show", run.get("external_id").asString(), "--out", out, "--json")
            .await()
            .json();
    assertThat(job.get("isolation").asString()).isEqualTo("pod");
    assertThat(ChangingShop.changes(job)).containsExactlyInAnyOrderElementsOf(ChangingShop.CHANGES);
    assertThat(out.resolve("report.html"))
        .content()
        .contains("What changed", "Compare with a slider");
    assertThat(github.tokens)
        .extracting(FakeGitHub.Token::permission)
        .containsOnly("checks:write", "contents:read");
    assertThat(github.complaints).isEmpty();
  }
}
