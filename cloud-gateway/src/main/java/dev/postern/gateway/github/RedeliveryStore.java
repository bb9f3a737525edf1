package dev.postern.gateway.github;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CompileTimeConstant;
import dev.postern.support.storage.Database;
import java.time.Instant;
import java.util.List;

/** The SQL of failed deliveries. Of the replicas that claim one thing, one gets it. */
record RedeliveryStore(Database database) {
  /** {@code guid} names the event, and {@code delivery} one attempt to deliver it. */
  record Missed(String guid, long delivery, int tries) {}

  boolean claimRound(Instant now, Instant next) {
    return changes(
        "UPDATE github_log SET due_at = ? WHERE due_at <= ?",
        next.toEpochMilli(),
        now.toEpochMilli());
  }

  void postponeRound(Instant time) {
    changes(
        "UPDATE github_log SET due_at = ? WHERE due_at < ?",
        time.toEpochMilli(),
        time.toEpochMilli());
  }

  /** How far the log has been read. The first call ever sets it to {@code start}. */
  Instant readTo(Instant start) {
    changes("UPDATE github_log SET read_to = ? WHERE read_to = 0", start.toEpochMilli());
    return Instant.ofEpochMilli(
        database.read(
            handle -> handle.select("SELECT read_to FROM github_log").mapTo(Long.class).one()));
  }

  void haveReadTo(Instant time) {
    changes(
        "UPDATE github_log SET read_to = ? WHERE read_to < ?",
        time.toEpochMilli(),
        time.toEpochMilli());
  }

  /** Does nothing if the event is known. */
  void failed(String guid, long delivery, Instant time) {
    changes(
        "INSERT INTO github_redeliveries (guid, delivery, failed_at, due_at) VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING",
        guid,
        delivery,
        time.toEpochMilli());
  }

  /** The row stays, since its failure may be read from the log again. */
  void answered(String guid) {
    changes(
        "UPDATE github_redeliveries SET due_at = NULL WHERE guid = ? AND due_at IS NOT NULL", guid);
  }

  /** Newest first. */
  List<Missed> due(Instant now, int limit) {
    return database.read(handle ->
        handle
            .select(
                "SELECT guid, delivery, tries FROM github_redeliveries WHERE due_at <= ? ORDER BY failed_at DESC, delivery DESC LIMIT ?",
                now.toEpochMilli(),
                limit)
            .map((row, _) -> new Missed(row.getString(1), row.getLong(2), row.getInt(3)))
            .list());
  }

  boolean claim(Missed missed, Instant nextTry) {
    return changes(
        "UPDATE github_redeliveries SET tries = tries + 1, due_at = ? WHERE guid = ? AND tries = ? AND due_at IS NOT NULL",
        nextTry.toEpochMilli(),
        missed.guid(),
        missed.tries());
  }

  void deleteBefore(Instant time) {
    changes("DELETE FROM github_redeliveries WHERE failed_at < ?", time.toEpochMilli());
  }

  @CanIgnoreReturnValue
  private boolean changes(@CompileTimeConstant String statement, Object... values) {
    return database.transaction(handle -> handle.execute(statement, values) > 0);
  }
}
