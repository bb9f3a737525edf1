package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * A deployed preview behind the company's name server and CA, which asks for a client certificate.
 */
class PreviewInPodTest extends OnCluster {
  @Test
  void onlyAProfileThatAllowsItsOriginReachesIt() throws Exception {
    Path checks =
        Files.writeString(
            fixture.directory.resolve("preview.yaml"),
            "requirements: [{steps: [expect: {text: paid by}]}]");
    Object[] review = {
      "review", "--url", "https://pay.corp.test", "--requirements", checks, "--json", "--repository"
    };

    assertThat(
            passed(installation.begin(review, CustomerNetwork.GIT + "/bank/pay"))
                .get("isolation")
                .asString())
        .isEqualTo("pod");
    assertThat(failure(installation.begin(review, CustomerNetwork.GIT + "/shop/pay")))
        .contains("not-admitted", "allow.otherOrigins");
  }
}
