package dev.postern.controller.release;

import com.google.errorprone.annotations.CompileTimeConstant;
import com.google.protobuf.ByteString;
import dev.postern.document.Times;
import dev.postern.proto.console.Item;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.database.Database;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Every artifact that the gate has seen, for as long as it is held, unsent or part of a report. */
public final class ArtifactStore {
  private static final int BATCH = 500;
  private static final String HELD = "standing = 'HELD' AND queued >= ? AND ? IN ('', job_id)";

  /** Why an item's bytes are here, if they are. */
  enum Standing {
    HELD,
    UNSENT,
    KEPT,
    GONE
  }

  private final Database database;
  private final Vault vault;

  ArtifactStore(Database database, Vault vault) {
    this.database = database;
    this.vault = vault;
  }

  public Optional<Item> find(String id) {
    return select("id = ?", id).stream().findFirst();
  }

  /** Oldest first, whether or not anyone has asked for them. */
  public List<Item> held() {
    return held(Filter.ALL, "", Integer.MAX_VALUE);
  }

  /**
   * Which held items a list has.
   *
   * @param job empty for those of every job
   * @param unrequested also those that are out of the queue until someone asks for them
   */
  public record Filter(String job, boolean unrequested) {
    public static final Filter ALL = new Filter("", true);
    public static final Filter QUEUE = new Filter("", false);
  }

  /** Oldest first, from after the item with that id. */
  public List<Item> held(Filter filter, String after, int count) {
    return select(
        HELD
            + " AND rowid > coalesce((SELECT rowid FROM items WHERE id = ?), 0) ORDER BY rowid LIMIT ?",
        filter.unrequested() ? 0 : 1,
        filter.job(),
        after,
        count);
  }

  public int count(Filter filter) {
    return database
        .select(
            "SELECT count(*) FROM items WHERE " + HELD, filter.unrequested() ? 0 : 1, filter.job())
        .one(Integer.class);
  }

  public int countQueuedExpiringBy(Instant time) {
    return database
        .select(
            "SELECT count(*) FROM items WHERE standing = 'HELD' AND queued = 1 AND expires_at <= ?",
            time.toEpochMilli())
        .one(Integer.class);
  }

  public List<Item> of(String job, int attempt) {
    return select("job_id = ? AND number = ? ORDER BY rowid", job, attempt);
  }

  /** Newest first. */
  public List<AttemptId> attemptsWithHeld(int count) {
    return database
        .select(
            "SELECT job_id, number FROM items WHERE standing = 'HELD' GROUP BY job_id, number ORDER BY max(created_at) DESC LIMIT ?",
            count)
        .list((row, _) ->
            AttemptId.newBuilder().setJobId(row.getString(1)).setNumber(row.getInt(2)).build());
  }

  public boolean hasBytes(String id) {
    return !select("id = ? AND standing != 'GONE'", id).isEmpty();
  }

  InputStream open(String id) throws IOException {
    return vault.open(id);
  }

  ByteString read(String id) throws IOException {
    try (InputStream bytes = open(id)) {
      return ByteString.readFrom(bytes);
    }
  }

  void save(Item item, Standing standing) {
    database.update(
        """
        INSERT INTO items (id, job_id, number, standing, queued, size, created_at, expires_at, record) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET standing = excluded.standing, queued = excluded.queued, record = excluded.record\
        """,
        item.getId(),
        item.getOf().getJob(),
        item.getOf().getAttempt(),
        standing.name(),
        item.getAwaitsRequest() ? 0 : 1,
        item.getSize(),
        Times.toInstant(item.getCreatedAt()).toEpochMilli(),
        Times.toInstant(item.getExpiresAt()).toEpochMilli(),
        item.toBuilder().clearUnsent().build().toByteArray());
  }

  /** For a change that leaves the item's standing as it is. */
  void amend(Item item) {
    database.update(
        "UPDATE items SET record = ? WHERE id = ?",
        item.toBuilder().clearUnsent().build().toByteArray(),
        item.getId());
  }

  void sent(String id) {
    database.update("UPDATE items SET standing = 'KEPT' WHERE id = ? AND standing = 'UNSENT'", id);
  }

  List<Item> expiredBy(Instant now) {
    return select("standing = 'HELD' AND expires_at <= ? LIMIT ?", now.toEpochMilli(), BATCH);
  }

  List<Item> unannounced() {
    return select(
        "standing = 'HELD' AND queued = 1 AND announced = 0 ORDER BY created_at LIMIT ?", BATCH);
  }

  void announced(List<Item> items) {
    database.write(handle ->
        items.forEach(
            item -> handle.execute("UPDATE items SET announced = 1 WHERE id = ?", item.getId())));
  }

  long bytes(Standing standing) {
    return database
        .select("SELECT coalesce(sum(size), 0) FROM items WHERE standing = ?", standing.name())
        .one(Long.class);
  }

  /**
   * Deletes what is only kept for reports, oldest first, while it is too old or the quota is
   * exceeded.
   */
  void prune(long quota, Instant oldest) throws IOException {
    long excess = bytes(Standing.HELD) + bytes(Standing.UNSENT) + bytes(Standing.KEPT) - quota;
    for (Item item : select("standing = 'KEPT' ORDER BY created_at LIMIT ?", BATCH)) {
      if (excess <= 0 && !Times.toInstant(item.getCreatedAt()).isBefore(oldest)) {
        break;
      }
      // The file is deleted before the row is written, so that a full disk can recover.
      vault.delete(item.getId());
      save(item, Standing.GONE);
      excess -= item.getSize();
    }
    database.update(
        "DELETE FROM items WHERE standing = 'GONE' AND created_at < ?", oldest.toEpochMilli());
  }

  /** Only for use at start, when no artifact is on its way in. */
  void deleteOrphans() throws IOException {
    for (String id : vault.ids()) {
      if (!hasBytes(id)) {
        vault.delete(id);
      }
    }
  }

  private List<Item> select(@CompileTimeConstant String condition, Object... values) {
    return database
        .select("SELECT record, standing FROM items WHERE " + condition, values)
        .list((row, _) ->
            Database.decode(Item.parser(), row.getBytes("record")).toBuilder()
                .setUnsent(row.getString("standing").equals(Standing.UNSENT.name()))
                .build());
  }
}
