package dev.postern.controller.cache;

import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Settings;
import dev.postern.proto.Source;
import dev.postern.support.storage.Digests;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Tells jobs apart by what they bring. A variable such as NODE_OPTIONS runs code as well as a
 * command does, and steps drive a dev server, which may write files. So what a job saves is read
 * only by jobs that bring the same.
 */
final class Variants {
  private Variants() {}

  /** The job's own variant, then that of its commands alone, and then that of a plain job. */
  static List<String> of(JobSpec spec, UnaryOperator<String> keyedDigest) {
    JobSpec.Builder commands = forBase(spec).toBuilder().clearSource();
    JobSpec.Builder all =
        commands
            .clone()
            .setSettings(withoutReporting(spec.getSettings()))
            .setFiles(spec.getFiles())
            .putAllSecrets(spec.getSecretsMap());
    // The base gives the steps.
    String base = spec.getSource().getGit().getBase();
    if (!base.isEmpty()) {
      all.getSourceBuilder().getGitBuilder().setBase(base);
    }
    return Stream.of(digest(all, keyedDigest), digest(commands, keyedDigest), "")
        .distinct()
        .toList();
  }

  /** The job that installs the dependencies of this one's base, and takes no step. */
  static JobSpec forBase(JobSpec spec) {
    GitSource git = spec.getSource().getGit();
    return JobSpec.newBuilder()
        .setSource(
            Source.newBuilder()
                .setGit(GitSource.newBuilder().setUrl(git.getUrl()).setRef(git.getBase())))
        .setIgnoreProjectFile(spec.getIgnoreProjectFile())
        .setSettings(
            withoutReporting(spec.getSettings()).toBuilder()
                .clearRequirements()
                .clearAuth()
                .clearUsers()
                .clearTests())
        .build();
  }

  /** Without the keys that can start no code. Any key that is not named here counts. */
  private static Settings withoutReporting(Settings settings) {
    return settings.toBuilder()
        .clearChecks()
        .clearRecord()
        .clearParallel()
        .clearChanges()
        .clearExplore()
        .clearHealth()
        .clearCache()
        .build();
  }

  private static String digest(JobSpec.Builder brought, UnaryOperator<String> keyedDigest) {
    if (brought.getSettings().equals(Settings.getDefaultInstance())) {
      brought.clearSettings();
    }
    if (brought.build().equals(JobSpec.getDefaultInstance())) {
      return "";
    }
    String digest = Digests.of(brought.build());
    return brought.getSecretsCount() == 0 ? digest : keyedDigest.apply(digest);
  }
}
