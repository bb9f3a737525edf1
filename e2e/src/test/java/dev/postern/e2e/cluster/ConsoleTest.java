package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FormData;
import com.microsoft.playwright.options.RequestOptions;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Approvals on a real cluster, by Kubernetes identities, in a real browser. */
class ConsoleTest extends OnCluster {

  private AutoCloseable undo = () -> {};

  @AfterEach
  void thaw() throws Exception {
    undo.close();
  }

  @Test
  void aHeldScreenshotLeavesOnlyWhenTheRightPersonApprovesItAndTheRunnerIsNotFrozen()
      throws Exception {
    String job = fixture.review("shop/held", "").await().json().get("id").asString();
    Callable<String> artifacts = () -> installation.begin("jobs", "artifacts", job).await().out();
    String ada = installation.kubectl("create", "token", "ada");
    String mallory = installation.kubectl("create", "token", "mallory");
    String outsider =
        installation.run("kubectl", "--namespace=default", "create", "token", "default");

    // So that a failure here leaves no frozen runner behind.
    undo = () -> installation.onRunner("", "runner", "thaw");
    // The upgrade restarts the controller.
    assertThat(installation.onRunner("", "runner", "freeze").out()).contains("is frozen");
    installation.installRunner(fixture.values + "capacity: 8\n");
    assertThat(installation.onRunner(ada, "runner", "thaw").err()).contains("may not thaw");

    assertThat(
            installation
                .onRunner(outsider, "approvals", "approve", "--job", job, "--reason", "x")
                .err())
        .contains("needs someone in system:serviceaccounts:");

    int port = Shell.freePort();
    try (Shell.Running forward =
            installation.start(
                "kubectl",
                "--namespace",
                installation.runnerNamespace,
                "--as=system:serviceaccount:" + installation.runnerNamespace + ":ada",
                "port-forward",
                "deploy/runner",
                port + ":8081");
        Browser browser = new Browser()) {
      Shell.eventually().until(() -> Files.readString(forward.outFile()).contains("Forwarding"));
      Page page = browser.newPage();
      page.navigate("http://localhost:" + port);

      assertThat(signIn(page, "not-a-token")).contains("Kubernetes does not accept the token");
      assertThat(signIn(page, mallory)).contains("mallory may not get approvals.postern.dev");
      page.navigate("http://localhost:" + port);
      assertThat(signIn(page, ada)).contains("home.png", "pictures", "This runner is frozen");
      assertThat(
              page.locator("img")
                  .evaluate("image => image.decode().then(() => image.naturalWidth)"))
          .isEqualTo(1280);

      var forged =
          page.request()
              .post(
                  page.url() + "decide",
                  RequestOptions.create()
                      .setForm(
                          FormData.create()
                              .set(
                                  page.getByLabel("Choose home.png").getAttribute("name"),
                                  page.getByLabel("Choose home.png").inputValue())
                              .set("action", "approve")
                              .set("reason", "forged")));
      assertThat(forged.status()).isEqualTo(403);
      Browser.inspect(page, "console");
      page.getByLabel("Choose home.png").check();
      page.getByLabel("Reason").fill("Only <b>the greeting</b>");
      page.getByText("Approve", new Page.GetByTextOptions().setExact(true)).click();
      assertThat(page.getByRole(AriaRole.STATUS).innerText())
          .contains("You approved 1 item", "home.png");
      page.navigate("http://localhost:" + port + "/ledger");
      assertThat(page.innerText("main")).contains(":ada: Only <b>the greeting</b>");
      page.navigate("http://localhost:" + port + "/jobs/" + job);
      assertThat(page.innerText("main"))
          .as("the full report has the logs that were denied")
          .contains("start.log");
    }

    assertThat(artifacts.call()).containsPattern("screenshot +held").doesNotContain("home.png");
    assertThat(installation.onRunner("", "runner", "thaw").exitCode()).isZero();
    undo = () -> {};
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(artifacts.call()).containsPattern("screenshot +released .*home.png"));
    Path captured =
        Files.writeString(
            fixture.directory.resolve("checkpoint"), installation.kubectl("logs", "deploy/runner"));
    assertThat(installation.onRunner(ada, "audit", "verify", "--checkpoint", captured).out())
        .contains("intact");
  }

  private static String signIn(Page page, String token) {
    page.getByLabel("Token").fill(token);
    page.locator("main button").click();
    page.waitForLoadState();
    return page.innerText("main");
  }
}
