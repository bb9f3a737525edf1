package dev.postern.controller.release;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CompileTimeConstant;
import com.google.protobuf.Message;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.policy.Rule;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.OptionsProto;
import dev.postern.proto.Provenance;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Stored;
import dev.postern.support.database.Database;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Released events, on disk until the gateway has stored them. Only the gate can add one. */
public final class Outbox {
  /** Longer than anything can wait for an approval. */
  private static final Duration KEEP_COUNTERS = Rule.LONGEST_HOLD.plusDays(30);

  private static final int LONGEST_RECEIPT = 200;

  private record Row(Event event, Optional<Long> entry) {}

  private final Database database;
  private final Ledger ledger;
  private final ArtifactStore artifacts;
  private final InstantSource clock;
  private volatile Consumer<AttemptId> listener = _ -> {};

  Outbox(Database database, Ledger ledger, ArtifactStore artifacts, InstantSource clock) {
    this.database = database;
    this.ledger = ledger;
    this.artifacts = artifacts;
    this.clock = clock;
  }

  /** Replaces the listener, which hears of each added event after the commit and must not block. */
  public void onAdded(Consumer<AttemptId> listener) {
    this.listener = listener;
  }

  /** For an event that holds only enums, numbers and random ids. Any other is refused. */
  void add(AttemptId attempt, Event.Builder event) {
    checkArgument(!hasContent(event.build()), "content needs the gate's clearance");
    insert(attempt, event, Optional.empty());
  }

  void add(AttemptId attempt, Cleared<Outbound.ToGateway> cleared) {
    insert(attempt, cleared.content().event().toBuilder(), Optional.of(cleared.entry()));
  }

  private static boolean hasContent(Object value) {
    return switch (value) {
      case Message message ->
          message.getAllFields().entrySet().stream()
              .anyMatch(field ->
                  field.getKey().getOptions().getExtension(OptionsProto.provenance)
                          == Provenance.PROVENANCE_GATED
                      || hasContent(field.getValue()));
      case List<?> items -> items.stream().anyMatch(Outbox::hasContent);
      default -> false;
    };
  }

  private void insert(AttemptId attempt, Event.Builder event, Optional<Long> entry) {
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
          "INSERT INTO outbox (job_id, number, sequence, event, entry) VALUES (?, ?, ?, ?, ?)",
          attempt.getJobId(),
          attempt.getNumber(),
          sequence,
          event.setAttempt(attempt).setSequence(sequence).build().toByteArray(),
          entry.orElse(null));
      handle.afterCommit(() -> listener.accept(attempt));
    });
  }

  /** The attempts that have events here. */
  public List<AttemptId> waiting() {
    return database
        .select("SELECT DISTINCT job_id, number FROM outbox")
        .list((row, _) ->
            AttemptId.newBuilder()
                .setJobId(row.getString("job_id"))
                .setNumber(row.getInt("number"))
                .build());
  }

  /** How long the attempt that has waited longest has had its latest event here. */
  public Duration longestWait() {
    return Duration.ofMillis(
        clock.millis()
            - database
                .select(
                    "SELECT coalesce(min(touched_at), ?) FROM outbox CROSS JOIN event_counters USING (job_id, number)",
                    clock.millis())
                .one(Long.class));
  }

  /** True if the attempt has ever had an event, even one that is now stored. */
  public boolean knows(AttemptId attempt) {
    return exists("event_counters", attempt);
  }

  public boolean has(AttemptId attempt) {
    return exists("outbox", attempt);
  }

  private boolean exists(@CompileTimeConstant String table, AttemptId attempt) {
    return database
        .select(
            "SELECT 1 FROM " + table + " WHERE job_id = ? AND number = ? LIMIT 1",
            attempt.getJobId(),
            attempt.getNumber())
        .find(Integer.class)
        .isPresent();
  }

  public List<ReleasedEvent> after(AttemptId attempt, long sequence) {
    return between(attempt, sequence, Long.MAX_VALUE).stream()
        .map(Row::event)
        .map(event -> {
          Artifact artifact = event.getArtifact();
          return new ReleasedEvent(
              event,
              artifact.getDecision() == Decision.DECISION_RELEASED
                  ? Optional.of(() -> artifacts.open(artifact.getId()))
                  : Optional.empty());
        })
        .toList();
  }

  /** The gateway has stored these events. */
  public void stored(Stored stored) {
    remove(
        stored.getAttempt(),
        stored.getSequence(),
        LedgerEntry.newBuilder()
            .setEvent(Happening.HAPPENING_RECEIPT)
            .setReceipt(Ascii.truncate(stored.getReceipt(), LONGEST_RECEIPT, ""))
            .build());
  }

  /** The gateway no longer wants the attempt's events. */
  void drop(AttemptId attempt) {
    remove(
        attempt,
        Long.MAX_VALUE,
        LedgerEntry.newBuilder().setEvent(Happening.HAPPENING_DROPPED).build());
  }

  private void remove(AttemptId attempt, long upTo, LedgerEntry outcome) {
    database.write(handle -> {
      for (Row row : between(attempt, 0, upTo)) {
        row.entry().flatMap(ledger::entry).ifPresent(release -> recordOutcome(release, outcome));
      }
      handle.execute(
          "DELETE FROM outbox WHERE job_id = ? AND number = ? AND sequence <= ?",
          attempt.getJobId(),
          attempt.getNumber(),
          upTo);
    });
  }

  private void recordOutcome(LedgerEntry release, LedgerEntry outcome) {
    artifacts.sent(release.getArtifact());
    ledger.append(
        outcome.toBuilder()
            .setEntry(release.getSequence())
            .setOf(release.getOf())
            .setKind(release.getKind())
            .setArtifact(release.getArtifact())
            .setName(release.getName())
            .setSha256(release.getSha256()));
  }

  void forgetOldAttempts() {
    database.update(
        "DELETE FROM event_counters WHERE touched_at < ?",
        clock.millis() - KEEP_COUNTERS.toMillis());
  }

  private List<Row> between(AttemptId attempt, long after, long upTo) {
    return database
        .select(
            "SELECT event, entry FROM outbox WHERE job_id = ? AND number = ? AND sequence > ? AND sequence <= ? ORDER BY sequence",
            attempt.getJobId(),
            attempt.getNumber(),
            after,
            upTo)
        .list((row, _) ->
            new Row(
                Database.decode(Event.parser(), row.getBytes("event")),
                Optional.of(row.getLong("entry")).filter(entry -> entry > 0)));
  }
}
