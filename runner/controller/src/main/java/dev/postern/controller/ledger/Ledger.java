package dev.postern.controller.ledger;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CompileTimeConstant;
import com.google.protobuf.ByteString;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.proto.Attestation;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.database.Database;
import dev.postern.support.pki.Dsse;
import dev.postern.support.pki.Keys;
import java.security.KeyPair;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Appends to the ledger and reads it. Nothing here changes or removes an entry. */
public final class Ledger {
  private static final int PAGE = 1000;

  record Head(long sequence, String hash) {}

  private final Database database;
  private final KeyPair keys;
  private final InstantSource clock;
  private final Consumer<String> published;
  private volatile Head committed;

  /**
   * {@code published} hears of each committed line with the database held, so it must not block.
   */
  public Ledger(Database database, KeyPair keys, InstantSource clock, Consumer<String> published) {
    this.database = database;
    this.keys = keys;
    this.clock = clock;
    this.published = published;
    committed = head(database);
  }

  /** Joins the caller's transaction, so the entry exists exactly when what it records does. */
  @CanIgnoreReturnValue
  public long append(LedgerEntry.Builder entry) {
    return database.transaction(handle -> {
      Head head = head(database);
      String line = sign(entry.setSequence(head.sequence() + 1).setPrevious(head.hash()));
      insert(entry.build(), line);
      return entry.getSequence();
    });
  }

  /** Adds the {@link LaterEntries} that these lines have, and returns them. */
  public List<LedgerEntry> extendWith(Stream<String> lines) {
    LedgerEntry end = entry(length()).orElse(LedgerEntry.getDefaultInstance());
    List<LaterEntries.Line> later = LaterEntries.after(end, keys.getPublic(), lines);
    database.write(_ -> later.forEach(line -> insert(line.entry(), line.text())));
    return later.stream().map(LaterEntries.Line::entry).toList();
  }

  private void insert(LedgerEntry entry, String line) {
    Head head = new Head(entry.getSequence(), SignedLine.hashOf(line));
    database.write(handle -> {
      handle.execute(
          "INSERT INTO ledger (sequence, event, job_id, hash, line) VALUES (?, ?, ?, ?, ?)",
          head.sequence(),
          Labels.of(entry.getEvent()),
          entry.getOf().getJob(),
          head.hash(),
          line);
      handle.afterCommit(() -> {
        committed = head;
        published.accept(line);
      });
    });
  }

  /** The last entry that is on disk. It needs no turn at the database. */
  Head committed() {
    return committed;
  }

  /** A signed statement of where the ledger ends. Kept elsewhere, it shows a later truncation. */
  public String checkpoint() {
    Head head = head(database);
    return sign(
        LedgerEntry.newBuilder()
            .setEvent(Happening.HAPPENING_CHECKPOINT)
            .setSequence(head.sequence())
            .setPrevious(head.hash())
            .setKey(Base64.getEncoder().encodeToString(keys.getPublic().getEncoded())));
  }

  /**
   * With the ledger's key. DSSE's text never starts as a line does, so neither can pass for the
   * other.
   */
  public Attestation.Builder signStatement(String statement) {
    return Attestation.newBuilder()
        .setStatement(statement)
        .setKeyId(Keys.fingerprint(keys.getPublic()))
        .setSignature(Dsse.STATEMENT.sign(ByteString.copyFromUtf8(statement), keys.getPrivate()));
  }

  /** The sequence number of the last entry. */
  public long length() {
    return head(database).sequence();
  }

  /** Oldest first, a page at a time, so that a slow reader never holds the database. */
  public void forEachLine(Consumer<String> reader) {
    forEachLine(database, reader);
  }

  /** The same, for a reader who has no key. */
  public static void forEachLine(Database database, Consumer<String> reader) {
    forEachLineAfter(database, Long.MIN_VALUE, (_, line) -> reader.accept(line));
  }

  void forEachLineAfter(long sequence, BiConsumer<Long, String> reader) {
    forEachLineAfter(database, sequence, reader);
  }

  private static void forEachLineAfter(
      Database database, long sequence, BiConsumer<Long, String> reader) {
    record Row(long sequence, String line) {}
    String query = "SELECT sequence, line FROM ledger WHERE sequence > ? ORDER BY sequence LIMIT ?";
    List<Row> page = List.of(new Row(sequence, ""));
    while (!page.isEmpty()) {
      long after = page.getLast().sequence();
      page =
          database
              .select(query, after, PAGE)
              .list((row, _) -> new Row(row.getLong("sequence"), row.getString("line")));
      page.forEach(row -> reader.accept(row.sequence(), row.line()));
    }
  }

  /** Newest first, of one job or, when that is empty, of all. */
  public List<LedgerEntry> before(long sequence, String job, int count) {
    return job.isEmpty()
        ? select("sequence < ? ORDER BY sequence DESC LIMIT ?", sequence, count)
        : select(
            "job_id = ? AND sequence < ? ORDER BY sequence DESC LIMIT ?", job, sequence, count);
  }

  /**
   * Newest first. {@code job} is the start of an id, and {@code event} an event's name. Either may
   * be empty.
   */
  public List<LedgerEntry> search(long before, String job, String event, int count) {
    if (!job.isEmpty()) {
      return select(
          "job_id >= ? AND job_id < ? AND ? IN ('', event) AND sequence < ? ORDER BY sequence DESC LIMIT ?",
          job,
          job + "~",
          event,
          before,
          count);
    }
    return event.isEmpty()
        ? select("sequence < ? ORDER BY sequence DESC LIMIT ?", before, count)
        : select("event = ? AND sequence < ? ORDER BY sequence DESC LIMIT ?", event, before, count);
  }

  public Optional<LedgerEntry> entry(long sequence) {
    return select("sequence = ?", sequence).stream().findFirst();
  }

  public Optional<LedgerEntry> last(Happening event) {
    return select("event = ? ORDER BY sequence DESC LIMIT 1", Labels.of(event)).stream()
        .findFirst();
  }

  private List<LedgerEntry> select(@CompileTimeConstant String condition, Object... values) {
    return database
        .select("SELECT line FROM ledger WHERE " + condition, values)
        .list(String.class)
        .stream()
        .flatMap(line -> SignedLine.read(line).stream())
        .map(SignedLine::entry)
        .toList();
  }

  private static Head head(Database database) {
    return database
        .select("SELECT sequence, hash FROM ledger ORDER BY sequence DESC LIMIT 1")
        .find((row, _) -> new Head(row.getLong("sequence"), row.getString("hash")))
        .orElse(new Head(0, ""));
  }

  private String sign(LedgerEntry.Builder entry) {
    return SignedLine.write(
        entry.setTime(Times.toProto(clock.instant().truncatedTo(ChronoUnit.MILLIS))).build(),
        keys.getPrivate());
  }
}
