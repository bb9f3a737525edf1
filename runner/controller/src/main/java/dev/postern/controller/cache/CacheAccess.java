package dev.postern.controller.cache;

import dev.postern.controller.admission.Profile;
import dev.postern.proto.Auth;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CacheQuery;
import dev.postern.support.document.Times;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.storage.Digests;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Whose caches a job may read, the nearest first, and as whom it may write. It does no I/O.
 *
 * @param scope no cache is seen from another
 */
record CacheAccess(String scope, List<String> reads, Optional<String> writes) {
  private static final String DEFAULT = "default";
  private static final String UNTRUSTED = "untrusted";

  /**
   * Only {@code query} says which branch the commit is on, since it has that from the git server.
   */
  static CacheAccess of(Profile profile, JobSpec spec, CacheQuery query) {
    Optional<String> untrusted =
        Optional.of(UNTRUSTED)
            .filter(_ -> profile.cacheAndWarm().untrustedCache() && !query.getMergeBase());
    if (spec.getSource().hasSnapshot()) {
      // An upload only says which repository it is from, and that one's cache holds compiled
      // source.
      String repository = spec.getSource().getSnapshot().getRepository();
      Optional<String> own = untrusted.filter(_ -> !repository.isEmpty());
      return new CacheAccess(
          scope(
              profile,
              "upload",
              RepositoryUrl.tryParse(repository).map(RepositoryUrl::toString).orElse(repository)),
          own.stream().toList(),
          own);
    }
    // A commit that gets no registry token must not get the packages that it fetched.
    String scope =
        scope(
            profile,
            query.getWithheld() ? "withheld" : "whole",
            RepositoryUrl.parse(spec.getSource().getGit().getUrl()).toString());
    Optional<String> branch =
        Optional.of("branch " + query.getBranch()).filter(_ -> !query.getBranch().isEmpty());
    // A variable such as NODE_OPTIONS runs code as well as a command does, and steps drive a dev
    // server, which may write files.
    Settings settings = spec.getSettings();
    boolean own =
        branch.isPresent()
            && !query.getWithheld()
            && !ProjectFile.hasCommands(settings)
            && settings.getEnvCount() + spec.getSecretsCount() == 0
            && settings.getRequirementsCount() == 0
            && ProjectFile.logins(settings).allMatch(Auth.getDefaultInstance()::equals);
    return new CacheAccess(
        scope,
        Stream.of(untrusted.filter(_ -> !own), branch, Optional.of(DEFAULT))
            .flatMap(Optional::stream)
            .toList(),
        !own ? untrusted : query.getDefaultBranch() ? Optional.of(DEFAULT) : branch);
  }

  private static String scope(Profile profile, String reach, String repository) {
    return Digests.of(String.join("\n", profile.name(), reach, repository)).substring(0, 32);
  }

  /** Picks an entry with the same key, or else the newest of the nearest owner. */
  Optional<CacheEntry> best(List<CacheEntry> entries, String key) {
    return entries.stream()
        .filter(entry -> entry.getScope().equals(scope) && reads.contains(entry.getOwner()))
        .min(
            Comparator.<CacheEntry, Boolean>comparing(entry -> !entry.getKey().equals(key))
                .thenComparingInt(entry -> reads.indexOf(entry.getOwner()))
                .thenComparing(
                    entry -> Times.toInstant(entry.getSavedAt()), Comparator.reverseOrder()));
  }
}
