package dev.postern.cli.options;

import com.google.common.io.Closer;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.cli.context.Installation;
import dev.postern.cli.local.IsolationOption;
import dev.postern.cli.local.LocalGateway;
import dev.postern.cli.local.LocalRunner;
import dev.postern.cli.local.WorkDirectory;
import dev.postern.client.GatewayClient;
import dev.postern.controller.Controller;
import dev.postern.controller.model.ModelConfig;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.controller.policy.Rule;
import dev.postern.proto.api.Job;
import dev.postern.support.Ids;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A gateway and a runner in this process. They start when first needed, so that a usage error is
 * reported at once.
 */
public final class LocalJobBackend implements JobBackend {
  private final String pool = "local-" + Ids.next();
  private final Closer closer = Closer.create();
  private final LocalRunner settings;

  private record Started(GatewayClient client, Controller runner) {}

  @GuardedBy("this")
  private @Nullable Started started;

  public LocalJobBackend(
      String policyName,
      Optional<ModelConfig> model,
      int capacity,
      Optional<Duration> timeout,
      IsolationOption isolation) {
    PolicyOrigin policy = PolicyOrigin.of(policyName, Path.of(policyName));
    boolean useCache = Installation.variable("POSTERN_NO_CACHE").isEmpty();
    settings = new LocalRunner(policy, model, capacity, useCache, timeout, isolation);
    if (Policy.from(policy.read()).rules().stream()
        .anyMatch(rule -> rule.action() == Rule.Action.HOLD)) {
      System.err.println(
          "This review's runner ends with it, so what the policy holds can never be approved.");
    }
  }

  @Override
  public boolean isThisMachine() {
    return true;
  }

  @Override
  public String pool() {
    return pool;
  }

  @Override
  public GatewayClient client() throws IOException {
    return started().client();
  }

  public Optional<String> urlOf(Job job) throws IOException {
    return started().runner().urlOf(job.getId());
  }

  private synchronized Started started() throws IOException {
    if (started == null) {
      WorkDirectory workDirectory = closer.register(WorkDirectory.create());
      LocalGateway gateway = closer.register(LocalGateway.start());
      Controller runner = closer.register(settings.start(gateway, pool, workDirectory));
      started = new Started(gateway.client(), runner);
    }
    return started;
  }

  @Override
  public void close() throws IOException {
    // A first review saves its dependency cache now, which can take seconds.
    var notice =
        CompletableFuture.runAsync(
            () -> System.err.println("Saving what was installed, and cleaning up."),
            CompletableFuture.delayedExecutor(Installation.isTerminal() ? 1 : 5, TimeUnit.SECONDS));
    try {
      closer.close();
    } finally {
      notice.cancel(false);
    }
  }
}
