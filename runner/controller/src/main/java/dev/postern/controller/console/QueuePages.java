package dev.postern.controller.console;

import com.google.common.collect.Sets;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.release.ArtifactStore;
import dev.postern.controller.release.Conflicts;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Decision;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.support.ErrorText;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The queue of held items, and decisions on them. */
record QueuePages(Layout layout, ConsoleBackend backend, Confirmations confirmations) {
  private static final Logger LOG = LoggerFactory.getLogger(QueuePages.class);
  private static final int PAGE = 100;

  void addTo(RoutesConfig routes) {
    routes.get("/", this::first);
    routes.post("/decide", this::decide);
  }

  private void first(Context context) {
    User user = layout.user(context);
    if (user.may(Permission.READ) || context.queryString() != null || user.pages().isEmpty()) {
      show(
          context,
          user.require(Permission.READ),
          name -> Rest.query(context, name),
          QueueView.Refused.NONE);
    } else {
      context.redirect(user.pages().getFirst().path(), HttpStatus.SEE_OTHER);
    }
  }

  private void show(
      Context context, User user, UnaryOperator<String> parameters, QueueView.Refused refused) {
    ArtifactStore store = backend.gate().artifacts();
    ArtifactStore.Filter filter = ConsoleBackend.filterOf(parameters);
    List<Item> found = store.held(filter, parameters.apply("after"), PAGE + 1);
    List<Item> page = found.subList(0, Math.min(PAGE, found.size()));
    Map<String, String> texts = new HashMap<>();
    page.stream()
        .filter(Preview::isShort)
        .forEach(item -> wholeText(item).ifPresent(text -> texts.put(item.getId(), text)));
    int total = store.count(filter);
    var view =
        new QueueView(
            filter,
            parameters.apply("after"),
            page.stream()
                .map(item -> backend.heldItem(item, user))
                .collect(
                    Collectors.groupingBy(
                        each -> each.item().getOf(), LinkedHashMap::new, Collectors.toList())),
            total,
            store.count(new ArtifactStore.Filter(filter.job(), true)) - total,
            found.size() > PAGE ? page.getLast().getId() : "",
            texts);
    // Read again, since they may have been sent by now.
    List<HeldItem> decided =
        confirmations.find(Rest.query(context, "decided")).stream()
            .map(item -> backend.heldItem(store.find(item.getId()).orElse(item), user))
            .toList();
    boolean rejected =
        confirmations.find(Rest.query(context, "decided")).stream()
            .anyMatch(item -> item.getDecision() == Decision.DECISION_REJECTED);
    layout.render(
        context,
        "queue",
        Map.of("view", view, "decided", decided, "rejected", rejected, "refused", refused));
  }

  private Optional<String> wholeText(Item item) {
    try (InputStream content = backend.gate().preview(item.getId())) {
      return Optional.of(Preview.of(item, content)).filter(each -> !each.cut()).map(Preview::text);
    } catch (IOException | IllegalStateException e) {
      // One damaged item must not hide the queue, where it can be rejected.
      LOG.warn("The item {} cannot be read: {}", item.getId(), ErrorText.of(e));
      return Optional.empty();
    }
  }

  private void decide(Context context) throws IOException {
    User user = layout.user(context).require(Permission.DECIDE);
    UnaryOperator<String> fields = name -> WebPages.field(context, name);
    String action = fields.apply("action");
    if (!Set.of("approve", "reject").contains(action)) {
      throw new InvalidInputException("choose Approve or Reject");
    }
    Map<String, String> chosen = Choices.in(context);
    String reason = fields.apply("reason");
    try {
      String key =
          confirmations.decide(
              layout.session(context),
              user.person(),
              DecideRequest.newBuilder()
                  .setApprove(action.equals("approve"))
                  .setReason(reason)
                  .putAllDigests(chosen)
                  .build());
      context.redirect(
          QueueView.address(ConsoleBackend.filterOf(fields), fields.apply("after"))
              + "&decided="
              + key,
          HttpStatus.SEE_OTHER);
    } catch (Conflicts e) {
      show(
          context.status(Rest.httpStatus(e.getStatus())),
          user.require(Permission.READ),
          fields,
          new QueueView.Refused(
              List.copyOf(e.byItem().values()),
              Sets.difference(chosen.keySet(), e.byItem().keySet()),
              reason));
    } catch (InvalidInputException e) {
      show(
          context.status(HttpStatus.BAD_REQUEST),
          user.require(Permission.READ),
          fields,
          new QueueView.Refused(List.of(e.getMessage()), chosen.keySet(), reason));
    }
  }
}
