package dev.postern.cli.local;

import dev.postern.cli.Installation;
import dev.postern.controller.Controller;
import dev.postern.controller.RunnerConfig;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.policy.PolicyOrigin;
import dev.postern.controller.release.ApprovalsConfig;
import dev.postern.controller.sandbox.local.LocalConfig;
import dev.postern.support.config.Section;
import dev.postern.support.job.RepositoryPattern;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** A runner for one review. The job is the user's own, so its profile allows everything. */
public final class LocalRunner {
  private static final Duration DEFAULT_LIFETIME = Duration.ofMinutes(30);

  private LocalRunner() {}

  /** {@code pool} is this review's alone, so that reviews side by side keep to their own jobs. */
  public static Controller start(
      LocalGateway gateway,
      String pool,
      Scratch scratch,
      PolicyOrigin policy,
      Optional<Duration> timeout)
      throws IOException {
    Profile profile =
        new Profile(
            "local",
            List.of(RepositoryPattern.parse("*")),
            List.of(),
            timeout.orElse(DEFAULT_LIFETIME),
            new Profile.Allow(true, true, true),
            new Profile.Git("", Optional.empty()),
            new Profile.Npm(npmRegistry(), Optional.empty()),
            Map.of(),
            Map.of());
    var config =
        new RunnerConfig(
            gateway.tunnel(),
            scratch.runner(),
            1,
            policy,
            List.of(profile),
            LocalConfig.from(Section.empty()),
            ApprovalsConfig.withoutConsole());
    return Controller.start(
        config, Optional.of(gateway.enrolmentToken(pool)), Installation.host(_ -> {}));
  }

  /**
   * The sandbox has no sight of ~/.npmrc, whose tokens are the user's. Its registry is passed on.
   */
  private static String npmRegistry() throws IOException {
    Properties npmrc = new Properties();
    Path file = Installation.home().resolve(".npmrc");
    if (Files.isReadable(file)) {
      try (InputStream in = Files.newInputStream(file)) {
        npmrc.load(in);
      }
    }
    return Installation.variable("npm_config_registry")
        .or(() -> Installation.variable("NPM_CONFIG_REGISTRY"))
        .or(() -> Optional.ofNullable(npmrc.getProperty("registry")))
        .map(String::strip)
        .filter(Profile.Npm::isUrl)
        .orElse("");
  }
}
