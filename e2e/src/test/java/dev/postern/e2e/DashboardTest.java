package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FormData;
import com.microsoft.playwright.options.LoadState;
import com.microsoft.playwright.options.RequestOptions;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.BuggyShop;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The dashboard's main paths in Chromium, with hostile text wherever text goes. */
class DashboardTest {
  private static final String HOSTILE =
      "\"'></textarea><img src=x onerror=alert(1)><script>alert(2)</script>${7*7}";
  @TempDir Path directory;
  private Deployment deployment;
  private Browser browser;
  private Page page;
  private final List<String> alarms = new ArrayList<>();

  @BeforeEach
  void start() throws Exception {
    deployment = new Deployment(directory);
    browser = new Browser();
    page = browser.newPage();
    page.onDialog(dialog -> {
      alarms.add(dialog.message());
      dialog.dismiss();
    });
    page.onPageError(alarms::add);
  }

  @AfterEach
  void stop() throws IOException {
    browser.close();
    deployment.close();
  }

  private void inspect(String name, String... texts) throws IOException {
    assertThat(page.innerText("main")).contains(texts);
    assertThat(page.locator("main script, img[src=x]").count()).isZero();
    assertThat(alarms).isEmpty();
    Browser.inspect(page, name);
  }

  private void fill(String label, String text) {
    page.getByLabel(label, new Page.GetByLabelOptions().setExact(true)).fill(text);
  }

