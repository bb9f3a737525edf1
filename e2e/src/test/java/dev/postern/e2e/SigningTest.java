package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.FakeActions;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * From a pipeline with no stored token to a verdict that the real cosign verifies, under the policy
 * strict.
 */
class SigningTest {

  @TempDir static Path directory;
  private static Deployment deployment;
  private static Repo app;

  @BeforeAll
  static void start() throws Exception {
    int port = Shell.freePort();
    deployment =
        new Deployment(directory, Map.of(), "publicUrl = \"http://127.0.0.1:" + port + "\"", port);
    for (String key : List.of("ci", "stranger")) {
      Shell.run(
          directory,
          "sh",
          "-c",
          "openssl genpkey -algorithm ed25519 -out $0.key && openssl pkey -in $0.key -pubout -out $0.pub",
          key);
    }
    deployment.configureRunner(
        "policy = strict\nprofiles.all { repositories = [\"*\"], signers = [{ file = ci.pub }], allow.sessions = true }");
    deployment.startRunner(deployment.token("enrol"));
    app =
        Repo.app(
            directory.resolve("acme/app"),
            "requirements: [{id: canary-id, text: A canary text, steps: [expect: {text: Hello}]}]");
  }

  @AfterAll
  static void stop() throws IOException {
    deployment.close();
  }

  private static Shell.Result onRunner(Object... arguments) throws Exception {
    return Postern.in(directory).run(arguments, "--data", deployment.runnerData());
  }

  /** Runs the gate of docs/signing.md as it is written there, with no network. */
  private static Shell.Result gate(String key, String out, String commit) throws Exception {
    String script =
        Files.readString(Shell.CHECKOUT.resolve("docs/signing.md"))
            .replaceFirst("(?s).*```sh\n(cosign .*?)```.*", "$1")
            .replace("runner.pub", key)
            .replace("verdict/", out + "/")
            .replace("postern.yaml", app.path() + "/postern.yaml");
    return Shell.start(
            directory,
            Map.of(
                "PATH",
                Postern.BUILT.getParent() + ":" + System.getenv("PATH"),
                "REPOSITORY",
                app.url(),
                "COMMIT",
                commit),
            "unshare",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            script)
        .await();
  }

