package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Page;
import dev.postern.e2e.support.Browser;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.FakeGitHub;
import dev.postern.e2e.support.Manual;
import dev.postern.e2e.support.Pki;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Servers;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/**
 * One installation's life, by the manual's own commands: a first verdict, lost volumes, and
 * replicas.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 12, unit = TimeUnit.MINUTES)
class ProductionTest extends OnCluster {
  private final String namespace = "life-" + UUID.randomUUID().toString().substring(0, 6);
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private Testbed testbed;
  private Path directory;
  private int port;

  @BeforeAll
  void cloneTheProject() throws Exception {
    assumeTrue(fixture.cluster instanceof Testbed, "only the testbed has a registry");
    testbed = (Testbed) fixture.cluster;
    directory = Files.createDirectory(fixture.directory.resolve("clone"));
    for (String name : List.of("Makefile", "scripts", "helm")) {
      Files.createSymbolicLink(directory.resolve(name), Shell.CHECKOUT.resolve(name));
    }
    Shell.run(Shell.CHECKOUT, "cp", "--recursive", "examples", directory);
    Files.copy(testbed.registryLogin(), directory.resolve("pull.json"));
    variables.putAll(
        Map.of(
            "KUBECONFIG", testbed.kubeconfig().toString(),
            "KUBECACHEDIR", directory.resolve("cache").toString(),
            "DOCKER_CONFIG", testbed.registryLogin().getParent().toString(),
            "SSL_CERT_FILE", testbed.authority().toString(),
            "PREFIX", directory.toString(),
            "POSTERN_HOME", directory.resolve("home").toString(),
            "IMAGES", "postern agent browser runtime-node-22"));
    port = Shell.freePort();
  }

  @AfterAll
  void uninstall() throws Exception {
    installation.run(
        "kubectl", "delete", "namespace", namespace, "--ignore-not-found", "--wait=false");
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  /**
   * Runs commands of the manual with this test's registry, namespace and port. Postern is built
   * already.
   */
  @CanIgnoreReturnValue
  private String run(String commands) throws Exception {
    return Shell.run(
        directory,
        variables,
        "bash",
        "-euc",
        """
        trap 'jobs -p | xargs -r kill' EXIT
        make() { command make --old-file=trained "$@"; }
        PATH=$PREFIX/bin:$PATH
        """
            + commands
                .replace("registry.corp.example/postern", testbed.registry() + "/" + namespace)
                .replaceAll("(-n|--namespace|create namespace) postern\\b", "$1 " + namespace)
                .replace("~/.local/bin/", "")
                .replace("service/gateway 8080", "service/gateway " + port + ":8080")
                .replace("localhost:8080", "localhost:" + port));
  }

  private void forward() throws Exception {
    port = Shell.freePort();
    Shell.Running forward =
        Shell.start(
            directory,
            variables,
            "kubectl",
            "-n",
            namespace,
            "port-forward",
            "service/gateway",
            port + ":8080");
    opened.add(forward);
    Shell.eventually().until(() -> Files.readString(forward.outFile()).contains("Forwarding"));
  }

  private String call(String command) throws Exception {
    return run("postern " + command + " --gateway https://localhost:8080 --gateway-ca ca.pem");
  }

  private String sandboxes(String path) throws Exception {
    return run(
        "kubectl -n postern get pods -l app.kubernetes.io/component=sandbox -o 'jsonpath={.items[*]"
            + path
            + "}'");
  }

  @Test
  @Order(1)
  void eightCommandsLeadFromACloneToAVerdict() throws Exception {
    String commands = Manual.commands("installing.md", "From a clone to a verdict");
    assertThat(commands.replace("\\\n", "").lines())
        .hasSizeLessThanOrEqualTo(8)
        .noneMatch(line -> line.matches(".*(&&|;|\\|).*"));

    assertThat(run(commands + "echo $POSTERN_TOKEN > api-token")).containsIgnoringCase("passed");

    variables.put("POSTERN_TOKEN", Files.readString(directory.resolve("api-token")).strip());
    assertThat(run("kubectl -n postern get events"))
        .contains("Pulled")
        .doesNotContain("references non-existent", "BackOff");
    assertThat(
            run(
                "source scripts/common.sh; crane manifest registry.corp.example/postern/agent:$version"))
        .contains("tar+gzip")
        .doesNotContain("v1.tar\"");
  }

  @Test
  @Order(2)
  void anIdleSandboxHoldsNoNodeAndABusyOneDoesAndADrainNeedsNoForce() throws Exception {
    String evictable = ".metadata.annotations.cluster-autoscaler\\.kubernetes\\.io/safe-to-evict";
    forward();
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(sandboxes(evictable) + " " + sandboxes(".status.phase"))
                .isEqualTo("true Running"));
    String warm = sandboxes(".metadata.name");
    Files.writeString(
        directory.resolve("examples/tea-shop/postern.yaml"),
        "\nsetup: echo waiting ...; " + WAIT + "\n",
        StandardOpenOption.APPEND);
    Shell.Running review =
        Shell.start(
            directory,
            variables,
            Postern.BUILT,
            "review",
            "examples/tea-shop",
            "--gateway=https://localhost:" + port,
            "--gateway-ca=ca.pem");
    String job = Deployment.awaitPhase(review, "setup");

    Shell.eventually()
        .untilAsserted(() ->
            assertThat(run("kubectl -n postern get pod " + warm + " -o yaml"))
                .contains("do-not-disrupt: \"true\"", "safe-to-evict: \"false\""));
    assertThat(
            run(
                "kubectl drain "
                    + sandboxes(".spec.nodeName").split(" ", -1)[0]
                    + " --dry-run=server --delete-emptydir-data --pod-selector=postern.dev/profile=uploads"))
        .contains("drained");
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(run("postern jobs logs " + job + " setup --namespace postern"))
                .contains("\nwaiting ..."));
    run("kubectl -n postern exec " + warm + " -c app -- touch /tmp/go");
    assertThat(review.await().exitCode()).isZero();
  }

  @Test
  @Order(3)
  void bothVolumesAreLostAndEveryJobHeldItemAndLedgerEntryComesBack() throws Exception {
    run("postern runner drain -n postern");
    String jobs = call("jobs list --json");
    String held = run("postern approvals list --all --json -n postern");
    String ledger = run("postern audit export -n postern");
    run("postern audit checkpoint -n postern > checkpoint.json");
    assertThat(Shell.JSON.readTree(jobs).get("jobs")).hasSize(2);
    assertThat(held).contains("setup.log");
    for (String server : List.of("gateway", "runner")) {
      assertThat(run("kubectl -n postern exec deploy/" + server + " -- ls /var/backups/postern"))
          .as("by the schedule")
          .matches(server + "-\\w{8}-\\w+\\.backup");
    }
    run(Manual.commands("backups.md", "Backups"));

    run(
        """
        kubectl -n postern delete persistentvolumeclaim gateway runner --wait=false
        kubectl -n postern delete pods -l 'app.kubernetes.io/component in (gateway, controller)'
        kubectl -n postern wait --for=delete persistentvolumeclaim/gateway persistentvolumeclaim/runner --timeout=2m
        """);
    run(Manual.commands("backups.md", "Restoring on Kubernetes"));

    forward();
    assertThat(call("jobs list --json")).isEqualTo(jobs);
    assertThat(run("postern approvals list --all --json -n postern")).isEqualTo(held);
    assertThat(run("postern audit export -n postern"))
        .startsWith(ledger)
        .contains("\"event\":\"restored\"");
    assertThat(
            run("postern audit verify -n postern --checkpoint checkpoint.json --gateway-ca ca.pem"))
        .contains("intact");
    String job = Shell.JSON.readTree(jobs).at("/jobs/0/id").asString();
    run("postern approvals approve --job " + job + " --reason read -n postern");
    Shell.eventually()
        .untilAsserted(
            () -> assertThat(call("jobs logs " + job + " setup")).contains("\nwaiting ..."));
  }

  @Test
  @Order(4)
  void theGatewayMovesToPostgresqlWithTwoReplicasAndTheDashboardAddsARunner() throws Exception {
    String host = testbed.hostAddress();
    List<Integer> ports = Shell.freePorts(3);
    Path postgres = Files.createTempDirectory("postern-postgres");
    Pki pki = new Pki(postgres);
    Files.copy(pki.authority("corp"), directory.resolve("corp-ca.pem"));
    pki.leaf("server", "corp", "IP:" + host);
    Shell.Running server =
        Servers.start(
            postgres,
            host,
            ports.get(0),
            "env",
            "PG_ADDRESS=" + host,
            Shell.CHECKOUT.resolve("scripts/test-server"),
            "postgres",
            postgres,
            ports.get(0));
    // With SIGTERM it would wait for the gateway's connections.
    opened.add(() -> Shell.run(directory, "kill", "-INT", server.process().pid()));
    opened.add(server);
    opened.add(() -> Shell.run(directory, "rm", "-rf", postgres));
    opened.add(Servers.s3(directory.resolve("s3"), host, ports.get(1)));
    Files.writeString(
        directory.resolve("proxy.conf"),
        "Listen %s\nPort %d\nLogFile \"%s\"\nLogLevel Connect\n"
            .formatted(host, ports.get(2), directory.resolve("proxy.log")));
    opened.add(Servers.start(directory, host, ports.get(2), "tinyproxy", "-d", "-c", "proxy.conf"));
    Path values = directory.resolve("examples/replicas.yaml");
    Files.writeString(
        values,
        Files.readString(values)
                .replace("https://s3.corp.example", "http://" + host + ":" + ports.get(1))
                .replace("bucket: postern", "bucket: caches")
            + "proxy: {url: 'http://%s:%d'}\npublicUrl: https://gateway.example\ngithub: {existingSecret: github, appId: %s, url: '%s', api: '%s/api/v3'}\n"
                .formatted(
                    host,
                    ports.get(2),
                    FakeGitHub.APP,
                    CustomerNetwork.urlOf(fixture.github),
                    fixture.github.url()));
    run(
        "kubectl -n postern create secret generic github --from-file=privateKey="
            + fixture.github.key
            + " --from-literal=webhookSecret="
            + fixture.github.webhookSecret);
    String jobs = call("jobs list --json");

    run(
        Manual.commands("gateway.md", "Several replicas")
            .replace(
                "PASSWORD@db.example/postern", "p%40ss@" + host + ":" + ports.get(0) + "/postgres")
            .replace("ACCESS_KEY", "postern")
            .replace("SECRET_KEY", "s3-secret"));

    assertThat(run("kubectl -n postern get deploy/gateway -o 'jsonpath={.status.readyReplicas}'"))
        .isEqualTo("2");
    forward();
    assertThat(call("jobs list --json")).isEqualTo(jobs);
    assertThat(
            call("jobs logs " + Shell.JSON.readTree(jobs).at("/jobs/0/id").asString() + " setup"))
        .contains("waiting ...");
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(directory.resolve("proxy.log"))
                .content()
                .contains("/caches/", "/api/v3/app/"));
    run(
        "helm uninstall runner -n postern --wait; kubectl -n postern delete persistentvolumeclaim/runner secret/runner-data-key");
    run(commandFromTheDashboard());
    assertThat(
            run(
                "kubectl -n postern exec deploy/gateway -- postern gateway runner list --tenant acme"))
        .containsPattern("second +connected");
  }

  private String commandFromTheDashboard() throws Exception {
    try (Browser browser = new Browser()) {
      Page page = Browser.ofColleague(browser.newPage());
      page.navigate("https://localhost:" + port + "/runners/new");
      page.getByLabel("API token")
          .fill(
              run(
                  "kubectl -n postern exec deploy/gateway -- postern gateway token create --tenant acme --kind api --scopes manage"));
      Browser.button(page, "Sign in").click();
      Map.of(
              "Pool",
              "second",
              "Gateway address",
              "gateway-tunnel:8443",
              "Pull secret",
              "gateway-registry",
              "Repositories",
              "https://git.corp.example/*")
          .forEach((label, text) ->
              page.getByLabel(label, new Page.GetByLabelOptions().setExact(true)).fill(text));
      Browser.button(page, "Show the command").click();
      assertThat(page.context().cookies())
          .singleElement()
          .matches(cookie -> cookie.secure && cookie.httpOnly && cookie.name.startsWith("__Host-"));
      return page.locator("pre").first().innerText();
    }
  }
}
