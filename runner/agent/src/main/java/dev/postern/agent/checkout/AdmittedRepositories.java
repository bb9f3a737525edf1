package dev.postern.agent.checkout;

import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.RepositoryUrl;
import java.util.List;

/**
 * The repositories that a branch's files may point to. Without this limit, a branch could read any
 * that the token, or this machine's user, can.
 */
record AdmittedRepositories(List<RepositoryPattern> patterns) {
  boolean includes(RepositoryUrl url, RepositoryUrl namedBy) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(url))
        && (!url.isLocal() || namedBy.isLocal());
  }
}
