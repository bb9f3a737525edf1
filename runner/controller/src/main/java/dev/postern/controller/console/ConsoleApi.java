package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.controller.identity.Permission;
import dev.postern.controller.identity.Person;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.ItemList;
import dev.postern.support.http.Rest;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;

/**
 * What the postern command calls. It takes a bearer token and no cookie, so no page can forge a
 * call.
 */
record ConsoleApi(ConsoleBackend backend, Access access) {
  void addTo(RoutesConfig routes) {
    routes.get("/v1/approvals", access.requiring(Permission.READ, this::held));
    routes.get("/v1/approvals/{id}", access.requiring(Permission.READ, this::item));
    routes.get(
        "/v1/approvals/{id}/content",
        access.requiring(Permission.READ, (context, _) -> backend.download(context)));
    routes.post("/v1/decisions", access.requiring(Permission.DECIDE, this::decide));
    routes.get("/v1/ledger", access.requiring(Permission.AUDIT, this::ledger));
    routes.get("/v1/checkpoint", access.requiring(Permission.AUDIT, this::checkpoint));
  }

  private void held(Context context, Person person) {
    Rest.json(
        context, ItemList.newBuilder().addAllItems(backend.gate().artifacts().held()).build());
  }

  private void item(Context context, Person person) {
    Rest.json(context, backend.item(context));
  }

  private void decide(Context context, Person person) throws IOException {
    DecideRequest request = Rest.body(context, DecideRequest.newBuilder()).build();
    List<Item> decided = backend.gate().approvals().decide(person, request);
    Rest.json(context, ItemList.newBuilder().addAllItems(decided).build());
  }

  private void checkpoint(Context context, Person person) {
    context.contentType("application/json").result(backend.ledger().checkpoint());
  }

  private void ledger(Context context, Person person) {
    PrintWriter out =
        new PrintWriter(context.contentType("application/jsonl").outputStream(), false, UTF_8);
    backend.ledger().forEachLine(out::println);
    out.flush();
  }
}
