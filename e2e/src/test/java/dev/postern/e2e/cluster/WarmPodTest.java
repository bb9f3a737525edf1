package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Servers;
import dev.postern.e2e.support.Shell;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Warm pods, and a cache in the customer's bucket. */
class WarmPodTest extends OnCluster {
  private static final String SETTINGS =
      """
      setup: mkdir node_modules; echo installed >node_modules/mark
      start: test -e node_modules/mark; node server.js
      cache: { skipSetup: true }
      requirements: [steps: [expect: { text: Hello }], steps: [request: /]]
      parallel: 2
      """;

  @Test
  void aWarmPodIsPrimedFromABucketAndGivesWayUnderAQuota(@TempDir Path directory) throws Exception {
    int port = Shell.freePort();
    fixture.app("warm/app", SETTINGS);
    try (Shell.Running _ = Servers.s3(directory.resolve("s3"), fixture.network.address, port)) {
      installation.secret("bucket", Map.of("key", "postern", "secret", "s3-secret"));
      installation.installRunner(
          fixture.values
              + """
                warm: { <<: *shop, repositories: ["https://git.corp.test/warm/*", "https://git.corp.test/shop/c*"], warm: { prime: "https://git.corp.test/warm/app" } }
              cache: { s3: { bucket: caches, endpoint: "http://%s:%d", accessKey: { secret: bucket, key: key }, secretKey: { secret: bucket, key: secret } } }
              """
                  .formatted(fixture.network.address, port));
      passed(fixture.begin("warm/app"));
      Shell.eventually()
          .untilAsserted(() ->
              assertThat(installation.kubectl("logs", "deploy/runner"))
                  .contains("warm and primed"));
      String pod = installation.warm().getFirst();
      assertThat(sh(pod, "app", "cat /postern/workspace/staged/0/source/node_modules/mark"))
          .isEqualTo("installed");
      passed(fixture.begin("warm/app", "--out", directory));
      assertThat(directory.resolve("artifacts/setup.log")).content().contains("Setup is skipped");
      Shell.eventually()
          .untilAsserted(() -> assertThat(installation.warm()).hasSize(1).doesNotContain(pod));

      installation.inSandboxes("create", "quota", "one", "--hard=pods=1");
      passed(fixture.review("shop/urgent", ""));
    } finally {
      installation.inSandboxes("delete", "quota", "one", "--ignore-not-found");
      installation.installRunner(fixture.values);
    }
  }
}
