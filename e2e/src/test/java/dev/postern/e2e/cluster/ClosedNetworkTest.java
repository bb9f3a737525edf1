package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a branch can send past the gate, with the chart's own NetworkPolicies. */
class ClosedNetworkTest extends OnCluster {
  /** Returns the setup log of a branch that runs lookups.js. */
  private String lookUp(String repository, Path out, String servers) throws Exception {
    var _ =
        fixture
            .app(repository, "setup: node lookups.js " + servers)
            .write("lookups.js", fixture.resource("lookups.js"))
            .commit();
    passed(fixture.begin(repository, "--out", out));
    return Files.readString(out.resolve("artifacts/setup.log"));
  }

  private String serviceAddress(String namespace, String name) throws Exception {
    return installation.run(
        "kubectl",
        "get",
        "service",
        name,
        "--namespace",
        namespace,
        "--output=jsonpath={.spec.clusterIP}");
  }

  @Test
  void onlyTheNamesThatTheProfileOpensReachANameServer(@TempDir Path out) throws Exception {
    String corporate = fixture.network.address;
    String cluster = serviceAddress("kube-system", "kube-dns");

    String log = lookUp("shop/lookups", out, corporate + " " + cluster);

    assertThat(fixture.network.queries())
        .contains("db.corp.test")
        .doesNotContainIgnoringCase("canary");
    assertThat(log)
        .contains(
            "api.corp.test: " + corporate,
            "npm.corp.test: " + corporate,
            "db: " + corporate,
            "SRV: db.corp.test",
            "git.corp.test: ENOTFOUND",
            "canary-plain.outside.test: ENOTFOUND",
            "canary-short: ENOTFOUND",
            "TXT: ENOTFOUND",
            "own TCP: code 3",
            "Blocked: the name canary-plain.outside.test is not",
            "Blocked: the name canary-tcp.outside.test is not")
        .containsPattern("UDP " + corporate + ": E(TIMEOUT|CONNREFUSED)")
        .containsPattern("TCP " + corporate + ": E(TIMEOUT|CONNREFUSED)")
        .containsPattern("UDP " + cluster + ": E(TIMEOUT|CONNREFUSED)")
        .containsPattern("TCP " + cluster + ": E(TIMEOUT|CONNREFUSED)");
  }

  @Test
  void theClustersDnsAnswersOnlyForTheNamespacesOfServices(@TempDir Path out) throws Exception {
    String cluster = serviceAddress("kube-system", "kube-dns");

    assertThat(lookUp("inside/lookups", out, cluster))
        .containsPattern("UDP " + cluster + ": E(TIMEOUT|CONNREFUSED)")
        .containsPattern("TCP " + cluster + ": E(TIMEOUT|CONNREFUSED)")
        .contains(
            "in the cluster: " + serviceAddress("default", "kubernetes"),
            "Blocked: the name canary-plain.outside.test is not");
  }

  /** Until the result is closed, sandboxes may send what this rule of a NetworkPolicy says. */
  private AutoCloseable opened(String rule) throws Exception {
    installation.apply(
        installation.sandboxNamespace,
        "{ apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: open }, spec: { podSelector: {}, policyTypes: [Egress], egress: ["
            + rule
            + "] } }");
    return () -> installation.inSandboxes("delete", "networkpolicy", "open");
  }

  /** Its setup fails with code 9 if it can connect to a port that the profile does not open. */
  private Shell.Running escaping(String repository) throws Exception {
    return fixture.review(
        repository,
        "setup: if timeout 1 bash -c ':</dev/tcp/%s/%d'; then exit 9; fi"
            .formatted(fixture.network.address, fixture.network.unlistedPort));
  }

  @Test
  void aBranchWaitsForAPolicyThatComesLate() throws Exception {
    Shell.Running review;
    try (AutoCloseable _ = opened("{}")) {
      review = escaping("shop/late");
      String pod = "postern-" + Deployment.awaitPhase(review, "checkout") + "-1";
      Shell.eventually()
          .ignoreExceptions()
          .untilAsserted(() ->
              assertThat(
                      !review.process().isAlive()
                          || sh(pod, "agent", "cat /postern/agent/files/checkout.log")
                              .contains("Waiting for the NetworkPolicy"))
                  .isTrue());
    }
    passed(review);
  }

  @Test
  @Tag("long")
  void aJobFailsWhereThePolicyNeverHoldsOrAnotherOpensDns() throws Exception {
    try (AutoCloseable _ = opened("{}")) {
      assertThat(failure(escaping("shop/open"))).startsWith("checkout network-open");
    }
    try (AutoCloseable _ =
        opened("{ to: [namespaceSelector: {}], ports: [{ port: 53, protocol: UDP }] }")) {
      assertThat(failure(fixture.begin("shop/open")))
          .startsWith("checkout network-open")
          .contains("the name server " + serviceAddress("kube-system", "kube-dns"));
    }
  }

  @Test
  void aPodThatWasGivenACloudTokenRunsNothing() throws Exception {
    installation.apply(
        "default",
        fixture
            .resource("webhook.yaml")
            .replace("/inject", "/identify")
            .replace(
                "AUTHORITY",
                Base64.getEncoder()
                    .encodeToString(Files.readAllBytes(fixture.network.pki.pem("corp")))));
    try {
      assertThat(
              failure(
                  fixture.review("meshed/token", "setup: test ! -e /var/run/secrets/cloud/token")))
          .startsWith("provision pod-rejected")
          .contains("cloud-token");
    } finally {
      installation.run(
          "kubectl", "delete", "mutatingwebhookconfiguration", installation.sandboxNamespace);
    }
  }
}
