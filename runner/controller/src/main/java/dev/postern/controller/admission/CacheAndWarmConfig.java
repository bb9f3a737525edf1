package dev.postern.controller.admission;

import dev.postern.support.config.Section;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.RepositoryUrl;
import java.util.List;
import java.util.Optional;

/**
 * A profile's "cache" and "warm" sections.
 *
 * @param untrustedCache jobs that may write no shared cache get one among themselves
 * @param buildBase the runner builds the cache of a job's base by itself
 * @param warm empty if the profile shares the runner's own warm sandboxes
 * @param prime the repository whose default branch's dependencies wait in each warm sandbox
 */
public record CacheAndWarmConfig(
    boolean cache,
    boolean untrustedCache,
    boolean buildBase,
    Optional<Integer> warm,
    Optional<RepositoryUrl> prime) {
  static CacheAndWarmConfig from(Section profile, List<RepositoryPattern> repositories) {
    Section cache = profile.section("cache").only("enabled", "untrusted", "buildBase");
    Section warm = profile.section("warm").only("size", "prime");
    Optional<RepositoryUrl> prime = Profile.ownRepository(warm, "prime", repositories);
    return new CacheAndWarmConfig(
        cache.flag("enabled", true),
        cache.flag("untrusted", false),
        cache.flag("buildBase", true),
        Optional.of(warm.number("size", 1, 0, 100))
            .filter(_ -> warm.has("size") || prime.isPresent()),
        prime);
  }
}
