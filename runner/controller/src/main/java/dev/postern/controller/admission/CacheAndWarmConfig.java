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
 * @param prime the repository whose default branch's dependencies wait in each warm sandbox
 */
public record CacheAndWarmConfig(
    boolean cache, boolean untrustedCache, int warm, Optional<RepositoryUrl> prime) {
  static CacheAndWarmConfig from(Section profile, List<RepositoryPattern> repositories) {
    Section cache = profile.section("cache").only("enabled", "untrusted");
    Section warm = profile.section("warm").only("size", "prime");
    Optional<RepositoryUrl> prime = Profile.ownRepository(warm, "prime", repositories);
    return new CacheAndWarmConfig(
        cache.flag("enabled", true),
        cache.flag("untrusted", false),
        warm.number("size", prime.isPresent() ? 1 : 0, 0, 100),
        prime);
  }
}
