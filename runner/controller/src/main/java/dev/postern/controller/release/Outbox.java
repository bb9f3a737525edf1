package dev.postern.controller.release;

import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.Causes;
import dev.postern.support.Signal;
import dev.postern.support.storage.Database;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Released events, on disk until the gateway has stored them. Only the gate can add one. */
public final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

  /** Longer than anything can wait for an approval. */
  private static final Duration KEEP_COUNTERS = Duration.ofDays(400);

  private final Database database;
  private final Path blobs;
  private final InstantSource clock;
  private final Signal added = new Signal();

  private Outbox(Database database, Path blobs, InstantSource clock) {
    this.database = database;
    this.blobs = blobs;
    this.clock = clock;
  }

  /** Also removes the blobs that a crash left with no event. */
  public static Outbox open(Database database, Path blobs, InstantSource clock) throws IOException {
    Outbox outbox = new Outbox(database, blobs, clock);
    Set<Path> orphans = new HashSet<>(Directories.list(blobs));
    outbox
        .waiting()
        .forEach(attempt ->
            outbox
                .between(attempt, 0, Long.MAX_VALUE)
                .forEach(released -> released.blob().ifPresent(orphans::remove)));
    orphans.forEach(Outbox::delete);
    database.write(handle ->
        handle.execute(
            "DELETE FROM event_counters WHERE touched_at < ?",
            clock.millis() - KEEP_COUNTERS.toMillis()));
    return outbox;
  }

  /** Raised after each commit that adds an event. */
  public Signal added() {
    return added;
  }

  Path blobOf(String artifactId) {
    return blobs.resolve(artifactId);
  }

  /** Numbers the event, in the caller's transaction if there is one. */
  void add(AttemptId attempt, Event.Builder event) {
    database.write(handle -> {
      long sequence =
          handle
              .select(
                  """
                  INSERT INTO event_counters (job_id, number, last_sequence, touched_at) VALUES (?, ?, 1, ?)
                  ON CONFLICT DO UPDATE SET last_sequence = last_sequence + 1, touched_at = excluded.touched_at
                  RETURNING last_sequence\
                  """,
                  attempt.getJobId(),
                  attempt.getNumber(),
                  clock.millis())
              .mapTo(Long.class)
              .one();
      handle.execute(
          "INSERT INTO outbox (job_id, number, sequence, event) VALUES (?, ?, ?, ?)",
          attempt.getJobId(),
          attempt.getNumber(),
          sequence,
          event.setAttempt(attempt).setSequence(sequence).build().toByteArray());
      handle.afterCommit(added::raise);
    });
  }

  /** The attempts that have events here. */
  public List<AttemptId> waiting() {
    return database.read(handle ->
        handle
            .select("SELECT DISTINCT job_id, number FROM outbox")
            .map((row, _) ->
                AttemptId.newBuilder()
                    .setJobId(row.getString("job_id"))
                    .setNumber(row.getInt("number"))
                    .build())
            .list());
  }

  /** True if the attempt has ever had an event, even one that is now stored. */
  public boolean knows(AttemptId attempt) {
    return database.read(handle ->
        handle
            .select(
                "SELECT 1 FROM event_counters WHERE job_id = ? AND number = ?",
                attempt.getJobId(),
                attempt.getNumber())
            .mapTo(Integer.class)
            .findOne()
            .isPresent());
  }

  public boolean has(AttemptId attempt) {
    return database.read(handle ->
        handle
            .select(
                "SELECT 1 FROM outbox WHERE job_id = ? AND number = ? LIMIT 1",
                attempt.getJobId(),
                attempt.getNumber())
            .mapTo(Integer.class)
            .findOne()
            .isPresent());
  }

  public List<Released> after(AttemptId attempt, long sequence) {
    return between(attempt, sequence, Long.MAX_VALUE);
  }

  /** The gateway has stored these events. */
  public void stored(AttemptId attempt, long upTo) {
    database
        .transaction(handle -> {
          List<Released> done = between(attempt, 0, upTo);
          handle.execute(
              "DELETE FROM outbox WHERE job_id = ? AND number = ? AND sequence <= ?",
              attempt.getJobId(),
              attempt.getNumber(),
              upTo);
          return done;
        })
        .forEach(released -> released.blob().ifPresent(Outbox::delete));
  }

  /** The gateway no longer wants the attempt's events. */
  public void drop(AttemptId attempt) {
    stored(attempt, Long.MAX_VALUE);
  }

  private List<Released> between(AttemptId attempt, long after, long upTo) {
    return database.read(handle ->
        handle
            .select(
                "SELECT event FROM outbox WHERE job_id = ? AND number = ? AND sequence > ? AND sequence <= ? ORDER BY sequence",
                attempt.getJobId(),
                attempt.getNumber(),
                after,
                upTo)
            .map((row, _) -> released(Database.decode(Event.parser(), row.getBytes("event"))))
            .list());
  }

  private Released released(Event event) {
    Artifact artifact = event.getArtifact();
    return new Released(
        event,
        artifact.getDecision() == Decision.DECISION_RELEASED
            ? Optional.of(blobOf(artifact.getId()))
            : Optional.empty());
  }

  static void delete(Path blob) {
    try {
      Files.deleteIfExists(blob);
    } catch (IOException e) {
      LOG.warn("{} stays until the next start: {}", blob, Causes.of(e));
    }
  }
}
