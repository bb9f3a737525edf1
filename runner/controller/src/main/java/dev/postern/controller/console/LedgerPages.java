package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.postern.controller.identity.Permission;
import dev.postern.document.Labels;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.http.Rest;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.net.URLEncoder;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The ledger, newest first. */
record LedgerPages(Layout layout, ConsoleBackend backend) {
  private static final int PAGE = 100;
  private static final List<String> EVENTS =
      Stream.of(Happening.values())
          .filter(event ->
              !EnumSet.of(
                      Happening.HAPPENING_UNSPECIFIED,
                      Happening.HAPPENING_CHECKPOINT,
                      Happening.UNRECOGNIZED)
                  .contains(event))
          .map(Labels::of)
          .sorted()
          .toList();

  void addTo(RoutesConfig routes) {
    routes.get("/ledger", this::show);
  }

  private void show(Context context) {
    User user = layout.user(context).require(Permission.AUDIT);
    String job = Rest.query(context, "job").strip().toLowerCase(Locale.ROOT);
    String event = Rest.query(context, "event");
    List<LedgerEntry> found = backend.ledger().search(Layout.before(context), job, event, PAGE + 1);
    List<LedgerEntry> entries = found.subList(0, Math.min(PAGE, found.size()));
    Map<String, Item> items =
        Maps.uniqueIndex(
            entries.stream()
                .map(LedgerEntry::getArtifact)
                .distinct()
                .flatMap(id -> backend.gate().artifacts().find(id).stream())
                .toList(),
            Item::getId);
    layout.render(
        context,
        "ledger",
        Map.of(
            "entries",
            entries,
            "job",
            job,
            "event",
            event,
            "events",
            EVENTS,
            "linked",
            Maps.filterValues(items, item -> user.mayRead(item.getOf())).keySet(),
            "unsent",
            Maps.filterValues(items, Item::getUnsent).keySet(),
            "older",
            found.size() > PAGE
                ? "/ledger?job=%s&event=%s&before=%d"
                    .formatted(
                        URLEncoder.encode(job, UTF_8),
                        URLEncoder.encode(event, UTF_8),
                        entries.getLast().getSequence())
                : ""));
  }
}
