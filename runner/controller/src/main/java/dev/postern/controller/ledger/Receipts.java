package dev.postern.controller.ledger;

import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.pki.Receipt;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

/** Checks the gateway's signatures on a ledger's receipts. */
public final class Receipts {
  private static final int MAX_PROBLEMS = 50;

  private final List<PublicKey> keys;
  private final List<String> problems = new ArrayList<>();
  private long signed;
  private long unsigned;

  /** {@code authorities} are the generations of the gateway's CA. */
  public Receipts(List<X509Certificate> authorities) {
    keys = authorities.stream().map(X509Certificate::getPublicKey).toList();
  }

  public void accept(LedgerEntry entry) {
    if (entry.getEvent() != Happening.HAPPENING_RECEIPT || entry.getSha256().isEmpty()) {
      return;
    }
    Receipt receipt = Receipt.parse(entry.getReceipt());
    if (receipt.signature().isEmpty()) {
      unsigned++;
    } else if (keys.stream()
        .anyMatch(key -> receipt.isSignedBy(key, entry.getOf().getJob(), entry.getSha256()))) {
      signed++;
    } else if (problems.size() < MAX_PROBLEMS) {
      problems.add(
          "The receipt in entry %s is not this gateway's signature for entry %s."
              .formatted(entry.getSequence(), entry.getEntry()));
    }
  }

  public List<String> problems() {
    return List.copyOf(problems);
  }

  public String summary() {
    return "Receipts that the gateway signed: " + signed + ". Unsigned: " + unsigned + ".";
  }
}
