package dev.postern.controller.admission;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.proto.FailureClass;
import dev.postern.support.config.Section;
import dev.postern.support.document.Nearest;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.SettingsRules;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What the customer grants to a set of repositories.
 *
 * @param runtimes the first is the default; empty when the driver has only the machine's own
 */
public record Profile(
    String name,
    List<RepositoryPattern> repositories,
    List<String> runtimes,
    Duration lifetime,
    Allow allow,
    Git git,
    Npm npm,
    Map<String, String> variables,
    Map<String, SecretSource> secrets) {

  /** What a job may bring. All are off until a profile turns them on. */
  public record Allow(boolean commands, boolean variables, boolean otherOrigins) {}

  public record Git(String username, Optional<SecretSource> token) {}

  /** An empty URL leaves npm's own default. */
  public record Npm(String url, Optional<SecretSource> token) {
    public static boolean isUrl(String text) {
      return text.matches("https?://[^\\s@]+");
    }
  }

  public static Profile from(
      String name, Section section, Path mountedSecrets, List<String> driverRuntimes) {
    section.only(
        "repositories", "runtimes", "lifetime", "allow", "git", "registries", "env", "secrets");
    List<RepositoryPattern> repositories =
        section.parsedList("repositories", RepositoryPattern::parse);
    if (repositories.isEmpty()) {
      throw section.problem(
          "repositories", "of the profile " + name + " must list at least one URL or pattern");
    }
    Section allow = section.section("allow").only("commands", "variables", "otherOrigins");
    Section git = section.section("git").only("username", "token");
    Section npm = section.section("registries").only("npm").section("npm").only("url", "token");
    if (!npm.keys().isEmpty() && !Npm.isUrl(npm.text("url"))) {
      throw npm.problem("url", "must be an http or https URL with no password in it");
    }
    Section secrets = section.section("secrets").only("variables").section("variables");
    variableNames(section.section("env"));
    return new Profile(
        name,
        repositories,
        runtimes(section, driverRuntimes),
        section.duration("lifetime", Duration.ofMinutes(30)),
        new Allow(
            allow.flag("commands", false),
            allow.flag("variables", false),
            allow.flag("otherOrigins", false)),
        new Git(
            git.optionalText("username").orElse("x-access-token"),
            SecretSource.from(git, "token", mountedSecrets)),
        new Npm(
            npm.optionalText("url").orElse(""), SecretSource.from(npm, "token", mountedSecrets)),
        section.textMap("env"),
        variableNames(secrets).stream()
            .collect(
                Collectors.toUnmodifiableMap(
                    key -> key,
                    key ->
                        SecretSource.from(secrets, key, mountedSecrets)
                            .orElseThrow(() -> secrets.problem(key, "has no value")))));
  }

  private static List<String> runtimes(Section section, List<String> available) {
    List<String> listed = section.texts("runtimes");
    for (String runtime : listed) {
      if (!available.isEmpty() && !available.contains(runtime)) {
        throw section.problem(
            "runtimes", "has an " + Nearest.unknown("runtime", runtime, available));
      }
    }
    return listed.isEmpty() || available.isEmpty() ? available : listed;
  }

  @CanIgnoreReturnValue
  private static List<String> variableNames(Section section) {
    for (String key : section.keys()) {
      if (!SettingsRules.isVariableName(key)) {
        throw section.problem(key, "is not a variable name: use letters, digits and _");
      }
    }
    return section.keys();
  }

  /** The runtime to use for one that is asked for; empty when the machine's own stands for any. */
  public String runtime(Optional<String> wanted) throws JobFailure {
    if (runtimes.isEmpty()) {
      return "";
    }
    if (wanted.isPresent() && !runtimes.contains(wanted.get())) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_RUNTIME_UNAVAILABLE,
          "The profile has no runtime "
              + wanted.get()
              + ". It has: "
              + String.join(", ", runtimes)
              + ".");
    }
    return wanted.orElse(runtimes.getFirst());
  }
}
