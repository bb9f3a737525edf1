package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Keycloak;
import dev.postern.e2e.support.Pki;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Company accounts at a real Keycloak, for the console, the dashboard and the command. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SignInTest {
  @TempDir static Path directory;
  private static Keycloak keycloak;
  private static Deployment deployment;
  private static Browser browser;
  private static Page first;
  private static Pki pki;
  private static String console;
  private static String job;

  @BeforeAll
  static void start() throws Exception {
    int consolePort = Shell.freePort();
    int restPort = Shell.freePort();
    console = "https://localhost:" + consolePort;
    String gateway = "http://127.0.0.1:" + restPort;
    pki = new Pki(directory.resolve("pki"));
    pki.authority("corp");
    pki.leaf("console", "corp", "DNS:localhost");
    keycloak =
        new Keycloak(
            pki,
            "corp",
            "127.0.0.1",
            Map.of(
                "dev",
                List.of("shop"),
                "teller",
                List.of("bank"),
                "ada",
                List.of("appsec"),
                "ben",
                List.of("appsec"),
                "olga",
                List.of("on-call"),
                "audrey",
                List.of("audit"),
                "guest",
                List.of("visitors")),
            Map.of("console", console, "gateway", gateway));
    deployment =
        new Deployment(
            directory,
            Map.of("SECRET", Keycloak.CLIENT_SECRET, "API_KEY", "key-of-the-shop"),
            """
            publicUrl = "%s"
            oidc { issuer = "%s", clientId = gateway, clientSecret = ${SECRET}, authority = pki/corp.pem }
            oidc.roles = [{ groups = [shop], tenant = acme, repositories = ["file://%s/shop/*"] }]
            """
                .formatted(gateway, keycloak.issuer(), directory),
            restPort);
    Files.writeString(
        directory.resolve("policy.conf"),
        "extends = standard\nrules = [{ name = two, when = \"true\", action = hold, onRequest = true, quorum = 2 }]");
    deployment.configureRunner(
        """
        policy = policy.conf
        profiles.all { repositories = ["*"], secrets.variables.API_KEY.env = API_KEY }
        approvals.consoleUrl = "%s"
        console {
          listen = "127.0.0.1:%d"
          tls { certificate = pki/console.pem, key = pki/console.key }
          oidc { issuer = "%s", clientId = console, clientSecret.env = SECRET, authorities = [{ file = pki/corp.pem }] }
          roles { approvers = [appsec], operators = [on-call], auditors = [audit] }
          roles.readers = [{ groups = [shop], repositories = ["file://%s/shop/*"] }, { groups = [bank], repositories = ["file://%4$s/bank/*"] }]
        }
        """
            .formatted(console, consolePort, keycloak.issuer(), directory));
    deployment.startRunner(deployment.token("enrol"));
    job =
        deployment
            .call(
                "review",
                Repo.app(
                        directory.resolve("shop/web"),
                        "requirements: [{id: total, steps: [expect: {selector: h1, text: Coffee}]}]")
                    .url(),
                "--json")
            .json()
            .get("id")
            .asString();
    browser = new Browser();
    first = browser.newPage();
    keycloak.awaitStart();
  }

  @AfterAll
  static void stop() throws IOException {
    keycloak.close();
    browser.close();
    deployment.close();
  }

  private static Page signedIn(String person, String address) {
    Page page = Browser.ofColleague(first);
    page.navigate(address);
    Keycloak.signIn(page, person);
    return page;
  }

  private static List<String> navigation(Page page) {
    return page.locator("nav a").allInnerTexts();
  }

  /** Returns the person's command, signed in. {@code server} are the options that name it. */
  private static Postern login(String person, Object... server) throws Exception {
    Postern postern = Postern.in(directory.resolve(person));
    try (Shell.Running login = postern.start("login", server)) {
      Shell.eventually()
          .until(() -> login.err().contains("challenge=") || !login.process().isAlive());
      Page page = Browser.ofColleague(first);
      page.navigate(login.err().replaceFirst("(?s).*(http\\S+).*", "$1"));
      Keycloak.enterPassword(page, person);
      Browser.inspect(page, "command-sign-in");
      page.getByText("Go on", new Page.GetByTextOptions().setExact(true)).click();
      assertThat(login.await().out()).startsWith("Signed in as " + person + "@corp.example");
    }
    return postern;
  }

  @Test
  @Order(1)
  void aDeveloperAsksInTheDashboardAndTwoApproversReleaseWithTheCommand() throws Exception {
    Page dev = signedIn("dev", deployment.url() + "/jobs/" + job);
    assertThat(dev.innerText("main")).contains("until someone asks").doesNotContain("Hello");
    dev.getByLabel("screenshot of total").check();
    dev.getByLabel("Why it should leave").fill("For <b>the</b> pull request");
    Browser.inspect(dev, "dashboard-request");
    Browser.clickTwice(dev, Browser.button(dev, "Ask for release"));
    assertThat(dev.innerText("main")).contains("1 artifact waits for approval");
    dev.getByText("In the runner's console").click();
    dev.getByText("Use your company account").click();
    dev.getByText("Held at the runner").waitFor();
    assertThat(dev.innerText("main")).as("the full report, with no approval").contains("Hello");

    List<Object> atConsole = List.of("--console", console, "--console-ca", pki.pem("corp"));
    Postern ada = login("ada", atConsole);
    JsonNode queue = ada.run("approvals", "list", "--json", atConsole).json().get("items");
    assertThat(
            queue
                .valueStream()
                .map(item ->
                    item.get("name").asString() + " " + item.at("/requests/0/name").asString()))
        .containsExactly("total-unmet.png dev@corp.example");
    String item = queue.at("/0/id").asString();
    assertThat(ada.run("approvals", "approve", item, "--reason", "Test data", atConsole).out())
        .contains("1 of 2");
    assertThat(ada.run("approvals", "approve", item, "--reason", "Again", atConsole).err())
        .contains("different people");
    assertThat(
            login("ben", atConsole)
                .run("approvals", "approve", item, "--reason", "Agreed", atConsole)
                .out())
        .endsWith("as ben@corp.example.\n");

    Postern command = login("dev", "--gateway", deployment.url());
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(command.run("jobs", "artifacts", job, "--gateway", deployment.url()).out())
                .containsPattern("released .*total-unmet.png"));
    assertThat(deployment.runner().err() + deployment.gateway().err())
        .doesNotContain(Keycloak.CLIENT_SECRET);
  }

  @Test
  @Order(2)
  void aReaderFollowsARunningJobsMaskedLogAndReadsNoOtherRepository() throws Exception {
    try (var signal = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Shell.Running review =
            deployment.begin(
                "review",
                Repo.app(
                        directory.resolve("bank/slow"),
                        "setup: echo \"installing <b>with</b> $API_KEY\"; node -e \"require('net').connect(%d, '127.0.0.1').resume()\"; echo it broke; exit 1"
                            .formatted(signal.getLocalPort()))
                    .url())) {
      String slow = Deployment.awaitPhase(review, "setup");
      Page teller;
      try (var _ = signal.accept()) {
        teller = signedIn("teller", console + "/jobs/" + slow + "?paused");
        assertThat(teller.innerText("main"))
            .contains("In the setup phase", "installing <b>with</b> ***")
            .doesNotContain("key-of-the-shop", "it broke\n");
        Browser.inspect(teller, "console-running");
        teller.getByText("Follow it").click();
      }
      teller.getByText("What went wrong").waitFor();
      assertThat(review.await().out()).contains("Full report: " + console + "/jobs/" + slow);
      assertThat(navigation(teller)).containsExactly("Jobs");

      String item =
          Postern.in(directory)
              .run("approvals", "list", "--job", job, "--json", "--data", deployment.runnerData())
              .json()
              .at("/items/0/id")
              .asString();
      for (String path :
          List.of(
              "/jobs/" + job,
              "/items/" + item,
              "/items/" + item + "/content",
              "/?job=" + job,
              "/ledger",
              "/runner")) {
        assertThat(teller.navigate(console + path).status()).as(path).isEqualTo(403);
      }
      assertThat(
              Postern.in(directory)
                  .run(
                      "approvals",
                      "approve",
                      item,
                      "--reason",
                      "as a second person",
                      "--data",
                      deployment.runnerData())
                  .err())
          .contains("needs a person's own account");
      teller.navigate(console);
      assertThat(teller.innerText("main")).contains(slow).doesNotContain(job);
      Browser.inspect(teller, "console-jobs");
    }
  }

  @Test
  @Order(3)
  void eachRoleSeesWhatItMayUseAndNobodyElseGetsIn() throws Exception {
    Page olga = signedIn("olga", console);
    assertThat(navigation(olga)).containsExactly("Runner");
    olga.getByLabel("Reason").fill("Vendor incident");
    Browser.button(olga, "Freeze").click();
    assertThat(olga.getByRole(AriaRole.ALERT).innerText())
        .contains("frozen by olga@corp.example", "Vendor incident");
    Browser.inspect(olga, "console-runner");
    olga.getByLabel("Reason").fill("All clear");
    Browser.button(olga, "Thaw").click();

    keycloak.rotateKeys();
    Page audrey = signedIn("audrey", console);
    assertThat(navigation(audrey)).containsExactly("Ledger");
    assertThat(audrey.locator("main a[href^='/items']").count()).isZero();

    Page guest = signedIn("guest", console);
    assertThat(guest.getByRole(AriaRole.ALERT).innerText())
        .contains("guest@corp.example has no role here", "visitors");
    Browser.inspect(guest, "console-sign-in");
    assertThat(
            Postern.in(directory)
                .with(
                    "POSTERN_CONSOLE_TOKEN",
                    Files.readString(deployment.runnerData().resolve("console.token")))
                .run("approvals", "list", "--console", console, "--console-ca", pki.pem("corp"))
                .err())
        .contains("works only on loopback");
  }

  @Test
  @Order(4)
  void whileTheProviderIsDownNobodySignsInAndThePageSaysWhy() throws Exception {
    keycloak.close();
    for (String site : List.of(console, deployment.url())) {
      Page page = Browser.ofColleague(first);
      page.navigate(site + "/sign-in/provider");
      assertThat(page.locator("main [role=alert]:visible").innerText())
          .contains(keycloak.issuer() + " cannot be used: no connection");
    }
  }
}
