package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What an approver saw and chose is what leaves: in Chromium, and in a terminal. */
class ApprovalsTest {
  @TempDir static Path directory;
  private static Deployment deployment;
  private static Browser browser;
  private static Page page;
  private static String console;
  private static String job;

  /** Each test decides on pictures of its own. */
  @BeforeAll
  static void holdOneJob() throws Exception {
    deployment = new Deployment(directory);
    Files.writeString(
        directory.resolve("policy.conf"),
        "findings = redacted\nunmasked = [card-number]\nrules = [{ name = all, when = \"true\", action = hold }]");
    deployment.configureRunner("policy = policy.conf\nprofiles.all.repositories = [\"*\"]");
    deployment.startRunner(deployment.token("enrol"));
    Repo app =
        Repo.app(
                directory.resolve("app"),
                """
                setup: printf 'a <b>short</b>\\342\\200\\213 line\\n'
                start: seq 5000; node server.js
                requirements:
                  - id: tour
                    steps: [screenshot: tour-a, screenshot: tour-b, screenshot: tour-c, screenshot: tour-d, screenshot: {name: tour-tall, fullPage: true}]
                  - id: total
                    steps: [expect: {selector: p, text: Coffee}]
                """)
            .write(
                "index.html",
                "<html lang=en><title>Order</title><h1 style='height: 2400px'>Order</h1><p>1 Tea Lane<div>Mail <b>ada@corp.example</b></div><div>Card 4111 1111 1111 1111</div>")
            .commit();
    job = deployment.call("review", app.url(), "--json").json().get("id").asString();
    browser = new Browser();
    page = browser.newPage();
    console =
        Files.readString(deployment.runnerData().resolve("console.url")).replaceFirst("/$", "");
    page.navigate(console);
    page.getByLabel("Token")
        .fill(Files.readString(deployment.runnerData().resolve("console.token")));
    page.locator("main button").click();
    page.getByText("Waiting for approval").waitFor();
  }

  @AfterAll
  static void stop() throws IOException {
    browser.close();
    deployment.close();
  }

  @CanIgnoreReturnValue
  private static Shell.Result approvals(String person, Object... arguments) throws Exception {
    return Postern.in(directory.resolve(person))
        .run("approvals", arguments, "--data", deployment.runnerData());
  }

  private static List<JsonNode> held() throws Exception {
    return approvals("other", "list", "--json").json().get("items").valueStream().toList();
  }

  private static List<String> names(List<JsonNode> items) {
    return items.stream().map(item -> item.get("name").asString()).toList();
  }

  private static Locator approve() {
    page.getByLabel("Reason").fill("Only test data");
    return page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Approve"));
  }

  @Test
  void afterBackOnlyTheChosenItemLeavesAndIsNamed() throws Exception {
    List<JsonNode> before = held();
    page.navigate(console);
    page.getByLabel("Choose tour-b.png").check();
    page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("tour-b.png")).click();
    page.getByText("SHA-256").waitFor();
    Browser.inspect(page, "console-item");
    approvals(
        "other",
        "reject",
        before.get(names(before).indexOf("tour-a.png")).get("id").asString(),
        "--reason",
        "no");

    page.goBack();
    approve().click();

    String confirmation = page.getByRole(AriaRole.STATUS).innerText();
    assertThat(names(before))
        .filteredOn(name -> !name.matches("tour-[ab].png"))
        .isEqualTo(names(held()));
    assertThat(confirmation).contains("You approved 1 item", "tour-b.png", job);
  }

  @Test
  void theApproverSeesWhereEachDetectedItemIsAndWhetherItIsReadable() {
    page.navigate(console);
    Locator item = page.locator("article:has-text('tour-tall.png')");
    item.locator("img").scrollIntoViewIfNeeded();
    item.locator("img").evaluate("image => image.decode()");

    assertThat(item.locator(".badge").allInnerTexts())
        .containsExactly("card-number: still readable", "email: painted over");
    assertThat(page.locator("article:has-text('tour-met.png') .badge").count())
        .as("badges of a picture that ends above both")
        .isZero();
    assertThat(item.locator(".readable rect").count()).isEqualTo(1);
    assertThat(
            item.locator(".painted rect")
                .evaluate(
                    """
                    outline => {
                      const image = outline.closest('.detections').querySelector('img');
                      const [box, whole] = [outline, image].map(each => each.getBoundingClientRect());
                      const pen = new OffscreenCanvas(whole.width, whole.height).getContext('2d');
                      pen.drawImage(image, 0, 0, whole.width, whole.height);
                      return `${pen.getImageData(box.x - whole.x + box.width / 2, box.y - whole.y + box.height / 2, 1, 1).data}`;
                    }\
                    """))
        .as("the colour inside the outline")
        .isEqualTo("68,76,86,255");
  }

  @Test
  void aDoubleClickSaysThatItApproved() {
    page.navigate(console);
    page.getByLabel("Choose tour-d.png").check();
    Browser.clickTwice(page, approve());

    assertThat(page.innerText("main"))
        .contains("You approved 1 item")
        .doesNotContain("Nothing was changed");
  }

  @Test
  void theQueueShowsAnItemWholeOrSaysThatItDoesNot() throws IOException {
    page.navigate(console);
    Locator tall = page.locator("img[alt*='tour-tall.png']");
    tall.scrollIntoViewIfNeeded();

    assertThat(
            tall.evaluate(
                "image => image.decode().then(() => [image.naturalHeight > 2400, image.clientWidth > 800,"
                    + " Math.abs(image.clientHeight / image.clientWidth - image.naturalHeight / image.naturalWidth) < 0.01])"))
        .isEqualTo(List.of(true, true, true));
    assertThat(page.locator("article:has-text('setup.log') pre").innerText())
        .contains("a <b>short</b><U+200B> line");
    assertThat(page.locator("article:has-text('start.log')").innerText())
        .contains("not shown here");
    assertThat(page.locator("article:has-text('excerpt') pre").allInnerTexts())
        .anyMatch(text -> text.contains("1 Tea Lane"));
    assertThat(page.innerText("main")).doesNotContain("exactly as you see");
    Browser.inspect(page, "console-queue");
  }

  @Test
  void aJobsItemsThatCameAfterTheListAreNotApprovedUnseen() throws Exception {
    try (var signal = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Shell.Running review =
            deployment.begin(
                "review",
                Repo.app(
                        directory.resolve("slow"),
                        "setup: node -e \"require('net').connect(%d, '127.0.0.1').resume()\"; exit 1"
                            .formatted(signal.getLocalPort()))
                    .url(),
                "--json")) {
      String slow = Deployment.awaitPhase(review, "setup");
      try (var _ = signal.accept()) {
        Shell.eventually()
            .until(() -> approvals("ada", "list", "--job", slow).out().contains("checkout.log"));
      }
      review.await();

      Shell.Result refused = approvals("ada", "approve", "--job", slow, "--reason", "fine");
      assertThat(refused.out()).isEmpty();
      assertThat(refused.err()).contains("setup.log", "more than you last listed");

      approvals("ada", "list");
      assertThat(approvals("ada", "approve", "--job", slow, "--reason", "fine").out())
          .contains("Approved checkout.log", "Approved setup.log");
    }
  }
}
