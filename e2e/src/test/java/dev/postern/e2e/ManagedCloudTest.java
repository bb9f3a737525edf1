package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Pki;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Servers;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The bucket, a fake STS and a webhook, under a private CA and at names that only a proxy knows.
 */
class ManagedCloudTest {
  private static final String FAKE_STS =
      "<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>"
          + "<AccessKeyId>postern</AccessKeyId><SecretAccessKey>s3-secret</SecretAccessKey><SessionToken></SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>"
          + "</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>";

  @TempDir Path directory;

  @Test
  void aGatewayWithAPodsRoleReachesThemAllThroughTheProxyAndRefusesAnotherCa() throws Exception {
    int proxy = Shell.freePort();
    int s3 = Shell.freePort();
    int front = Shell.freePort();
    Pki pki = new Pki(directory.resolve("pki"));
    pki.authority("corp");
    pki.leaf("front", "corp", "DNS:*.corp.test");
    String server =
        "server { listen 127.0.0.1:"
            + front
            + " ssl; "
            + pki.nginx("front")
            + " server_name %s.corp.test; location / { %s } }";
    Map<String, String> variables =
        Map.of(
            "HTTPS_PROXY",
            "http://ada:p%40ss@127.0.0.1:" + proxy,
            "https_proxy",
            "",
            "no_proxy",
            "",
            "NO_PROXY",
            "",
            "AWS_WEB_IDENTITY_TOKEN_FILE",
            Files.writeString(directory.resolve("token"), "the pod's").toString(),
            "AWS_ROLE_ARN",
            "arn:aws:iam::123456789012:role/postern",
            "AWS_ENDPOINT_URL_STS",
            "https://sts.corp.test:" + front,
            "AWS_EC2_METADATA_DISABLED",
            "true");
    String bucket =
        "s3 { bucket = caches, endpoint = \"https://s3.corp.test:"
            + front
            + "\" }\nauthorities = \"%s\"";
    try (Shell.Running _ = Servers.s3(directory.resolve("s3"), "127.0.0.1", s3);
        Shell.Running _ =
            Servers.squid(directory, proxy, "s3.corp.test sts.corp.test hooks.corp.test");
        Shell.Running _ =
            Servers.nginx(
                directory.resolve("nginx"),
                "127.0.0.1",
                front,
                server.formatted(
                        "s3",
                        "proxy_set_header Host $http_host; proxy_pass http://127.0.0.1:" + s3 + ";")
                    + server.formatted("sts", "return 200 '" + FAKE_STS + "';")
                    + server.formatted("hooks", "return 204;"));
        Deployment deployment =
            new Deployment(
                directory.resolve("deployment"), variables, bucket.formatted(pki.pem("corp")))) {
      Postern postern = new Postern(Postern.BUILT, directory, variables);
      String admin =
          postern
              .run("gateway", "token", "create", "--kind=admin", "--data", deployment.gatewayData())
              .out()
              .strip();
      Shell.run(
          directory,
          "curl",
          "-fsS",
          "--noproxy",
          "*",
          "-X",
          "PUT",
          "-H",
          "Authorization: Bearer " + admin,
          deployment.url() + "/v1/admin/tenants/acme",
          "-d",
          "{\"webhookUrl\": \"https://hooks.corp.test:" + front + "/finished\"}");
      deployment.configureRunner("policy = open, profiles.all.repositories = [\"*\"]");
      deployment.startRunner(deployment.token("enrol"));

      String job =
          deployment
              .call(
                  "review",
                  Repo.app(directory.resolve("app"), "setup: echo stored; exit 1").url(),
                  "--json")
              .json()
              .get("id")
              .asString();

      assertThat(deployment.call("jobs", "logs", job, "setup").out()).contains("stored");
      Shell.eventually()
          .untilAsserted(() ->
              assertThat(directory.resolve("nginx/access.log"))
                  .content()
                  .contains("POST /finished", "PUT /caches/" + job, "POST / "));
      Files.writeString(
          directory.resolve("wrong.conf"), bucket.formatted(pki.authority("stranger")));
      assertThat(
              postern
                  .run(
                      "gateway",
                      "serve",
                      "--config=wrong.conf",
                      "--listen=127.0.0.1:0",
                      "--tunnel-listen=127.0.0.1:0")
                  .err())
          .contains("cannot use the bucket", "certification path");
    }
  }
}
