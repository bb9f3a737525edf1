package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * The queue on a bad day: long, stale, frozen, restarted and under a new policy. The tests follow
 * one another.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class QueuePagesTest {
  private static final String HOLD =
      "findings = redacted\nrules = [{ name = all, when = \"true\", action = hold }]";

  @TempDir static Path directory;
  private static Deployment deployment;
  private static Browser browser;
  private static Page page;
  private static String console;
  private static String job;

  @BeforeAll
  static void holdMoreThanAPage() throws Exception {
    int port = Shell.freePort();
    console = "http://127.0.0.1:" + port;
    deployment = new Deployment(directory);
    Files.writeString(directory.resolve("policy.conf"), HOLD);
    deployment.configureRunner(
        "policy = policy.conf, profiles.all.repositories = [\"*\"], approvals.consolePort = "
            + port);
    deployment.startRunner(deployment.token("enrol"));
    String shots =
        IntStream.range(0, 100)
            .mapToObj(index -> "screenshot: shot-" + index)
            .collect(Collectors.joining(", "));
    job =
        deployment
            .call(
                "review",
                Repo.app(
                        directory.resolve("app"),
                        "record: [har, video]\nrequirements: [{id: few, steps: [screenshot: first, expect: {text: Hello}]}]")
                    .url(),
                "--json")
            .json()
            .get("id")
            .asString();
    deployment.call(
        "review",
        Repo.app(directory.resolve("long"), "requirements: [{id: many, steps: [" + shots + "]}]")
            .url());
    browser = new Browser();
    page = browser.newPage();
    page.navigate(console + "/?job=" + job);
    signIn();
  }

  @AfterAll
  static void stop() throws IOException {
    browser.close();
    deployment.close();
  }

  private static void signIn() throws IOException {
    page.getByLabel("Token")
        .fill(Files.readString(deployment.runnerData().resolve("console.token")));
    Browser.button(page, "Sign in").click();
  }

  @CanIgnoreReturnValue
  private static Shell.Result onRunner(Object... arguments) throws Exception {
    return Postern.in(directory).run(arguments, "--data", deployment.runnerData());
  }

  private static String press(String button) {
    page.getByLabel("Reason").fill("Only test data");
    Browser.button(page, button).click();
    return page.innerText("main");
  }

  private static Locator tick(String name) {
    return page.getByLabel("Choose " + name).first();
  }

  private static String idOf(String name) {
    return tick(name).getAttribute("name").replace("item.", "");
  }

  @Test
  @Order(1)
  void aLinkOutlastsTheSignInAndAVideoAndAHarFileCanBeRead() throws Exception {
    assertThat(page.innerText("h1")).contains(job);
    String har = idOf("few.har");
    page.navigate(console + "/items/" + idOf("few.webm"));
    assertThat(
            page.locator("video")
                .evaluate(
                    """
                    async video => {
                      if (!video.readyState) await new Promise(done => video.onloadedmetadata = done);
                      await new Promise(done => { video.onseeked = done; video.currentTime = video.duration / 2; });
                      return video.currentTime > 0;
                    }\
                    """))
        .isEqualTo(true);
    page.navigate(console + "/items/" + har);
    assertThat(page.innerText("pre"))
        .containsPattern(
            "(?s)^GET http://localhost.*→ 200 OK.*Content-Type: text/html.*<h1>Hello</h1>");
    Browser.inspect(page, "console-har");
  }

  @Test
  @Order(2)
  void aStalePageNamesEachConflictAndKeepsTheOtherTicks() throws Exception {
    page.navigate(console + "/?job=" + job + "&approved=999");
    assertThat(press("Approve")).contains("choose at least one item").doesNotContain("999 ");
    List.of("checkout.log", "start.log", "first.png").forEach(name -> tick(name).check());
    onRunner("approvals", "reject", idOf("checkout.log"), idOf("start.log"), "--reason", "no");
    press("Approve");

    assertThat(page.locator("[role=alert] li").allInnerTexts())
        .hasSize(2)
        .allMatch(text -> text.matches(".* is rejected, not held: \\w+ decided at 2.* UTC"));
    assertThat(page.locator(":checked").count()).isOne();
    assertThat(tick("first.png").isChecked()).isTrue();
    Browser.inspect(page, "console-conflicts");
  }

  @Test
  @Order(3)
  void afterARestartNothingIsDecidedAndThePageComesBack() throws Exception {
    deployment.runner().close();
    deployment.startRunner("");

    assertThat(press("Approve")).contains("nothing was decided");
    signIn();
    assertThat(page.innerText("h1")).contains(job);
    assertThat(tick("first.png").isVisible()).isTrue();
  }

  @Test
  @Order(4)
  void whileFrozenAnApprovedItemIsNotSentAndThenTheLedgerLeadsToIt() throws Exception {
    onRunner("runner", "freeze", "--reason", "Vendor incident");
    String digest = tick("first.png").inputValue();
    tick("first.png").check();
    assertThat(press("Approve"))
        .contains("approved, not sent", "It was frozen by", "Vendor incident")
        .doesNotContain("released");
    onRunner("runner", "thaw");

    page.navigate(console + "/ledger");
    page.getByLabel("Job").fill(job.substring(0, 5));
    page.getByLabel("Event").selectOption("released");
    Browser.button(page, "Filter").click();
    assertThat(page.locator("tr:has(.badge)").allInnerTexts())
        .hasSize(3)
        .first()
        .asString()
        .contains("first.png", digest, "Destination: gateway");
    page.getByText("Open the item").click();
    assertThat(page.innerText("h1")).isEqualTo("first.png");
  }

  @Test
  @Order(5)
  void aJobOrAPageIsChosenAtOnceAndNoRowIsHidden() {
    page.navigate(console);
    int total = Integer.parseInt(page.innerText("main").replaceFirst("(?s).*?(\\d+) held.*", "$1"));
    assertThat(Browser.button(page, "Approve").boundingBox().y)
        .as("without scrolling")
        .isLessThan(page.viewportSize().height);
    int ofFirstJob = page.locator("section").first().locator("article").count();
    page.getByText("Next page").click();
    assertThat(page.locator("article").count()).isEqualTo(total - 100);
    page.getByLabel("on this page").check();
    assertThat(press("Reject")).contains("You rejected " + (total - 100) + " items");

    page.getByText("First page").click();
    page.getByLabel("items below").first().check();
    assertThat(press("Approve")).contains("You approved " + ofFirstJob + " items");
  }

  @Test
  @Order(6)
  void underATighterPolicyApproveIsNotOffered() throws Exception {
    Files.writeString(directory.resolve("policy.conf"), HOLD.replace("hold", "deny"));
    Shell.eventually()
        .untilAsserted(() -> {
          page.navigate(console);
          assertThat(page.innerText("main")).contains("the policy now says deny");
        });

    assertThat(page.locator("main button:visible").allInnerTexts()).containsExactly("Reject");
    page.navigate(console + "/jobs/unknown");
    assertThat(page.innerText("main")).contains("Not found").doesNotContain("Nothing was changed");
  }
}
