package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.RequestOptions;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A page that says "saved" has saved, and nothing typed is lost. Bob's browser runs no script. */
class SettingsPageTest {
  @TempDir static Path directory;
  private static Deployment deployment;
  private static Browser browser;
  private static Page ada;
  private static Page bob;
  private static String token;
  private static int count;
  private String name;

  @BeforeAll
  static void signIn() throws Exception {
    deployment = new Deployment(directory);
    token = deployment.manager();
    browser = new Browser();
    ada = browser.newPage();
    bob = Browser.withoutScript(ada);
    for (Page page : List.of(ada, bob)) {
      page.navigate(deployment.url());
      fill(page, "API token", token);
      press(page, "Sign in");
    }
  }

  @AfterAll
  static void stop() throws IOException {
    browser.close();
    deployment.close();
  }

  @BeforeEach
  void openOneRepositoryTwice() {
    name = "shop" + ++count;
    ada.navigate(deployment.url() + "/repositories/new");
    fill(ada, "Name", name);
    fill(ada, "Git URL", "https://git.example/" + name);
    ada.getByLabel("With a form").check();
    fill(ada, "Password", "old-password");
    press(ada, "Add the repository");
    bob.navigate(deployment.url() + "/repositories/" + name + "/settings");
  }

  private static Locator field(Page page, String label) {
    return page.getByLabel(label, new Page.GetByLabelOptions().setExact(true));
  }

  private static void fill(Page page, String label, String text) {
    field(page, label).fill(text);
  }

