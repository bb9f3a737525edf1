package dev.postern.controller.ledger;

import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.console.LedgerEntry;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the entries that carry a ledger on, in output that a log collector has kept. */
final class LaterEntries {
  private static final Comparator<LedgerEntry> BY_TIME =
      Comparator.comparing(entry -> Times.toInstant(entry.getTime()));

  record Line(LedgerEntry entry, String text) {}

  private final LedgerEntry end;
  private final PublicKey key;
  private final Map<String, Line> byPrevious = new HashMap<>();
  private final List<LedgerEntry> later = new ArrayList<>();
  private boolean hasOwnLine;

  private LaterEntries(LedgerEntry end, PublicKey key) {
    this.end = end;
    this.key = key;
  }

  /**
   * The lines may be in any order, repeated, behind a collector's prefix and among other text.
   * Throws if they show an entry that no chain from {@code end} reaches.
   */
  static List<Line> after(LedgerEntry end, PublicKey key, Stream<String> lines) {
    LaterEntries found = new LaterEntries(end, key);
    lines.forEach(line -> found.add(line.substring(Math.max(0, line.indexOf('{'))).strip()));
    return found.chain();
  }

  private void add(String text) {
    SignedLine.read(text)
        .filter(line -> !hasOwnLine || line.entry().getSequence() > end.getSequence())
        .filter(line -> line.isSignedBy(key))
        .ifPresent(line -> {
          hasOwnLine = true;
          later.add(line.entry());
          if (!line.isCheckpoint()) {
            // After an earlier restore, two entries follow the same one, and the newer is current.
            byPrevious.merge(
                line.entry().getPrevious(),
                new Line(line.entry(), text),
                (one, other) -> BY_TIME.compare(one.entry(), other.entry()) > 0 ? one : other);
          }
        });
  }

  private List<Line> chain() {
    if (!hasOwnLine) {
      throw new InvalidInputException(
          "the file of --ledger has no line of this runner's ledger; give each line as the runner printed it, and not inside other JSON");
    }
    List<Line> chain = new ArrayList<>();
    for (Line next = byPrevious.get(end.getHash());
        next != null;
        next = byPrevious.get(next.entry().getHash())) {
      chain.add(next);
    }
    LedgerEntry last = chain.isEmpty() ? end : chain.getLast().entry();
    long highest =
        later.stream()
            .filter(entry -> BY_TIME.compare(entry, last) >= 0)
            .mapToLong(LedgerEntry::getSequence)
            .max()
            .orElse(0);
    if (highest > last.getSequence()) {
      throw new InvalidInputException(
          "the file of --ledger goes on to entry %s, but entry %s is missing from it or was edited; add that entry, or to lose the rest, remove the lines after entry %s"
              .formatted(highest, last.getSequence() + 1, last.getSequence()));
    }
    return chain;
  }
}
