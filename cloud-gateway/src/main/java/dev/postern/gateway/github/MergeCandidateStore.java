package dev.postern.gateway.github;

import dev.postern.support.database.Database;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;

/** The SQL of pull requests and merge groups: the latest that is known of each. */
record MergeCandidateStore(Database database, InstantSource clock) {
  /** Far longer than an event can be late. */
  private static final Duration KEEP_CLOSED = Duration.ofDays(30);

  record Known(String commit, String base, long order) {}

  Optional<Known> find(String tenant, Event.MergeCandidate candidate) {
    return database
        .select(
            "SELECT head, base, event_at FROM github_candidates WHERE tenant = ? AND repository = ? AND id = ?",
            tenant,
            candidate.repository(),
            candidate.id())
        .find((row, _) -> new Known(row.getString(1), row.getString(2), row.getLong(3)));
  }

  void put(String tenant, Event.MergeCandidate candidate) {
    database.update(
        """
        INSERT INTO github_candidates (tenant, repository, id, head, base, fork, event_at, closed_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (tenant, repository, id) DO UPDATE
        SET head = excluded.head, base = excluded.base, fork = excluded.fork, event_at = excluded.event_at, closed_at = excluded.closed_at\
        """,
        tenant,
        candidate.repository(),
        candidate.id(),
        candidate.subject().commit(),
        candidate.base(),
        candidate.fork() ? 1 : 0,
        candidate.order(),
        candidate.open() ? null : clock.millis());
  }

  /** Whether an open one from the repository's own branches has the same commit and base. */
  boolean hasOpenNonForkDuplicate(String tenant, Event.MergeCandidate candidate) {
    return !database
        .select(
            "SELECT id FROM github_candidates WHERE tenant = ? AND repository = ? AND head = ? AND base = ? AND fork = 0 AND closed_at IS NULL",
            tenant,
            candidate.repository(),
            candidate.subject().commit(),
            candidate.base())
        .list(String.class)
        .isEmpty();
  }

  void deleteLongClosed() {
    database.update(
        "DELETE FROM github_candidates WHERE closed_at < ?",
        clock.instant().minus(KEEP_CLOSED).toEpochMilli());
  }
}
