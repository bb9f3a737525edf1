package dev.postern.gateway.access;

import com.google.common.collect.Sets;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.Repository;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Scopes, and the jobs that they are good for.
 *
 * @param repositories empty for all
 * @param pools empty for all
 */
public record Grant(Set<Scope> scopes, List<RepositoryPattern> repositories, Set<String> pools) {
  static final Set<Scope> DEFAULT_SCOPES =
      Sets.immutableEnumSet(
          Scope.SCOPE_SUBMIT, Scope.SCOPE_READ, Scope.SCOPE_CANCEL, Scope.SCOPE_ARTIFACTS);
  private static final int MAX_LIMITS = 1000;

  /** Throws for limits that are not valid. */
  static Grant of(Collection<Scope> scopes, List<String> repositories, List<String> pools) {
    if (scopes.contains(Scope.SCOPE_MANAGE) && repositories.size() + pools.size() > 0) {
      throw new InvalidInputException(
          "the scope manage changes the whole tenant, so it cannot be limited to repositories or pools");
    }
    if (repositories.size() + pools.size() > MAX_LIMITS) {
      throw new InvalidInputException("repositories and pools may number " + MAX_LIMITS);
    }
    pools.forEach(pool -> {
      var _ = Names.checked("pool", pool);
    });
    try {
      return new Grant(
          Set.copyOf(scopes),
          repositories.stream().map(RepositoryPattern::parse).toList(),
          Set.copyOf(pools));
    } catch (InvalidInputException e) {
      throw new InvalidInputException("each of repositories " + e.getMessage());
    }
  }

  boolean has(Scope scope) {
    return scopes.contains(scope) || scopes.contains(Scope.SCOPE_MANAGE);
  }

  boolean covers(Job job) {
    return coversPool(job.getPool())
        && (repositories.isEmpty() || covers(Sources.repository(job.getSource())));
  }

  boolean covers(Repository stored) {
    return (stored.getPool().isEmpty() || coversPool(stored.getPool()))
        && covers(RepositoryUrl.tryParse(stored.getUrl()));
  }

  private boolean covers(Optional<RepositoryUrl> repository) {
    return repositories.isEmpty()
        || repositories.stream().anyMatch(pattern -> pattern.covers(repository));
  }

  boolean coversPool(String pool) {
    return pools.isEmpty() || pools.contains(pool);
  }
}
