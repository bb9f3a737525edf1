package dev.postern.controller.ledger;

import dev.postern.document.InvalidInputException;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.pki.Keys;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** Checks a ledger, line by line, against itself and against lines that were kept elsewhere. */
public final class Verifier {
  private static final int MAX_PROBLEMS = 50;

  private final PublicKey key;
  private final boolean partial;

  /** What each entry's hash must be, by the lines kept elsewhere. */
  private final TreeMap<Long, String> witnessed = new TreeMap<>();

  private final List<String> problems = new ArrayList<>();
  private final List<LedgerEntry> setbacks = new ArrayList<>();
  private long checked;
  private long last;
  private long highest;
  private Optional<String> lastHash = Optional.of("");

  /**
   * The key is that of the first checkpoint among {@code kept}, which may hold other text too, as a
   * captured log does. {@code partial} is for an export of part of a ledger.
   */
  public Verifier(List<String> kept, boolean partial) {
    this.partial = partial;
    key = keyOf(kept);
    for (SignedLine line : kept.stream().flatMap(text -> SignedLine.read(text).stream()).toList()) {
      long sequence = line.entry().getSequence();
      String hash = line.isCheckpoint() ? line.entry().getPrevious() : line.entry().getHash();
      if (!line.isSignedBy(key)) {
        problem(
            "The checkpoint at entry %s was edited, or is signed by another key than the first checkpoint."
                .formatted(sequence));
      } else if (!witnessed.computeIfAbsent(sequence, _ -> hash).equals(hash)) {
        problem("Checkpoints disagree about entry " + sequence + ": the ledger was rewritten.");
      }
    }
  }

  /** Of the first checkpoint among these lines. */
  public static PublicKey keyOf(List<String> lines) {
    SignedLine first =
        lines.stream()
            .flatMap(line -> SignedLine.read(line).stream())
            .filter(SignedLine::isCheckpoint)
            .findFirst()
            .orElseThrow(() ->
                new InvalidInputException(
                    "there is no checkpoint to take the ledger's key from; make one with: postern audit checkpoint"));
    try {
      return Keys.publicKey(Base64.getDecoder().decode(first.entry().getKey()));
    } catch (GeneralSecurityException | IllegalArgumentException _) {
      throw new InvalidInputException("the checkpoint's key is damaged");
    }
  }

  public void accept(String text) {
    Optional<SignedLine> read = SignedLine.read(text);
    if (text.isBlank()
        || read.filter(line -> line.isCheckpoint() && line.isSignedBy(key)).isPresent()) {
      return;
    }
    checked++;
    if (read.isEmpty() || !read.get().isSignedBy(key)) {
      // Nothing that it says can be believed, its number included.
      problem("Entry " + ++last + " was edited: it does not match its signature.");
      highest = Math.max(highest, last);
      lastHash = Optional.empty();
      return;
    }
    LedgerEntry entry = read.get().entry();
    long sequence = entry.getSequence();
    if (sequence <= highest) {
      problem("Entry " + sequence + " is out of order: it comes after entry " + highest + ".");
    } else if (sequence > highest + 1 && !(partial && checked == 1)) {
      String missing =
          sequence == highest + 2
              ? "Entry " + (highest + 1) + " is"
              : "Entries " + (highest + 1) + " to " + (sequence - 1) + " are";
      problem(missing + " missing before entry " + sequence + ".");
    } else if (sequence == last + 1
        && lastHash.isPresent()
        && !lastHash.get().equals(entry.getPrevious())) {
      problem("Entry " + sequence + " does not follow the entry before it.");
    }
    if (!witnessed.getOrDefault(sequence, entry.getHash()).equals(entry.getHash())) {
      problem("Entry " + sequence + " is not the one in the checkpoint: the ledger was rewritten.");
    }
    if (entry.getEvent() == Happening.HAPPENING_RESTORED
        || entry.getEvent() == Happening.HAPPENING_LOST) {
      setbacks.add(entry);
    }
    last = sequence;
    highest = Math.max(highest, sequence);
    lastHash = Optional.of(entry.getHash());
  }

  /** The entries that record a restore or a loss. */
  public List<LedgerEntry> setbacks() {
    return List.copyOf(setbacks);
  }

  public long checked() {
    return checked;
  }

  /** To be asked after the last line. */
  public List<String> problems() {
    if (partial && checked == 0) {
      return List.of("The export has no entries, so there is nothing to verify.");
    }
    long known = partial || witnessed.isEmpty() ? 0 : witnessed.lastKey();
    List<String> all = new ArrayList<>(problems);
    if (known > highest) {
      all.add(
          "The ledger was truncated: it ends at entry %s, and a checkpoint has entry %s."
              .formatted(highest, known));
    }
    return all;
  }

  private void problem(String text) {
    if (problems.size() < MAX_PROBLEMS) {
      problems.add(text);
    }
  }
}