  private void press(String name) {
    page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name))
        .or(page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName(name)))
        .first()
        .press("Enter");
    page.waitForLoadState(LoadState.NETWORKIDLE);
  }

  @Test
  void aNewUserSignsInAddsARunnerAndARepositoryAndFollowsAJob() throws Exception {
    page.navigate(deployment.url() + "/runners");
    fill("API token", HOSTILE);
    press("Sign in");
    inspect("sign-in", "not an API token");
    fill("API token", " " + deployment.manager() + " ");
    press("Sign in");
    inspect("runners-empty", "No runners yet");
    press("Jobs");
    inspect("jobs-empty", "No jobs yet");
    addARunner();
    Repo app = BuggyShop.at(directory.resolve("app"), "");
    addARepository(app);
    followAJob(app);
    followAJobThatNoRunnerTakes();
    loseTheRunner(app);

    assertThat(page.request().post(deployment.url() + "/repositories/till/delete").status())
        .as("with no form key")
        .isEqualTo(403);
    page.navigate(deployment.url() + "/jobs/" + "0".repeat(16));
    inspect("missing", "no such job");
    String cookie = page.context().cookies().getFirst().value;
    press("Sign out");
    assertThat(
            page.request()
                .get(
                    deployment.url() + "/",
                    RequestOptions.create().setHeader("Cookie", "postern=" + cookie))
                .url())
        .endsWith("/sign-in");

    page.navigate(deployment.url() + "/sign-in?next=//evil.example");
    fill(
        "API token",
        deployment.administer("token", "create", "--kind", "api", "--scopes", "read").out());
    press("Sign in");
    assertThat(page.url()).isEqualTo(deployment.url() + "/");
    page.navigate(deployment.url() + "/repositories/till/settings");
    inspect("repository-read-only", "can look but not change");
    assertThat(
            page.request()
                .post(
                    deployment.url() + "/repositories/till/delete",
                    RequestOptions.create()
                        .setForm(
                            FormData.create()
                                .set("key", page.locator("[name=key]").first().inputValue())))
                .text())
        .contains("lacks the scope manage");
  }

  private void addARunner() throws Exception {
    press("add a runner");
    for (String label : List.of("Pool", "Image registry", "Repositories")) {
      fill(label, HOSTILE);
    }
    press("Show the command");
    inspect("add-runner-refused", "Nothing was changed");
    assertThat(page.getByLabel("Repositories").inputValue()).isEqualTo(HOSTILE);
    fill("Pool", "default");
    fill("Image registry", "registry.example/postern");
    fill("Repositories", "https://git.example/shop/*\nhttps://git.example/it's,$(odd)");
    press("Show the command");
    inspect("install", "helm install runner");
    String command = page.locator("pre").first().innerText();
    page.reload();
    assertThat(page.locator("pre").first().innerText())
        .as("with no second token")
        .isEqualTo(command);
    assertThat(
            Shell.run(
                Shell.CHECKOUT,
                "sh",
                "-c",
                command.replaceFirst("(?s).*helm install", "helm template")))
        .contains(
            "127.0.0.1:" + deployment.tunnelPort(),
            "s,$(odd)",
            "registry.example/postern/postern:",
            command.replaceFirst("(?s).*secret generic (\\S+).*", "$1"))
        .doesNotContain("runner-enrolment");
    assertThat(command.substring(command.indexOf("helm install"))).doesNotContain("pse_");

    press("Go to the runners");
    deployment.configureRunner(
        "policy = open\nprofiles.all { repositories = [\"*\"], allow { commands = true, variables = true } }");
    deployment.startRunner(command.replaceFirst("(?s).*(pse_[\\w.]+).*", "$1"));
    page.locator(".badge.connected").waitFor();
    inspect("runners", "0 running, 0 queued");
  }

  private void addARepository(Repo app) throws Exception {
    press("Repositories");
    inspect("repositories-empty", "No repository has settings");
    press("Add a repository");
    page.getByLabel("With a form").check();
    List<String> labels =
        List.of(
            "Name",
            "Git URL",
            "Pool",
            "Setup command",
            "Start command",
            "Validation command",
            "Runtime",
            "Directory",
            "Port",
            "Health path",
            "Health timeout",
            "Login page",
            "User name",
            "Requirements",
            "More settings");
    labels.forEach(label -> fill(label, HOSTILE));
    press("Add the repository");
    inspect("repository-refused", "Nothing was changed");
    for (String label : labels) {
      assertThat(page.getByLabel(label, new Page.GetByLabelOptions().setExact(true)).inputValue())
          .isEqualTo(HOSTILE);
      fill(label, "");
    }
    fill("Name", "till");
    fill("Git URL", app.url());
    fill("Setup command", "echo \"$NOTE $API_KEY\"\nsleep 3");
    fill(
        "Requirements",
        "requirements:\n  - id: sum\n    text: "
            + Shell.JSON.writeValueAsString(HOSTILE)
            + "\n    steps: [click: {text: Add two}, expect: {selector: output, text: 'Total: 12'}]");
    fill("Password", "typed-password");
    press("Add the repository");
    assertThat(page.content()).contains("LOGIN_PASSWORD").doesNotContain("typed-password");
    page.getByLabel("Not set here").check();
    press("Save the settings");

    fill("Variable", "NOTE");
    fill("Value", HOSTILE);
    page.getByLabel("Secret", new Page.GetByLabelOptions().setExact(true)).uncheck();
    press("Set the variable");
    fill("Or paste one", "A=1\nstored-key");
    press("Import");
    assertThat(page.content()).contains("line 2: expected NAME=value");
    assertThat(page.getByLabel("Or paste one").inputValue()).isEqualTo("A=1\nstored-key");
    page.getByLabel("Choose a .env file")
        .setInputFiles(
            Files.writeString(
                directory.resolve(".env"),
                "\uFEFFexport API_KEY='stored-key'\r\nNODE_ENV=production\r\nSHOP=tea-shop\r\n"));
    page.waitForFunction("() => document.getElementById('file').value.includes('API_KEY')");
    press("Import");
    inspect("repository-import", "Nothing is saved yet", "production");
    assertThat(page.content()).doesNotContain("stored-key", "tea-shop");
    page.getByLabel("SHOP is secret").uncheck();
    press("Save these variables");
    inspect("repository", HOSTILE, "API_KEY", "production", "tea-shop");
    assertThat(page.content()).doesNotContain("stored-key", "LOGIN_PASSWORD");
    press("Repositories");
    inspect("repositories", app.url());
  }

  private void followAJob(Repo app) throws Exception {
    press("Jobs");
    deployment.post(
        "/v1/jobs",
        Shell.JSON.writeValueAsString(
            Map.of(
                "title",
                HOSTILE,
                "source",
                Map.of("git", Map.of("url", app.url(), "ref", "cart")))));
    page.getByText(HOSTILE).click();
    page.locator("progress").waitFor();
    inspect("job-running", HOSTILE);
    page.locator("h1 .failed").waitFor();
    page.getByText("setup.log").first().press("Enter");
    inspect(
        "job",
        "Step 2:",
        HOSTILE + " ",
        "postern review file:",
        "Submitted by",
        "On the same commit");
    assertThat(page.content()).doesNotContain("stored-key");
    assertThat(
            page.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)"))
        .isEqualTo(1280);
    assertThat(
            page.request()
                .get(
                    deployment.url()
                        + page.getByRole(
                                AriaRole.LINK, new Page.GetByRoleOptions().setName("setup.log"))
                            .getAttribute("href"))
                .headers())
        .containsEntry("content-security-policy", "sandbox; default-src 'none'")
        .containsEntry("x-content-type-options", "nosniff")
        .hasEntrySatisfying("content-type", type -> assertThat(type).startsWith("text/plain"));

    press("Run again");
    press("Cancel");
    page.locator("h1 .cancelled").waitFor();
    inspect("job-cancelled", "How it ended");
    press("Jobs");
    inspect("jobs", "cancelled", "failed");
    fill("Search", HOSTILE);
    page.getByLabel("Status").selectOption("failed");
    press("Filter");
    assertThat(page.locator(".rows .badge").allInnerTexts()).containsExactly("failed");
  }

  private void followAJobThatNoRunnerTakes() throws Exception {
    String pool = "prdo" + "o".repeat(59);
    String job =
        deployment
            .post(
                "/v1/jobs",
                Shell.JSON.writeValueAsString(
                    Map.of(
                        "pool",
                        pool,
                        "source",
                        Map.of("git", Map.of("url", "https://git.example/shop/web", "ref", "cart")),
                        "settings",
                        Map.of("requirements", List.of(Map.of("text", "It opens"))))))
            .get("id")
            .asString();
    page.navigate(deployment.url() + "/runners");
    inspect("runners-unknown-pool", pool, "1 queued", "unknown pool");
    page.navigate(deployment.url() + "/jobs?pool=" + pool);
    assertThat(page.getByLabel("Pool").inputValue()).isEqualTo(pool);
    inspect("jobs-long-pool", "no runner of the pool");
    page.navigate(deployment.url() + "/jobs/" + job);
    press("Cancel");
    inspect(
        "job-unknown-pool",
        "No runner was ever added",
        "On the newest commit of cart",
        "postern jobs rerun " + job);
  }

  private void loseTheRunner(Repo app) throws Exception {
    page.navigate(
        deployment.url()
            + "/jobs/"
            + deployment
                .post("/v1/jobs", "{\"source\": {\"git\": \"" + app.url() + "\"}}")
                .get("id")
                .asString());
    page.locator("progress").waitFor();
    deployment.runner().kill();
    page.getByText("Its runner is not connected").waitFor();
    page.navigate(deployment.url() + "/runners");
    page.getByText("Retire it").click();
    inspect("runners-offline", "offline");
    press("Retire for good");
    assertThat(page.locator(".badge.offline").count()).isZero();
  }

  @Test
  void eachPictureOfAComparisonGrowsWhereItIs() throws Exception {
    String figure =
        "<figure class=%s><img tabindex=0 src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='1280' height='720'/>\"></figure>";
    page.setContent(
        "<!doctype html><style>"
            + page.request().get(deployment.url() + "/postern.css").text()
            + "</style><main><div class=shots>"
            + figure.formatted("half")
            + figure.formatted("third").repeat(3)
            + "</div></main>");

    assertThat(page.locator("img").count()).isEqualTo(4);
    for (Locator picture : page.locator("img").all()) {
      var before = picture.boundingBox();
      picture.click();
      assertThat(picture.boundingBox().y).isEqualTo(before.y);
      assertThat(picture.boundingBox().width).isGreaterThan(1.9 * before.width);
      picture.blur();
    }
  }
}
