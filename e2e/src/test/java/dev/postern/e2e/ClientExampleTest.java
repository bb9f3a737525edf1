package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Shell;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example project, built apart from Postern against the installed client library. */
class ClientExampleTest {
  @TempDir Path directory;

  @Test
  void itsJunitTestReviewsAnApplicationWithNoServerCodeOnItsClassPath() throws Exception {
    Shell.run(Shell.CHECKOUT, "make", "client");
    Shell.run(
        Shell.CHECKOUT,
        "cp",
        "--recursive",
        "examples/java-client",
        "examples/tea-shop",
        directory);
    try (Deployment deployment = new Deployment(directory.resolve("deployment"))) {
      deployment.configureRunner(
          "policy = open, profiles.all { repositories = [\"*\"], allow.uploads = true }");
      deployment.startRunner(deployment.token("enrol"));

      String output =
          Shell.run(
              directory,
              Map.of("POSTERN_GATEWAY", deployment.url(), "POSTERN_TOKEN", deployment.manager()),
              Shell.CHECKOUT.resolve("scripts/mvn"),
              "--file",
              directory.resolve("java-client"),
              "test");

      assertThat(output).contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
      assertThat(directory.resolve("java-client/target/artifacts"))
          .isDirectoryContaining("glob:**.png");
      assertThat(
              directory.resolve("java-client/target/surefire-reports/TEST-example.TeaShopTest.xml"))
          .content()
          .contains("postern-client")
          .doesNotContain(
              "postern-support", "postern-gateway", "grpc-", "netty", "javalin", "sqlite");
    }
  }
}
