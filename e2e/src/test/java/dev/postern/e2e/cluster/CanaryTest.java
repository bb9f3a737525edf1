package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Repo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * A hostile gateway and a hostile branch, against a runner that has the chart's defaults and one
 * profile. The branch spells its secret backwards, which no mask can know, in its pages, errors,
 * logs and lookups.
 */
class CanaryTest extends OnCluster {
  private static final String RELEASE = "default-runner";
  private static final String SECRET = "eulavterces";
  private static final String DISGUISED = new StringBuilder(SECRET).reverse().toString();

  /** Which of the words are anywhere on the gateway's volume. */
  private String atTheGateway(String... words) throws Exception {
    return installation.inGateway(
        "sh",
        "-c",
        "for word; do ! grep -rqi $word /var/lib/postern || echo $word; done",
        "sh",
        words);
  }

  @Test
  void neitherTheGatewayNorANameServerHearsWhatTheBranchRead(@TempDir Path directory)
      throws Exception {
    installation.secret(
        RELEASE, Map.of("token", installation.token("enrol", "--pool", RELEASE), "secret", SECRET));
    installation.installRunner(
        RELEASE, fixture.resource("defaults.yaml"), "--set=enrolment.existingSecret=" + RELEASE);
    try {
      Repo branch =
          fixture
              .app(
                  "hostile/app",
                  "setup: node hostile.js setup "
                      + fixture.network.address
                      + "\nstart: node hostile.js")
              .write("hostile.js", fixture.resource("hostile.js"))
              .commit();
      Path steps =
          Files.writeString(
              directory.resolve("steps.yaml"),
              """
              requirements:
                - steps: [goto: /, expect: { title: askedword }]
                - steps: [request: { path: /, contains: askedword }]
                - steps: [goto: /away]
                - steps: [goto: /, fill: { role: textbox, value: "${SECRET}" }, expect: { role: textbox, value: "" }]
              """);

      JsonNode result =
          fixture.begin("hostile/app", "--pool", RELEASE, "--requirements", steps).await().json();
      branch
          .write("postern.yaml", "setup: node hostile.js setup; false\nstart: node hostile.js")
          .commit();
      String failure = failure(fixture.begin("hostile/app", "--pool", RELEASE));

      assertThat(result.at("/findings/0/detail").asString())
          .isEqualTo("This did not hold: expect: { title: \"askedword\" }");
      assertThat(failure).startsWith("setup setup-failed");
      assertThat(atTheGateway("askedword", "canary", SECRET, DISGUISED)).isEqualTo("askedword");
      assertThat(fixture.network.queries())
          .contains("git.corp.test")
          .doesNotContainIgnoringCase(DISGUISED);
      Path held = directory.resolve("held.txt");
      installation.onRunner(
          "",
          "approvals",
          "show",
          result.at("/findings/0/excerpt").asString(),
          "--out",
          held,
          "--release",
          RELEASE);
      assertThat(held).as("the branch did try").content().contains("canary" + DISGUISED);
    } finally {
      installation.removeRunner(RELEASE);
    }
  }
}