  @Test
  void theActionSignsAJobWithItsOwnOidcTokenAndCosignVerifiesTheVerdictWithNoNetwork()
      throws Exception {
    String commit = app.git("rev-parse", "HEAD");
    for (String limit : List.of("--repositories=,", "--pools=,", "--scopes=,")) {
      assertThat(deployment.administer("token", "create", "--kind", "api", limit).out())
          .as(limit)
          .isEmpty();
    }
    try (FakeActions actions = new FakeActions(app.path().toString().substring(1))) {
      assertThat(
              deployment
                  .administer(
                      "token",
                      "create",
                      "--kind",
                      "ci",
                      "--issuer",
                      actions.url(),
                      "--claim",
                      "repository_id=7",
                      "--repositories",
                      "file://" + directory + "/acme/*")
                  .exitCode())
          .isZero();
      Map<String, String> variables = new HashMap<>(actions.variables());
      variables.putAll(
          Map.of(
              "PATH",
              Postern.BUILT.getParent() + ":" + System.getenv("PATH"),
              "POSTERN_GATEWAY",
              deployment.url(),
              "POSTERN_POOL",
              "",
              "OUT",
              "report",
              "SOURCE",
              app.url(),
              "REF",
              "main",
              "COMMIT",
              commit,
              "SIGN_KEY",
              Files.readString(directory.resolve("ci.key")),
              "GITHUB_STEP_SUMMARY",
              "summary.md"));
      Shell.run(directory, variables, Shell.CHECKOUT.resolve("integrations/github-action/review"));
    }
    String job = Shell.JSON.readTree(directory.resolve("report/result.json")).get("id").asString();
    Files.writeString(directory.resolve("runner.pub"), onRunner("audit", "key").out());
    assertThat(deployment.call("audit", "attest", job, "--out", "via-gateway").exitCode()).isZero();
    assertThat(onRunner("audit", "attest", job, "--out", "from-ledger").exitCode()).isZero();

    assertThat(gate("runner.pub", "via-gateway", commit))
        .satisfies(verified -> assertThat(verified.exitCode()).as(verified.err()).isZero());
    assertThat(directory.resolve("from-ledger/attestation.json"))
        .hasSameTextualContentAs(directory.resolve("via-gateway/attestation.json"));
    JsonNode statement =
        Shell.JSON.readTree(
            Base64.getDecoder()
                .decode(
                    Shell.JSON
                        .readTree(directory.resolve("via-gateway/attestation.json"))
                        .at("/dsseEnvelope/payload")
                        .asString()));
    assertThat(
            List.of(
                "/predicate/result",
                "/subject/1/digest/gitCommit",
                "/predicate/configuration/1/digest/sha256",
                "/predicate/configuration/2/digest/sha256"))
        .map(path -> statement.at(path).asString())
        .containsExactly(
            "PASSED",
            commit,
            Postern.in(directory)
                .run("audit", "requirements", app.path().resolve("postern.yaml"))
                .out()
                .strip(),
            Shell.JSON
                .readTree(
                    onRunner("audit", "list", "--job", job, "--limit", "100", "--json")
                        .out()
                        .lines()
                        .findFirst()
                        .orElseThrow())
                .get("policy")
                .asString());
    assertThat(statement.at("/predicate/configuration/0/annotations").toString())
        .matches("\\{\"base\":\"\",\"brought\":\\[],\"ref\":\"main\",\"signer\":\"\\w{64}\"}");
    Path result = directory.resolve("via-gateway/result.json");
    assertThat(statement + Files.readString(result))
        .contains("requirement-1")
        .doesNotContain("canary", "Hello");

    assertThat(gate("runner.pub", "via-gateway", "0".repeat(40)).out()).contains("false");
    assertThat(gate("stranger.pub", "via-gateway", commit).exitCode()).isNotZero();
    assertThat(gate("runner.pub", "missing", commit).exitCode()).isNotZero();
    app.git("branch", "own-checks");
    String branch =
        deployment
            .call("review", app.url(), "--ref", "own-checks", "--sign-key", "ci.key", "--json")
            .json()
            .get("id")
            .asString();
    assertThat(deployment.call("audit", "attest", branch, "--out", "no-base").exitCode()).isZero();
    assertThat(directory.resolve("no-base/result.json")).content().contains("passed");
    assertThat(gate("runner.pub", "no-base", commit).out()).contains("false");
    assertThat(
            Postern.in(directory)
                .run(
                    "audit",
                    "requirements",
                    Files.writeString(directory.resolve("none.yaml"), "port: 80"))
                .err())
        .contains("has no requirements");

    Files.writeString(result, Files.readString(result).replace("passed", "failed"));
    assertThat(gate("runner.pub", "via-gateway", commit).exitCode()).isNotZero();
  }

  @Test
  void aJobWithNoSignatureOrAStrangersRunsNothingAndHasNoAttestation() throws Exception {
    for (List<String> options : List.of(List.<String>of(), List.of("--sign-key", "stranger.key"))) {
      JsonNode refused = deployment.call("review", app.url(), "--json", options).json();
      assertThat(Postern.failure(refused)).isEqualTo("provision signature-refused");
      assertThat(
              deployment
                  .call("audit", "attest", refused.get("id").asString(), "--out", "none")
                  .err())
          .contains("has no attestation");
    }
    assertThat(deployment.call("review", app.url(), "--sign-key", "ci.pub").err())
        .contains("ci.pub: holds no unencrypted");
  }

  @Test
  void aSessionTakesOnlySignedSteps() throws Exception {
    String session =
        deployment.call("session", "open", app.url(), "--sign-key", "ci.key").out().strip();

    assertThat(deployment.call("session", "step", session, "goto: /").err())
        .contains("signature-refused");
    assertThat(
            deployment
                .call("session", "step", session, "goto: /", "--sign-key", "ci.key")
                .exitCode())
        .isZero();
    assertThat(deployment.call("session", "close", session).out()).contains("closed");
  }
}
