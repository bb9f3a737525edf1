package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** What every test class on the cluster shares. */
@ExtendWith(ClusterFixture.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("cluster")
abstract class OnCluster {
  /** A setup command that lasts until {@link #release} is called. */
  static final String WAIT = "until [ -e /tmp/go ]; do sleep 0.1; done";

  ClusterFixture fixture;
  Installation installation;

  @BeforeAll
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void join(ClusterFixture shared) throws Throwable {
    shared.start();
    fixture = shared;
    installation = shared.installation;
  }

  /** Waits for a review's setup, and returns its pod. */
  static String podOf(Shell.Running review) throws IOException {
    return "postern-" + Deployment.awaitPhase(review, "setup") + "-1";
  }

  @CanIgnoreReturnValue
  String sh(String pod, String container, String script, Object... arguments) throws Exception {
    return installation.inSandboxes(
        "exec", pod, "--container=" + container, "--", "sh", "-c", script, "sh", arguments);
  }

  void release(String pod) throws Exception {
    sh(pod, "app", "touch /tmp/go");
  }

  @CanIgnoreReturnValue
  static JsonNode passed(Shell.Running review) throws Exception {
    Shell.Result result = review.await();
    assertThat(result.exitCode()).as(result.toString()).isZero();
    return result.json();
  }

  /** Such as "setup setup-failed: The setup command exited with code 1." */
  static String failure(Shell.Running review) throws Exception {
    JsonNode result = review.await().json();
    return Postern.failure(result) + ": " + result.at("/failure/message").asString("");
  }
}
