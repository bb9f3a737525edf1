package dev.postern.controller.ledger;

import com.google.common.base.Ascii;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An entry in a few words, for the console and the terminal. */
public final class EntrySummary {
  private EntrySummary() {}

  public static String describe(LedgerEntry entry) {
    String subject =
        Stream.of(
                (entry.getKind() + " " + entry.getName()).strip(),
                entry.getEvent() == Happening.HAPPENING_ADMITTED
                    ? entry.getOf().getRepository() + " for " + entry.getOf().getCaller()
                    : "",
                entry.getEvent() == Happening.HAPPENING_POLICY_LOADED
                    ? "as "
                        + entry.getPolicy().substring(0, Math.min(12, entry.getPolicy().length()))
                    : "",
                entry.hasEntry() ? "of entry " + entry.getEntry() : "",
                entry.getRule().isEmpty() ? "" : "rule " + entry.getRule(),
                entry.getSigner().isEmpty()
                    ? ""
                    : "signed by the key " + Ascii.truncate(entry.getSigner(), 12, ""),
                entry.getRequester().isEmpty() ? "" : "for " + entry.getRequester(),
                entry.getApprover().isEmpty() ? "" : "by " + entry.getApprover())
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(", "));
    return subject
        + (subject.isEmpty() || entry.getReason().isEmpty() ? "" : ": ")
        + entry.getReason();
  }
}
