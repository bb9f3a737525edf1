package dev.postern.controller.cache;

import dev.postern.controller.admission.Profile;
import dev.postern.document.Times;
import dev.postern.proto.JobSpec;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.CacheQuery;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.storage.Digests;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Whose caches a job may read, the nearest first, and as whom it may write. It does no I/O.
 *
 * @param scope no cache is seen from another
 */
record CacheAccess(String scope, List<Owner> reads, Optional<Owner> writes) {
  private static final String DEFAULT = "default";
  private static final Owner UNTRUSTED = new Owner("untrusted", "");

  /** A branch or a pull request, and which of the {@link Variants} of its jobs. */
  record Owner(String name, String variant) {
    static Owner of(CacheEntry entry) {
      return new Owner(entry.getOwner(), entry.getVariant());
    }
  }

  /**
   * Only {@code query} says which branch or pull request the commit is on, since it has that from
   * the git server. {@code keyedDigest} is for the job's secrets.
   */
  static CacheAccess of(
      Profile profile, JobSpec spec, CacheQuery query, UnaryOperator<String> keyedDigest) {
    Optional<Owner> untrusted =
        Optional.of(UNTRUSTED)
            .filter(_ -> profile.cacheAndWarm().untrustedCache() && !query.getMergeBase());
    if (spec.getSource().hasSnapshot()) {
      // An upload only says which repository it is from, and that one's cache holds compiled
      // source.
      String repository = spec.getSource().getSnapshot().getRepository();
      Optional<Owner> own = untrusted.filter(_ -> !repository.isEmpty());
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
    Optional<String> head =
        branch(query.getBranch())
            .or(() -> Optional.of(query.getPullRequest()).filter(name -> !name.isEmpty()));
    List<String> variants = Variants.of(spec, keyedDigest);
    // A review on one's own machine has a new key each time, and so could not find it again.
    Optional<Owner> own =
        head.filter(_ -> spec.getSecretsCount() == 0 || untrusted.isEmpty())
            .map(name -> new Owner(query.getDefaultBranch() ? DEFAULT : name, variants.getFirst()));
    List<Owner> reads = new ArrayList<>(untrusted.filter(_ -> own.isEmpty()).stream().toList());
    Stream.of(head, branch(spec.getSource().getGit().getBase()), Optional.of(DEFAULT))
        .flatMap(Optional::stream)
        .distinct()
        .forEach(name -> variants.forEach(variant -> reads.add(new Owner(name, variant))));
    return new CacheAccess(scope, List.copyOf(reads), own.or(() -> untrusted));
  }

  private static Optional<String> branch(String ref) {
    return Optional.of("branch " + ref.replaceFirst("^refs/heads/", ""))
        .filter(_ -> !ref.isEmpty());
  }

  private static String scope(Profile profile, String reach, String repository) {
    return Digests.of(String.join("\n", profile.name(), reach, repository)).substring(0, 32);
  }

  private Stream<CacheEntry> readable(List<CacheEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.getScope().equals(scope) && reads.contains(Owner.of(entry)));
  }

  /**
   * Picks an entry with the same key. The base's is preferred, since all its pull requests share
   * that one, and so a primed sandbox suits them all. Failing that, it picks the nearest downloads.
   */
  Optional<CacheEntry> best(List<CacheEntry> entries, String key) {
    return readable(entries)
        .filter(entry -> entry.getKey().equals(key))
        .max(
            Comparator.<CacheEntry, Boolean>comparing(entry -> !entry.getSetupOnly())
                // The branch's own may be there because the base's did not work for it.
                .thenComparing(entry -> distance(entry) == 0 && !entry.getSelfContained())
                .thenComparingInt(this::distance)
                .thenComparing(CacheAccess::savedAt))
        .or(() ->
            readable(entries)
                .max(Comparator.comparing(CacheAccess::hasDownloads).thenComparing(nearness())));
  }

  /** The newest entry of the nearest owner. */
  Optional<CacheEntry> nearest(List<CacheEntry> entries) {
    return readable(entries).max(nearness());
  }

  private Comparator<CacheEntry> nearness() {
    return Comparator.comparingInt(this::distance).reversed().thenComparing(CacheAccess::savedAt);
  }

  private int distance(CacheEntry entry) {
    return reads.indexOf(Owner.of(entry));
  }

  private static Instant savedAt(CacheEntry entry) {
    return Times.toInstant(entry.getSavedAt());
  }

  static boolean hasDownloads(CacheEntry entry) {
    return entry.getPartsList().stream()
        .anyMatch(part -> part.getPart() == CachePart.CACHE_PART_DOWNLOADS);
  }
}
