package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the charts render, with no cluster. */
class ChartsTest {
  private static Shell.Result template(String chart, String... options) throws Exception {
    return Shell.start(
            Shell.CHECKOUT.resolve("helm/postern-" + chart),
            Map.of(),
            "helm",
            "template",
            "postern",
            ".",
            "--values=ci/values.yaml",
            options)
        .await();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gateway", "runner"})
  void helmGeneratesNothingAndRefusesUnknownValues(String chart) throws Exception {
    assertThat(template(chart).out())
        .contains("kind: Deployment")
        .isEqualTo(template(chart).out())
        .doesNotContain("ClusterRole");
    assertThat(template(chart, "--set=storage.sise=1Gi").err()).contains("sise");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gateway", "runner"})
  void theVolumesKeyIsInASecretThatHelmLeavesEmptyAndKeeps(String chart) throws Exception {
    String name = "postern-postern-" + chart + "-data-key";
    String rendered = template(chart).out();

    assertThat(secretsIn(rendered).filter(each -> !each.contains("-proxy-key")))
        .singleElement()
        .asString()
        .contains("name: " + name, "resource-policy: keep")
        .doesNotContain("\ndata:", "stringData:");
    assertThat(
            rendered
                .lines()
                .filter(line -> line.contains("[secrets]") && !line.contains("-proxy-key]")))
        .singleElement()
        .asString()
        .contains("resourceNames: [" + name + "], verbs: [get, patch]");
    assertThat(rendered)
        .contains(
            "{name: POSTERN_DATA_KEY, valueFrom: {secretKeyRef: {\"key\":\"key\",\"name\":\""
                + name
                + "\"}}}");
  }

  @Test
  void theRunnerHoldsArtifactsByDefaultAndKeepsItsTokenOutOfThePod() throws Exception {
    String rendered =
        template("runner", "--set=enrolment.existingSecret=", "--set=enrolment.token=pse_secret")
            .out();

    assertThat(rendered)
        .contains("\"policy\": \"standard\"", "\"secretName\":\"shop-git\"")
        .doesNotContain("pse_secret");
    assertThat(template("runner", "--set=gateway=").err()).contains("set gateway to the HOST:PORT");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          ["postgres:*"]                                   ; true
          {"allow": ["redis:7*"], "mirror": "hub.example"} ; true
          []                                               ; false
          {"allow": [], "mirror": "hub.example"}           ; false
          """)
  void onlyServiceImagesLetTheControllerCreateSecretsAndReadLogs(String images, boolean granted)
      throws Exception {
    String rendered = template("runner", "--set-json=profiles.shop.serviceImages=" + images).out();

    assertThat(rendered).contains("kind: Role");
    assertThat(
            rendered
                .lines()
                .filter(line -> line.matches(".*\\[(secrets|pods/log)], verbs.*"))
                .map(line -> line.replaceFirst(".*resources: ", "")))
        .containsExactlyElementsOf(
            granted
                ? List.of("[secrets], verbs: [create]}", "[pods/log], verbs: [get]}")
                : List.of());
  }

  @Test
  void theConsoleHasAnIngressOnlyIfAskedForAndThenOnlyWithTlsAClassAndItsPeers() throws Exception {
    assertThat(template("runner").out()).doesNotContain("kind: Ingress", "8082");
    String signIn = "--values=ci/sign-in-values.yaml";
    assertThat(template("runner", signIn).out())
        .contains(
            "kind: Ingress",
            "secretName: \"postern-console-tls\"",
            "{ports: [{port: 8082}], from: [{",
            "\"consoleUrl\": \"https://postern.corp.example\"",
            "\"secretName\":\"postern-oidc\"",
            "\"name\":\"postern-signers\"");
    for (String missing : List.of("tlsSecret=\"\"", "className=\"\"", "from=[]")) {
      assertThat(template("runner", signIn, "--set-json=console.ingress." + missing).err())
          .contains("console.ingress." + missing.replaceFirst("=.*", ""));
    }
    assertThat(template("gateway", signIn).out())
        .contains("oidc.clientSecret = ${OIDC_CLIENT_SECRET}", "oidc.roles = [{");
  }

  @Test
  void aMisspeltKeyOfServiceImagesIsRefused() throws Exception {
    String images = "{\"allow\": [], \"mirorr\": \"hub.example\"}";

    assertThat(template("runner", "--set-json=profiles.shop.serviceImages=" + images).err())
        .contains("mirorr");
  }

  private static Stream<String> secretsIn(String rendered) {
    return Stream.of(rendered.split("---")).filter(each -> each.contains("kind: Secret"));
  }

  @Test
  void helmLeavesTheProxysKeyEmptyForTheControllerToFill() throws Exception {
    String name = "postern-postern-runner-proxy-key";
    String rendered = template("runner").out();

    assertThat(secretsIn(rendered).filter(each -> each.contains(name)))
        .singleElement()
        .asString()
        .doesNotContain("\ndata:", "stringData:");
    assertThat(rendered).contains("[secrets], resourceNames: [" + name + "], verbs: [get, patch]");
  }

  @Test
  void theProxyKeepsPackagesOnItsOwnDiskOrOnAClaim() throws Exception {
    assertThat(template("runner", "--set=proxy.packages=null").out())
        .contains("size = \"2GiB\"", "{name: packages, emptyDir: {}}");
    String own = "{\"size\": 5000000000, \"existingClaim\": \"shared\"}";
    assertThat(template("runner", "--set-json=proxy.packages=" + own).out())
        .contains("size = \"5000000000\"", "{claimName: \"shared\"}");
  }

  @Test
  void oneRegistryServesEveryImageAndADigestPinsOne() throws Exception {
    String rendered = template("runner", "--values=ci/corporate-values.yaml").out();
    assertThat(rendered)
        .doesNotContain("registry.example/", "kind: CustomResourceDefinition")
        .containsPattern("registry.corp.example/postern/browser:[0-9.]+@sha256:0{64}")
        .contains("kind: ServiceMonitor", "kind: PrometheusRule");
  }

  @Test
  void replicasNeedADatabaseAndKeepItsPasswordOutOfTheirSettings() throws Exception {
    assertThat(template("gateway", "--set=replicas=2").err())
        .contains("needs database.existingSecret");
    assertThat(template("gateway", "--values=ci/replicated-values.yaml").out())
        .contains("database = ${DATABASE_URL}", "RollingUpdate")
        .doesNotContain("PersistentVolumeClaim", "data-key", "ServiceAccount\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gateway", "runner"})
  void everyValueOfTheManualIsInTheChartsSchema(String chart) throws Exception {
    JsonNode schema =
        Shell.JSON.readTree(
            Shell.CHECKOUT.resolve("helm/postern-" + chart + "/values.schema.json"));
    String table =
        Files.readString(Shell.CHECKOUT.resolve("docs/values.md"))
            .replaceFirst("(?s).*## postern-" + chart, "")
            .replaceFirst("(?s)\n## .*", "");

    assertThat(
            table
                .lines()
                .filter(line -> line.startsWith("| `"))
                .map(line -> line.replaceFirst("\\| `(.*?)`.*", "$1")))
        .hasSizeGreaterThan(40)
        .allSatisfy(value -> {
          JsonNode node = schema;
          for (String key : value.split("\\.", -1)) {
            node =
                (node.has("$ref") ? schema.at(node.get("$ref").asString().substring(1)) : node)
                    .path("properties")
                    .path(key);
          }
          assertThat(node.isMissingNode()).as(value).isFalse();
        });
  }

  @Test
  void podsSelectTheImagesArchitectureAndASandboxRequestsDisk() throws Exception {
    assertThat(template("gateway").out())
        .contains("nodeSelector: {\"kubernetes.io/arch\":\"amd64\"}");
    assertThat(template("runner", "--set=image.architecture=arm64,nodeSelector.pool=a").out())
        .contains("nodeSelector: {\"kubernetes.io/arch\":\"arm64\",\"pool\":\"a\"}")
        .containsPattern("\"ephemeral-storage\": \"2Gi\",\\s+\"memory\": \"512Mi\"");
  }

  @Test
  void postgresqlWithNoBucketKeepsAVolumeAndOneReplica() throws Exception {
    assertThat(template("gateway", "--set=database.existingSecret=db").out())
        .contains("PersistentVolumeClaim", "Recreate");
    assertThat(template("gateway", "--set=database.existingSecret=db,replicas=2").err())
        .contains("s3.bucket");
  }
}
