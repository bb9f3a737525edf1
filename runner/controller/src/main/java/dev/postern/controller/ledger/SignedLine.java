package dev.postern.controller.ledger;

import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.pki.Keys;
import dev.postern.support.storage.Digests;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One line of JSON that ends with its own hash and signature. Both cover the text of the line
 * without them, so checking needs no agreement on how JSON is written.
 */
public record SignedLine(LedgerEntry entry, String body) {
  private static final String SEAL = ",\"hash\":\"";
  private static final Pattern ENDING =
      Pattern.compile(",\"hash\":\"[0-9a-f]{64}\",\"signature\":\"[A-Za-z0-9+/=]+\"}");

  static String write(LedgerEntry entry, PrivateKey key) {
    String body = Json.compact(entry);
    return body.substring(0, body.length() - 1)
        + SEAL
        + Digests.of(body)
        + "\",\"signature\":\""
        + Keys.sign(body, key)
        + "\"}";
  }

  /** Of a line that {@link #write} gave. */
  static String hashOf(String line) {
    int start = line.lastIndexOf(SEAL) + SEAL.length();
    return line.substring(start, line.indexOf('"', start));
  }

  /** Empty for anything that is not in the form of a signed line. It checks no signature. */
  public static Optional<SignedLine> read(String text) {
    String line = text.strip();
    int seal = line.lastIndexOf(SEAL);
    if (seal < 0 || !ENDING.matcher(line.substring(seal)).matches()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new SignedLine(
              Document.json("the line", line).readKnownInto(LedgerEntry.newBuilder()).build(),
              line.substring(0, seal) + "}"));
    } catch (InvalidInputException _) {
      return Optional.empty();
    }
  }

  boolean isSignedBy(PublicKey key) {
    return Digests.of(body).equals(entry.getHash())
        && Keys.isSigned(body, entry.getSignature(), key);
  }

  boolean isCheckpoint() {
    return entry.getEvent() == Happening.HAPPENING_CHECKPOINT;
  }
}
