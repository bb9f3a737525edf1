package dev.postern.cli.audit;

import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.proto.console.LedgerEntry;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Ledger entries as RFC 4180 rows. */
final class Csv {
  private record Column(String name, Function<LedgerEntry, Object> value) {}

  private static final List<Column> COLUMNS =
      List.of(
          new Column("sequence", LedgerEntry::getSequence),
          new Column("time", entry -> Times.toInstant(entry.getTime())),
          new Column("event", entry -> Labels.of(entry.getEvent())),
          new Column("job", entry -> entry.getOf().getJob()),
          new Column(
              "attempt", entry -> entry.getOf().hasAttempt() ? entry.getOf().getAttempt() : ""),
          new Column("caller", entry -> entry.getOf().getCaller()),
          new Column("repository", entry -> entry.getOf().getRepository()),
          new Column("ref", entry -> entry.getOf().getRef()),
          new Column("profile", entry -> entry.getOf().getProfile()),
          new Column("policy", LedgerEntry::getPolicy),
          new Column("rule", LedgerEntry::getRule),
          new Column("destination", LedgerEntry::getDestination),
          new Column("artifact", LedgerEntry::getArtifact),
          new Column("kind", LedgerEntry::getKind),
          new Column("name", LedgerEntry::getName),
          new Column("detected", entry -> String.join(" ", entry.getDetectedList())),
          new Column("sha256", LedgerEntry::getSha256),
          new Column("size", entry -> entry.hasSize() ? entry.getSize() : ""),
          new Column("approver", LedgerEntry::getApprover),
          new Column("reason", LedgerEntry::getReason),
          new Column("entry", entry -> entry.hasEntry() ? entry.getEntry() : ""),
          new Column("receipt", LedgerEntry::getReceipt),
          new Column("hash", LedgerEntry::getHash),
          new Column("request", LedgerEntry::getRequest),
          new Column("text", LedgerEntry::getText),
          new Column("requester", LedgerEntry::getRequester),
          new Column("signer", LedgerEntry::getSigner));

  private Csv() {}

  static String heading() {
    return COLUMNS.stream().map(Column::name).collect(Collectors.joining(",", "", "\r\n"));
  }

  static String row(LedgerEntry entry) {
    return COLUMNS.stream()
        .map(column -> cell(column.value().apply(entry).toString()))
        .collect(Collectors.joining(",", "", "\r\n"));
  }

  /**
   * A spreadsheet runs a cell that starts like a formula, and callers and branches write some of
   * these.
   */
  private static String cell(String value) {
    String text = value.matches("(?s)\\s*[=+@-].*|[\\t\\r].*") ? "'" + value : value;
    return text.matches("[^\",;\\r\\n\\t]*") ? text : '"' + text.replace("\"", "\"\"") + '"';
  }
}