  private static Locator button(Page page, String name) {
    return page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name));
  }

  @CanIgnoreReturnValue
  private static String press(Page page, String name) {
    button(page, name).click();
    page.waitForLoadState();
    return page.innerText("main");
  }

  @CanIgnoreReturnValue
  private static String save(Page page) {
    return press(page, "Save the settings");
  }

  private String stored() {
    return ada.request()
        .get(
            deployment.url() + "/v1/repositories/" + name,
            RequestOptions.create().setHeader("Authorization", "Bearer " + token))
        .text();
  }

  @Test
  void secretsThatWereTypedOutliveARefusalAndReachTheApplication() throws Exception {
    Repo app = Repo.app(directory.resolve("app"), "");
    fill(bob, "Git URL", app.url());
    fill(bob, "Setup command", "echo \"is $(echo $LOGIN_PASSWORD $ONE $MANY | rev)\"; exit 1");
    fill(bob, "Password", "fresh-password");
    fill(bob, "Variable", "ONE");
    fill(bob, "Value", "first-secret");
    fill(bob, "Or paste one", "MANY=second-secret");
    fill(bob, "Port", "80a");
    assertThat(save(bob)).contains("Nothing is saved yet");
    assertThat(save(bob)).contains("Nothing was changed");
    assertThat(bob.content()).doesNotContain("fresh-password", "first-secret", "second-secret");
    fill(bob, "Port", "8080");
    assertThat(save(bob)).contains("are saved");

    deployment.configureRunner(
        "policy = open\nprofiles.all { repositories = [\"*\"], allow { commands = true, variables = true } }");
    deployment.startRunner(deployment.token("enrol"));
    String job = deployment.call("review", app.url(), "--json").json().get("id").asString();
    assertThat(ada.request().get(deployment.url() + "/jobs/" + job + "/artifacts/setup.log").text())
        .contains("is " + new StringBuilder("fresh-password first-secret second-secret").reverse());

    ada.navigate(deployment.url() + "/jobs/" + job);
    Browser.clickTwice(ada, button(ada, "Run again"));
    ada.navigate(deployment.url() + "/jobs");
    assertThat(ada.locator(".rows .badge").count()).as("the job, and one rerun").isEqualTo(2);
  }

  @Test
  void twoPeopleKeepBothFieldsAndAreToldOfTheSameOne() throws Exception {
    fill(ada, "Start command", "npm start");
    fill(bob, "Port", "3000");
    assertThat(save(ada)).contains("are saved");
    assertThat(save(bob)).contains("are saved");
    assertThat(stored()).contains("npm start", "3000");

    fill(ada, "Port", "4000");
    fill(ada, "Runtime", "node-22");
    fill(ada, "Password", "adas-password");
    assertThat(save(ada)).contains("Nothing was changed", "someone else", "Port", "3000");
    Browser.inspect(ada, "repository-conflict");
    assertThat(stored()).contains("3000").doesNotContain("node-22");
    assertThat(save(ada)).contains("are saved");
    assertThat(stored()).contains("npm start", "4000", "node-22");

    fill(bob, "Password", "bobs-password");
    assertThat(save(bob)).contains("Nothing was changed", "LOGIN_PASSWORD");
  }

  @Test
  void backDoesNotBringAnOldValueOverANewOne() {
    ada.getByLabel("With a token").check();
    ada.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("Jobs")).click();
    ada.waitForURL("**/jobs");
    fill(bob, "User name", "bob");
    save(bob);

    ada.goBack();
    assertThat(ada.innerText("main")).doesNotContain("are saved");
    fill(ada, "Port", "3000");
    assertThat(save(ada)).contains("are saved");
    assertThat(stored()).contains("\"bob\"", "3000");
  }

  @Test
  void aCommandStaysWhenAFileIsImported() throws Exception {
    fill(ada, "Start command", "npm start");
    ada.getByLabel("Choose a .env file")
        .setInputFiles(Files.writeString(directory.resolve(".env"), "API_KEY=stored-key\n"));
    ada.waitForFunction("() => document.getElementById('file').value !== ''");
    assertThat(press(ada, "Import")).contains("Nothing is saved yet");
    assertThat(press(ada, "Save these variables")).contains("are saved", "API_KEY");
    assertThat(field(ada, "Start command").inputValue()).isEqualTo("npm start");
    assertThat(stored()).contains("npm start");
    assertThat(bob.getByLabel("Choose a .env file").isVisible()).as("it needs script").isFalse();
  }

  @Test
  void signingInAndItsPasswordStayInStep() throws Exception {
    bob.getByLabel("Remove LOGIN_PASSWORD", new Page.GetByLabelOptions().setExact(true)).click();
    assertThat(stored()).as("it asks first").contains("\"LOGIN_PASSWORD\"");
    assertThat(press(bob, "Remove LOGIN_PASSWORD for good"))
        .contains("Nothing was changed", "auth uses LOGIN_PASSWORD");

    bob.getByLabel("Not set here").check();
    assertThat(save(bob)).contains("are saved");
    assertThat(stored()).doesNotContain("LOGIN_PASSWORD");
  }

  @Test
  void aDoubleClickSaysWhatHappened() {
    ada.navigate(deployment.url() + "/repositories/new");
    fill(ada, "Name", "twice");
    fill(ada, "Git URL", "https://git.example/twice");
    Browser.clickTwice(ada, button(ada, "Add the repository"));
    assertThat(ada.innerText("main")).contains("are saved");

    fill(ada, "Variable", "KEY");
    fill(ada, "Value", "a-secret");
    Browser.clickTwice(ada, button(ada, "Set the variable"));
    assertThat(ada.innerText("main")).contains("are saved", "KEY");

    ada.getByLabel("Remove KEY", new Page.GetByLabelOptions().setExact(true)).click();
    Browser.clickTwice(ada, button(ada, "Remove KEY for good"));
    assertThat(ada.innerText("main")).contains("are saved").doesNotContain("KEY\t");

    ada.getByText("Delete this repository's settings").click();
    Browser.clickTwice(ada, button(ada, "Delete twice"));
    assertThat(ada.innerText("h1")).isEqualTo("Repositories");
  }

  @Test
  void whatWasTypedOutlivesTheRepository() {
    fill(bob, "Start command", "npm start");
    ada.getByText("Delete this repository's settings").click();
    press(ada, "Delete " + name);
    assertThat(save(bob)).contains("Nothing was changed", "someone deleted");
    assertThat(field(bob, "Start command").inputValue()).isEqualTo("npm start");
  }

  @Test
  void aShownFileDoesNotReplaceALaterChange() throws Exception {
    Path file =
        Files.writeString(
            directory.resolve("shown.yaml"),
            deployment.manage("repos", "show", name).out() + "runtime: node-22\n");
    fill(bob, "Port", "3000");
    save(bob);

    Shell.Result stale = deployment.manage("repos", "set", name, "--config", file);
    assertThat(stale.err()).contains("has changed");
    assertThat(stored()).contains("3000");

    Files.writeString(file, deployment.manage("repos", "show", name).out() + "runtime: node-22\n");
    assertThat(deployment.manage("repos", "set", name, "--config", file).exitCode()).isZero();
    assertThat(stored()).contains("3000", "node-22");
  }
}
