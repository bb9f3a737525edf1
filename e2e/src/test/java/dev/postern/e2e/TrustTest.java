package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.GitServer;
import dev.postern.e2e.support.Pki;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Servers;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One CA setting and one mirror setting, as each tool of this machine meets them under the local
 * driver.
 */
class TrustTest {
  @Test
  void thePrivateCaWorksInEveryToolBesideTheDefaultRootsAndNoOtherDoes(@TempDir Path directory)
      throws Exception {
    Pki pki = new Pki(directory.resolve("pki"));
    Map<String, Integer> ports =
        Map.of(
            "private", Shell.freePort(), "default", Shell.freePort(), "unknown", Shell.freePort());
    StringBuilder servers = new StringBuilder();
    try (GitServer git = new GitServer("127.0.0.1", directory.resolve("git"), "the-git-token")) {
      for (var each : ports.entrySet()) {
        pki.authority(each.getKey());
        pki.leaf(each.getKey() + "-server", each.getKey(), "DNS:localhost");
        servers.append(
            """
            server { listen 127.0.0.1:%d ssl; %s default_type text/html;
              location / { return 200 'Trusted'; }
              location /git/ { proxy_pass %s/; }
              location /mirror/ { if ($http_authorization != 'Basic %s') { add_header WWW-Authenticate 'Basic realm=x' always; return 401; } return 200 '{"name": "tea", "version": "7.7.7", "dist-tags": {"latest": "7.7.7"}, "versions": {"7.7.7": {"name": "tea", "version": "7.7.7"}}}'; }
            }
            """
                .formatted(
                    each.getValue(),
                    pki.nginx(each.getKey() + "-server"),
                    git.url(),
                    Base64.getEncoder().encodeToString("shop:p<ss&word".getBytes(UTF_8))));
      }
      UnaryOperator<String> filled =
          text ->
              text.replace("PRIVATE", "https://localhost:" + ports.get("private"))
                  .replace("DEFAULT", "https://localhost:" + ports.get("default"))
                  .replace("UNKNOWN", "https://localhost:" + ports.get("unknown"))
                  .replace("CHECKOUT", Shell.CHECKOUT.toString())
                  .replace("DIRECTORY", directory.toString());
      Shell.run(
          directory,
          "npm",
          "install",
          "--prefix",
          "berry",
          "--no-audit",
          "--no-fund",
          "@yarnpkg/cli-dist@4.9.2");
      var _ =
          Repo.app(
              directory.resolve("git/app"),
              filled.apply(
                  Files.readString(Shell.CHECKOUT.resolve("e2e/src/test/resources/trust.yaml"))));
      try (Shell.Running _ =
              Servers.nginx(
                  directory.resolve("nginx"),
                  "127.0.0.1",
                  ports.get("private"),
                  servers.toString());
          Deployment deployment =
              new Deployment(
                  directory.resolve("deployment"),
                  Map.of(
                      "SSL_CERT_FILE",
                      pki.pem("default").toString(),
                      "TOKEN",
                      "the-git-token",
                      "PASSWORD",
                      "p<ss&word"))) {
        deployment.configureRunner(
            filled.apply(
                """
                policy = open
                local.expose = ["CHECKOUT/target/postern", "CHECKOUT/e2e/target", "DIRECTORY/berry"]
                profiles.p {
                  repositories = ["PRIVATE/git/*"], git.token.env = TOKEN, allow.otherOrigins = true
                  certificates.authorities = [{ file = "DIRECTORY/pki/private.pem" }]
                  registries.npm { url = "PRIVATE/mirror", username = shop, password.env = PASSWORD }
                  registries.maven = ${profiles.p.registries.npm}
                }
                """));
        deployment.startRunner(deployment.token("enrol"));

        Shell.Result review =
            deployment.call(
                "review",
                filled.apply("PRIVATE/git/app"),
                "--json",
                "--out",
                directory.resolve("out"));

        assertThat(review.exitCode())
            .as("%s%n%s", review, Files.readString(directory.resolve("out/artifacts/setup.log")))
            .isZero();
        assertThat(Postern.verdicts(review.json()))
            .containsEntry("private", "met")
            .containsEntry("unknown", "unmet");
        assertThat(review.out()).contains("ERR_CERT_AUTHORITY_INVALID");
        assertThat(directory.resolve("nginx/access.log"))
            .content()
            .containsPattern("shop .*/mirror/tea/parent/1/parent-1.pom HTTP/1.1\" 200");
      }
    }
  }
}
