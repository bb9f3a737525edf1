package dev.postern.cli.local;

import dev.postern.cli.context.Installation;
import dev.postern.controller.Controller;
import dev.postern.controller.RunnerConfig;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.cache.CacheConfig;
import dev.postern.controller.console.ConsoleConfig;
import dev.postern.controller.model.ModelConfig;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.controller.release.ApprovalsConfig;
import dev.postern.controller.tunnel.TunnelConfig;
import dev.postern.egress.StoreConfig;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The settings of a runner for one review. The job is the user's own, so its profile allows
 * everything.
 */
public record LocalRunner(
    PolicyOrigin policy,
    Optional<ModelConfig> model,
    int capacity,
    boolean useCache,
    Optional<Duration> timeout,
    IsolationOption isolation) {
  private static final Duration DEFAULT_LIFETIME = Duration.ofMinutes(30);

  private static final long CACHE_BYTES = 5L << 30;

  /** {@code pool} is this review's alone, so that reviews side by side keep to their own jobs. */
  public Controller start(LocalGateway gateway, String pool, WorkDirectory workDirectory)
      throws IOException {
    String settings =
"""
repositories = ["*"], lifetime = %dms
allow { commands = true, variables = true, otherOrigins = true, forkSecrets = true, uploads = true, sessions = true }
        allow { files = true, edits = true, fixes = true }
        sessions { idle = 8h, lifetime = 8h }
limits { stepsPerJob = 100000, verdictsPerJob = 10000 }
        cache { untrusted = true, buildBase = false }
        # There the default branch is only the one that the user has checked out.
        fixes.allowDefaultBranch = ["file:///*"]
"""
                .formatted(timeout.orElse(DEFAULT_LIFETIME).toMillis())
            + new UserRegistries(Installation.home(), Installation::variable).settings();
    Profile profile =
        Profile.from(
            "local",
            Section.parse("the local profile", settings, workDirectory.runner()),
            workDirectory.runner(),
            List.of());
    var config =
        new RunnerConfig(
            new TunnelConfig(
                gateway.tunnel(), TunnelConfig.Transport.GRPC, Optional.empty(), List.of()),
            pool,
            workDirectory.runner(),
            capacity,
            policy,
            List.of(profile),
            isolation.driver(
                new StoreConfig(
                    Installation.cache().resolve("packages").toAbsolutePath(),
                    useCache ? StoreConfig.DEFAULT_SIZE : 0)),
            ApprovalsConfig.withoutConsole(),
            ConsoleConfig.NONE,
            Optional.empty(),
            new CacheConfig(
                useCache ? CACHE_BYTES : 0,
                Optional.of(Installation.cache()),
                Optional.empty(),
                /* encrypted= */ false),
            /* sharedWarm= */ 0,
            model,
            Optional.empty());
    return Controller.start(
        config, Optional.of(gateway.enrolmentToken(pool)), Installation.processContext(_ -> {}));
  }
}
