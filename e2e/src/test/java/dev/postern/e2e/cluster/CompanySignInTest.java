package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Keycloak;
import dev.postern.e2e.support.Pki;
import dev.postern.e2e.support.Servers;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * The console behind a real ingress controller, with company accounts at a real Keycloak. Nobody in
 * it uses kubectl.
 */
class CompanySignInTest extends OnCluster {
  private static final String HOST = "console.localhost";

  @AfterAll
  void restore() throws Exception {
    installation.installRunner(fixture.values);
  }

  @Test
  void aDeveloperReadsAFailedReportAndAsksForAScreenshotWhichTwoApproversRelease()
      throws Exception {
    assumeTrue(
        fixture.cluster instanceof Testbed,
        "only the testbed's pods can be reached from this machine");
    int port = Shell.freePort();
    String console = "https://" + HOST + ":" + port;
    Pki pki = fixture.network.pki;
    try (Keycloak keycloak =
            new Keycloak(
                pki,
                "corp",
                fixture.network.address,
                Map.of(
                    "dev",
                    List.of("shop"),
                    "ada",
                    List.of("appsec"),
                    "ben",
                    List.of("appsec", "audit")),
                Map.of("console", console));
        Shell.Running _ = ingressController(port);
        Browser browser = new Browser()) {
      install(pki, console, keycloak);
      JsonNode result =
          fixture
              .review(
                  "shop/asked",
                  "requirements: [{id: total, steps: [expect: {selector: h1, text: Coffee}]}]")
              .await()
              .json();
      String job = result.get("id").asString();
      assertThat(result.toString()).doesNotContain("Hello");
      keycloak.awaitStart();
      Page first = browser.newPage();

      Page dev = Browser.ofColleague(first);
      Shell.eventually()
          .untilAsserted(() ->
              assertThat(dev.navigate(result.get("reportUrl").asString()).status()).isEqualTo(401));
      Keycloak.signIn(dev, "dev");
      assertThat(dev.innerText("main")).contains("unmet", "Hello");
      dev.getByLabel("Choose total-unmet.png").check();
      dev.getByLabel("Why it should leave").fill("For the pull request");
      Browser.button(dev, "Ask for release").click();
      assertThat(dev.innerText("main")).contains("0 of 2 approvals");
      Browser.inspect(dev, "console-report");

      assertThat(approve(Browser.ofColleague(first), console, "ada")).contains("1 of 2 approvals");
      assertThat(installation.begin("jobs", "artifacts", job).await().out())
          .doesNotContain("released");
      Page ben = Browser.ofColleague(first);
      assertThat(approve(ben, console, "ben")).contains("You approved 1 item");
      Shell.eventually()
          .untilAsserted(() ->
              assertThat(
                      installation
                          .begin("jobs", "artifacts", job)
                          .await()
                          .out()
                          .lines()
                          .filter(line -> line.contains("released")))
                  .singleElement()
                  .asString()
                  .contains("total-unmet.png"));

      ben.navigate(console + "/ledger?job=" + job.substring(0, 6));
      assertThat(ben.locator("tr:has(.badge.released):has-text('total-unmet.png')").innerText())
          .contains("for dev@corp.example, by ada@corp.example, ben@corp.example");
      Browser.inspect(ben, "console-ledger");
    }
  }

  private static String approve(Page page, String console, String person) throws IOException {
    page.navigate(console);
    Keycloak.signIn(page, person);
    assertThat(page.locator("article").allInnerTexts())
        .singleElement()
        .asString()
        .contains("Asked for by dev@corp.example", "For the pull request");
    page.getByLabel("Choose total-unmet.png").check();
    page.getByLabel("Reason").fill("Only test data");
    Browser.inspect(page, "console-asked");
    Browser.button(page, "Approve").click();
    return page.getByRole(AriaRole.STATUS).innerText();
  }

  /** Traefik, which finds the chart's Ingress through the Kubernetes API. */
  private Shell.Running ingressController(int port) throws IOException {
    return Servers.start(
        fixture.directory.resolve("traefik"),
        "127.0.0.1",
        port,
        "env",
        "KUBECONFIG=" + fixture.cluster.kubeconfig(),
        "NO_PROXY=*",
        "traefik",
        "--global.checkNewVersion=false",
        "--global.sendAnonymousUsage=false",
        "--entryPoints.secure.address=127.0.0.1:" + port,
        "--entryPoints.secure.http.tls=true",
        "--providers.kubernetesIngress.namespaces=" + installation.runnerNamespace);
  }

  private void install(Pki pki, String console, Keycloak keycloak) throws Exception {
    pki.leaf("console", "corp", "DNS:" + HOST);
    installation.kubectl(
        "create",
        "secret",
        "tls",
        "console-tls",
        "--cert",
        pki.pem("console"),
        "--key",
        pki.key("console"));
    installation.secret("oidc", Map.of("secret", Keycloak.CLIENT_SECRET));
    installation.apply(
        installation.runnerNamespace,
        "{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: %s}, spec: {controller: traefik.io/ingress-controller}}"
            .formatted(installation.runnerNamespace));
    Path values =
        Files.writeString(
            fixture.directory.resolve("sign-in.yaml"),
            """
            policy:
              existingConfigMap: ""
              text: 'extends = standard, rules = [{ name = two, when = "true", action = hold, onRequest = true, quorum = 2 }]'
            approvals: { consoleUrl: "%s" }
            console:
              ingress: { host: %s, className: %s, tlsSecret: console-tls, from: [{ ipBlock: { cidr: %s/32 } }] }
              oidc: { issuer: "%s", clientId: console, clientSecret: { secret: oidc, key: secret }, authorities: [{ configMap: corp, key: ca }] }
              roles: { approvers: [appsec], auditors: [audit], readers: [{ groups: [shop], repositories: ["%s/shop/*"] }] }
            """
                .formatted(
                    console,
                    HOST,
                    installation.runnerNamespace,
                    fixture.network.address,
                    keycloak.issuer(),
                    CustomerNetwork.GIT));
    installation.installRunner("runner", fixture.values, "--values=" + values);
  }
}
