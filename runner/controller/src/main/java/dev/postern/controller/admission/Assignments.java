package dev.postern.controller.admission;

import dev.postern.proto.FailureClass;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.GitCredentials;
import dev.postern.proto.agent.NpmRegistry;
import dev.postern.support.InvalidInputException;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryPattern;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Joins an admitted job with its profile, secrets included. */
public final class Assignments {
  private Assignments() {}

  public static Assignment of(JobSpec spec, Profile profile, Map<String, String> environment)
      throws JobFailure {
    Settings settings = spec.getSettings();
    Assignment.Builder assignment =
        Assignment.newBuilder()
            .setGit(spec.getSource().getGit())
            .addAllRepositories(
                profile.repositories().stream().map(RepositoryPattern::toString).toList())
            .setSettings(settings)
            .setIgnoreProjectFile(spec.getIgnoreProjectFile())
            .putAllVariables(profile.variables())
            .putAllSecrets(spec.getSecretsMap())
            .setRuntime(
                profile.runtime(
                    settings.hasRuntime() ? Optional.of(settings.getRuntime()) : Optional.empty()))
            .setAllowOtherOrigins(profile.allow().otherOrigins());
    try {
      profile
          .secrets()
          .forEach((name, source) -> assignment.putSecrets(name, source.read(environment)));
      // A token file often ends with a newline, which is no part of the token.
      Function<Optional<SecretSource>, String> token =
          source -> source.map(each -> each.read(environment).strip()).orElse("");
      return assignment
          .setGitCredentials(
              GitCredentials.newBuilder()
                  .setUsername(profile.git().username())
                  .setToken(token.apply(profile.git().token())))
          .setNpmRegistry(
              NpmRegistry.newBuilder()
                  .setUrl(profile.npm().url())
                  .setToken(token.apply(profile.npm().token())))
          .build();
    } catch (InvalidInputException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_SECRET_UNAVAILABLE,
          "A secret of the profile cannot be read: " + e.getMessage() + ".");
    }
  }

  /** All that the gate must mask. */
  public static List<String> secrets(Assignment assignment) {
    return Stream.concat(
            assignment.getSecretsMap().values().stream(),
            Stream.of(
                assignment.getGitCredentials().getToken(), assignment.getNpmRegistry().getToken()))
        .toList();
  }
}
