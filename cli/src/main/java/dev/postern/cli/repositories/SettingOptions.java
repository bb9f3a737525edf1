package dev.postern.cli.repositories;

import static java.util.Objects.requireNonNullElse;

import dev.postern.document.InvalidInputException;
import dev.postern.document.Violation;
import dev.postern.proto.Settings;
import dev.postern.proto.api.Repository;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.SettingsRules;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The changes that "repos set" can make. */
final class SettingOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The git URL. A new repository needs it.")
  private @Nullable String url;

  @Option(names = "--pool", paramLabel = "NAME", description = "For jobs that name none.")
  private @Nullable String pool;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "Replace all settings with this file's, which is written as postern.yaml is. Secrets stay, but for those of a sign-in that is gone. Use it for auth, and to remove a setting.")
  private @Nullable Path config;

  @Option(
      names = "--requirements",
      paramLabel = "FILE",
      description = "Replace the requirements with this file's.")
  private @Nullable Path requirements;

  @Option(names = "--runtime", paramLabel = "NAME", description = "Such as node-22.")
  private @Nullable String runtime;

  @Option(names = "--setup", paramLabel = "COMMAND", description = "Empty means none.")
  private @Nullable String setup;

  @Option(names = "--start", paramLabel = "COMMAND", description = "Runs the application.")
  private @Nullable String start;

  @Option(
      names = "--validate",
      paramLabel = "COMMAND",
      description = "Must pass before a fix is pushed.")
  private @Nullable String validate;

  @Option(names = "--port", paramLabel = "N", description = "Where the application listens.")
  private @Nullable Integer port;

  @Option(names = "--health", paramLabel = "PATH", description = "Answers once it has started.")
  private @Nullable String health;

  @Option(
      names = "--env",
      paramLabel = "NAME=VALUE",
      description = "A variable that is not secret. It may be repeated.")
  private Map<String, String> env = new HashMap<>();

  private static Settings replacing(Repository stored, Path file) {
    String text = TextFiles.read(file, ProjectFile.MAX_BYTES);
    EtagComment.requireCurrent(file, text, stored);
    return ProjectFile.parse(file.toString(), text);
  }

  Repository over(Repository stored) {
    if (url == null && stored.getUrl().isEmpty()) {
      throw new InvalidInputException(
          "there is no repository " + stored.getName() + " yet; give --url to add it");
    }
    Settings.Builder settings =
        (config == null ? stored.getSettings() : replacing(stored, config))
            .toBuilder().putAllEnv(env);
    if (requirements != null) {
      settings
          .clearRequirements()
          .addAllRequirements(ProjectFile.read(requirements).getRequirementsList());
    }
    Optional.ofNullable(runtime).ifPresent(settings::setRuntime);
    Optional.ofNullable(setup).ifPresent(settings::setSetup);
    Optional.ofNullable(start).ifPresent(settings::setStart);
    Optional.ofNullable(validate).ifPresent(settings::setValidate);
    Optional.ofNullable(port).ifPresent(settings::setPort);
    Optional.ofNullable(health).ifPresent(path -> settings.getHealthBuilder().setPath(path));
    SettingsRules.check(settings.build()).ifPresent(Violation::reject);
    return stored.toBuilder()
        .setUrl(requireNonNullElse(url, stored.getUrl()))
        .setPool(requireNonNullElse(pool, stored.getPool()))
        .setSettings(settings)
        .build();
  }
}
