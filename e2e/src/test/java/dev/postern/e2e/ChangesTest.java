package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.ChangingShop;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Base against head through a gateway and a local runner, whose policy holds all that a page shows.
 */
class ChangesTest {
  @TempDir static Path directory;
  private static Deployment deployment;

  @BeforeAll
  static void start() throws Exception {
    deployment = new Deployment(directory);
    deployment.configureRunner(
        "policy = standard\nprofiles.all { repositories = [\"*\"], allow.uploads = true }");
    deployment.startRunner(deployment.token("enrol"));
  }

  @AfterAll
  static void stop() throws IOException {
    deployment.close();
  }

  private static JsonNode finding(JsonNode result, String id) {
    return result
        .get("findings")
        .valueStream()
        .filter(each -> each.get("id").asString().equals(id))
        .findFirst()
        .orElseThrow();
  }

  private static Shell.Result onRunner(Object... arguments) throws Exception {
    return Postern.in(directory.resolve("operator"))
        .run(arguments, "--data", deployment.runnerData());
  }

  @Test
  void changesLeaveOnlyThroughTheGateAndALaterPushDoesNotRunTheBase() throws Exception {
    Repo app = ChangingShop.at(Repo.at(directory.resolve("shop")));
    Shell.Result review =
        deployment.call("review", app.url(), "--ref", "spring", "--base", "main", "--json");
    JsonNode held = review.json();
    String job = held.get("id").asString();

    assertThat(review.exitCode()).as(review.toString()).isZero();
    assertThat(ChangingShop.changes(held))
        .containsExactly(" content", " look", " error", " removed", " error", " added");
    // The price has a comma, so that no time or duration in the result can match it.
    assertThat(review.out()).doesNotContain("/gifts", "/about", "4,40", "No map", ".png");
    assertThat(finding(held, "builtin.console-errors").get("onBase").asString()).isEqualTo("unmet");
    assertThat(finding(held, "builtin.failed-requests").get("onBase").asString()).isEqualTo("met");

    try (Browser browser = new Browser()) {
      Page page = browser.newPage();
      page.navigate(Files.readString(deployment.runnerData().resolve("console.url")));
      page.getByLabel("Token")
          .fill(Files.readString(deployment.runnerData().resolve("console.token")));
      page.locator("main button").click();
      page.getByText("Waiting for approval").waitFor();
      page.navigate(page.url() + "jobs/" + job);
      assertShowsTheChanges(page, "console-changes");

      assertThat(onRunner("approvals", "approve", "--job", job, "--reason", "Test data").exitCode())
          .isZero();
      Shell.eventually()
          .until(() -> !deployment.call("jobs", "artifacts", job).out().contains("held"));
      assertThat(ChangingShop.changes(deployment.call("jobs", "show", job, "--json").json()))
          .containsExactlyInAnyOrderElementsOf(ChangingShop.CHANGES);
      page.navigate(deployment.url() + "/jobs/" + job);
      page.getByLabel("API token").fill(deployment.manager());
      page.locator("main button").click();
      assertShowsTheChanges(page, "dashboard-changes");
    }
    Shell.Result reconciled =
        deployment.call("audit", "reconcile", "--data", deployment.runnerData());
    assertThat(reconciled.exitCode()).as(reconciled.toString()).isZero();

    app.git("checkout", "--quiet", "-b", "notes", "main~");
    app.write("NOTES.md", "Nothing that a visitor sees.").commit();
    JsonNode later =
        deployment.call("review", app.url(), "--ref", "notes", "--base", "main", "--json").json();
    assertThat(finding(later, "builtin.base").get("summary").asString())
        .matches("No change was seen against the merge base \\w+, which an earlier job ran.");
    assertThat(finding(later, "builtin.console-errors").get("summary").asString())
        .isEqualTo("None of this is new.");
  }

  private static void assertShowsTheChanges(Page page, String name) throws IOException {
    Locator home = page.locator(".change").first();
    assertThat(home.locator("del").innerText()).isEqualTo("- paragraph: € 3.90");
    assertThat(home.locator("figcaption").allInnerTexts()).containsExactly("Before", "After");
    home.getByText("Compare with a slider").click();
    home.getByRole(AriaRole.SLIDER).fill("800");
    Shell.eventually()
        .pollInSameThread()
        .until(() ->
            Math.round(
                    10
                        * home.locator(".before").boundingBox().width
                        / home.locator(".slider").boundingBox().width)
                == 8);
    Browser.inspect(page, name);
  }

  @Test
  void aBaseThatDoesNotStartIsSaidAndChangesNoVerdict() throws Exception {
    Repo app =
        Repo.app(
            directory.resolve("broken"),
            "start: exit 7\nchanges: true\nrequirements: [{steps: [expect: {text: Hello}]}]");
    // Not committed, so both sides are uploads.
    app.write("postern.yaml", "start: node server.js");

    JsonNode result = deployment.call("review", app.path(), "--base", "main", "--json").json();

    assertThat(result.get("outcome").asString()).as(result.toString()).isEqualTo("passed");
    assertThat(finding(result, "builtin.base").get("verdict").asString()).isEqualTo("unverified");
    assertThat(finding(result, "builtin.base").get("summary").asString())
        .contains("app-exited in the start phase");
    assertThat(onRunner("approvals", "list", "--all").out()).contains("base-start.log");
  }
}
