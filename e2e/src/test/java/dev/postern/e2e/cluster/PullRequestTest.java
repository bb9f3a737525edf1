package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.BuggyShop;
import dev.postern.e2e.support.FakeGitHub;
import dev.postern.e2e.support.Repo;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A signed event from a fake GitHub, a review in a pod, and a completed check run. */
class PullRequestTest extends OnCluster {
  @Test
  void aPullRequestIsReviewedInAPodWithTheAppsToken() throws Exception {
    FakeGitHub github = fixture.github;
    installation.inGateway("postern", "gateway", "github", "link", "acme", "--tenant", "acme");
    Repo app =
        BuggyShop.at(
            github.repository("acme/till"),
            "requirements: [{id: sum, steps: [click: {text: Add two}, expect: {text: 'Total: 8'}]}]");
    String head = app.git("rev-parse", "cart");

    assertThat(
            github.deliver(
                installation.url(),
                "pull_request",
                FakeGitHub.pull("opened", "acme/till", 1, "cart", head, false),
                github.webhookSecret,
                "--cacert",
                installation.authority()))
        .endsWith("200");

    JsonNode run = github.completed(head, 1);
    assertThat(run.get("conclusion").asString()).as(run.toString()).isEqualTo("success");
    assertThat(
            installation
                .begin("jobs", "show", run.get("external_id").asString(), "--json")
                .await()
                .json()
                .get("isolation")
                .asString())
        .isEqualTo("pod");
    assertThat(github.tokens)
        .extracting(FakeGitHub.Token::permission)
        .containsExactlyInAnyOrder("checks:write", "contents:read");
    assertThat(github.complaints).isEmpty();
  }
}
