package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * A profile's DNS, CA, registries, secrets and egress, as the tools in a real sandbox meet them.
 */
class EnvironmentTest extends OnCluster {
  private static final String SERVER =
      """
      const ms = require('ms');
      const read = async (url, headers) => { const answer = await fetch(url, { headers }); return answer.ok ? answer.text() : answer.status; };
      require('http').createServer(async (request, response) => response.writeHead(200, { 'Content-Type': 'text/html' }).end(`
        <p>Tea is ${await read('https://api.corp.test/price', { 'X-Key': process.env.API_KEY })} for ${ms(60000)}, at ${request.headers.host}
        <p>The app: ${await read('https://pay.corp.test/')}
        <p>The file matches: ${require('fs').readFileSync(process.env.API_KEY_FILE, 'utf8') === process.env.API_KEY}`)).listen(process.env.PORT);
      """;

  private Repo shop(String name, String settings) throws Exception {
    return fixture
        .app(name, settings)
        .write("server.js", SERVER)
        .write("package.json", "{\"dependencies\": {\"ms\": \"2.1.3\"}}")
        .commit();
  }

  @Test
  void oneReviewLivesInTheCustomersWorldAndCanReachNothingElse() throws Exception {
    var _ = shop("bank/web", fixture.resource("bank.yaml"));
    Shell.Running other = fixture.review("shop/neighbour", "setup: " + WAIT);
    Shell.Running review = fixture.begin("bank/web");
    String pod = podOf(review);
    String neighbour = podOf(other);
    CustomerNetwork network = fixture.network;
    String controller =
        installation.kubectl(
            "get",
            "pods",
            "--selector=app.kubernetes.io/component=controller",
            "--output=jsonpath={.items[0].status.podIP}");
    List<String> closed =
        List.of(
            network.address + "/" + network.unlistedPort,
            network.address + "/443",
            controller + "/9090",
            installation.inSandboxes("get", "pod", neighbour, "--output=jsonpath={.status.podIP}")
                + "/7447",
            installation.run(
                    "kubectl",
                    "get",
                    "service",
                    "kubernetes",
                    "--namespace=default",
                    "--output=jsonpath={.spec.clusterIP}")
                + "/443");
    String database = "db/" + network.databasePort;

    assertThat(
            sh(
                pod,
                "app",
                "for to; do (timeout 3 bash -c \": </dev/tcp/$to\" && echo $to) & done; wait",
                closed,
                database))
        .isEqualTo(database);
    assertThat(sh(pod, "app", "id")).startsWith("uid=1000580000 gid=0");
    assertThat(sh(pod, "browser", "cat /proc/[0-9]*/cmdline"))
        .contains("--type=zygote")
        .doesNotContain("--no-sandbox");
    release(neighbour);
    release(pod);
    passed(other);
    JsonNode result = passed(review);
    assertThat(Postern.verdicts(result))
        .containsEntry("internal-data", "met")
        .containsEntry("private-ca", "met")
        .containsEntry("client-certificate", "met");
    assertThat(result.findValuesAsString("detail"))
        .anyMatch(detail -> detail.contains("ERR_CERT_COMMON_NAME_INVALID"))
        .anyMatch(detail ->
            detail.contains("Blocked: unlisted.corp.test:443 is not in egress.hosts")
                && detail.contains("Blocked: git.corp.test:443"));
    assertThat(installation.kubectl("logs", "deploy/runner-proxy"))
        .contains(pod + " was refused unlisted.corp.test:443");
    assertThat(
            installation.kubectl(
                "exec",
                "deploy/runner",
                "--",
                "bash",
                "-c",
                "exec 3<>/dev/tcp/127.0.0.1/9090; printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"))
        .contains(
            "postern_runner_connected 1.0",
            "postern_attempts_total{ending=\"passed\",fault=\"none\",profile=\"bank\"}",
            "postern_runner_disk_free_bytes",
            "postern_runner_policy_refused 0.0");

    var _ = fixture.app("bank/offline", "setup: npm install ms@2.1.3 && npm install is-odd@3.0.1");
    assertThat(failure(fixture.begin("bank/offline", "--offline")))
        .endsWith("Not stored, and the job is offline: is-odd.");
  }

  @Test
  @Tag("long")
  void aPythonAppInstallsWithPipAndUv() throws Exception {
    fixture.load("runtime-python-3.14");
    JsonNode result =
        passed(
            fixture.review(
                "shop/python",
                """
                runtime: python-3.14
                setup: pip install teapot && uv pip install --target by-uv teapot && python -c 'import teapot; print(teapot.BREW)' >index.html
                start: python -m http.server $PORT
                requirements: [{ id: brew, steps: [expect: { text: oolong }] }]
                """));

    assertThat(result.get("phases").findValuesAsString("name"))
        .as("the checkout asked for another pod")
        .startsWith("provision", "provision", "checkout");
  }

  @Test
  void aCustomersOwnImageRunsJavaFromACheckoutOverSsh() throws Exception {
    Repo app =
        fixture.app(
            "ssh/java",
            "setup: /opt/postern/runtime/bin/java dev.postern.e2e.support.Fetch https://pay.corp.test/\nstart: exit 3");
    String compiled = "dev/postern/e2e/support/Fetch.class";
    Files.createDirectories(app.path().resolve(compiled).getParent());
    Files.copy(
        Shell.CHECKOUT.resolve("e2e/target/test-classes/" + compiled),
        app.path().resolve(compiled));
    app.commit();

    assertThat(
            failure(
                installation.begin(
                    "review",
                    "ssh://git@git.corp.test:" + fixture.network.sshPort + app.path(),
                    "--json")))
        .startsWith("start app-exited");
  }

  @Test
  void aForkGetsNoSecretAndACommitMustBeOnItsRef() throws Exception {
    Repo app = fixture.app("shop/forked", "");
    app.git("checkout", "--quiet", "--detach");
    String fork =
        app.write(
                "postern.yaml",
                "setup: test -z \"$API_KEY$API_KEY_FILE\" && ! npm view ms version && ! curl -f https://pay.corp.test && curl -f https://api.corp.test && exit 7")
            .commit()
            .git("rev-parse", "HEAD");
    app.git("update-ref", "refs/pull/1/head", fork);
    app.git("checkout", "--quiet", "main");
    Shell.Running claimed = fixture.begin("shop/forked", "--ref=main", "--commit", fork);

    assertThat(failure(fixture.begin("shop/forked", "--ref=refs/pull/1/head")))
        .contains("exited with code 7", "it got no secrets");
    assertThat(failure(claimed)).startsWith("checkout commit-not-on-ref");
  }

  @Test
  @Tag("long")
  void aRotatedSecretAndAChangedPolicyNeedNoRestart() throws Exception {
    fixture.network.apiKey = "rotated-" + UUID.randomUUID();
    installation.kubectl(
        "patch",
        "secret",
        "corp",
        "--patch",
        Shell.JSON.writeValueAsString(Map.of("stringData", Map.of("api", fixture.network.apiKey))));
    installation.kubectl(
        "patch",
        "configmap",
        "security-team",
        "--patch",
        Shell.JSON.writeValueAsString(
            Map.of(
                "data",
                Map.of(
                    "policy.conf",
                    fixture.resource("policy.conf").replace("name = rest", "name = renamed")))));
    String since = "--since-time=" + Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(installation.kubectl("logs", "deploy/runner", since))
                .contains("is in force", "renamed")
                .doesNotContain("Connected to"));
    var _ = shop("shop/rotated", "requirements: [{ steps: [expect: { text: 42 crowns }] }]");

    passed(fixture.begin("shop/rotated"));
  }
}
