package dev.postern.gateway.github;

import dev.postern.support.database.Database;
import java.time.Instant;
import java.util.List;

/** The SQL of failed deliveries. If several replicas claim a row, only one gets it. */
record RedeliveryStore(Database database) {
  /** {@code guid} names the event, and {@code delivery} one attempt to deliver it. */
  record Missed(String guid, long delivery, int tries) {}

  boolean claimRound(Instant now, Instant next) {
    return database.update(
            "UPDATE github_log SET due_at = ? WHERE due_at <= ?",
            next.toEpochMilli(),
            now.toEpochMilli())
        > 0;
  }

  void postponeRound(Instant time) {
    database.update(
        "UPDATE github_log SET due_at = ? WHERE due_at < ?",
        time.toEpochMilli(),
        time.toEpochMilli());
  }

  /** How far the log has been read. The first call ever sets it to {@code start}. */
  Instant readTo(Instant start) {
    database.update("UPDATE github_log SET read_to = ? WHERE read_to = 0", start.toEpochMilli());
    return Instant.ofEpochMilli(database.select("SELECT read_to FROM github_log").one(Long.class));
  }

  void haveReadTo(Instant time) {
    database.update(
        "UPDATE github_log SET read_to = ? WHERE read_to < ?",
        time.toEpochMilli(),
        time.toEpochMilli());
  }

  /** Does nothing if the event is known. */
  void failed(String guid, long delivery, Instant time) {
    database.update(
        "INSERT INTO github_redeliveries (guid, delivery, failed_at, due_at) VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING",
        guid,
        delivery,
        time.toEpochMilli());
  }

  /** The row stays, since its failure may be read from the log again. */
  void answered(String guid) {
    database.update(
        "UPDATE github_redeliveries SET due_at = NULL WHERE guid = ? AND due_at IS NOT NULL", guid);
  }

  /** Newest first. */
  List<Missed> due(Instant now, int limit) {
    return database
        .select(
            "SELECT guid, delivery, tries FROM github_redeliveries WHERE due_at <= ? ORDER BY failed_at DESC, delivery DESC LIMIT ?",
            now.toEpochMilli(),
            limit)
        .list((row, _) -> new Missed(row.getString(1), row.getLong(2), row.getInt(3)));
  }

  boolean claim(Missed missed, Instant nextTry) {
    return database.update(
            "UPDATE github_redeliveries SET tries = tries + 1, due_at = ? WHERE guid = ? AND tries = ? AND due_at IS NOT NULL",
            nextTry.toEpochMilli(),
            missed.guid(),
            missed.tries())
        > 0;
  }

  void deleteBefore(Instant time) {
    database.update("DELETE FROM github_redeliveries WHERE failed_at < ?", time.toEpochMilli());
  }
}
