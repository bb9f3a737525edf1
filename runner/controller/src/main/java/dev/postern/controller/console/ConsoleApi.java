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

/**
 * What the postern command calls. It takes a bearer token and no cookie, so no page can forge a
 * call.
 */
final class ConsoleApi {
  private final ConsoleBackend desk;
  private final Access access;

  ConsoleApi(ConsoleBackend desk, Access access) {
    this.desk = desk;
    this.access = access;
  }

  void addTo(RoutesConfig routes) {
    routes.get(
        "/v1/approvals",
        context -> {
          access.require(context, Permission.READ);
          Rest.json(
              context, ItemList.newBuilder().addAllItems(desk.gate().artifacts().held()).build());
        });
    routes.get(
        "/v1/approvals/{id}",
        context -> {
          access.require(context, Permission.READ);
          Rest.json(context, desk.item(context.pathParam("id")));
        });
    routes.get(
        "/v1/approvals/{id}/content",
        context -> {
          access.require(context, Permission.READ);
          Item item = desk.item(context.pathParam("id"));
          Rest.attachment(context, item.getName(), item.getKind(), item.getSize(), desk.open(item));
        });
    routes.post(
        "/v1/decisions",
        context -> {
          Person person = access.require(context, Permission.DECIDE);
          Rest.json(
              context,
              ItemList.newBuilder()
                  .addAllItems(
                      desk.gate()
                          .approvals()
                          .decide(person, Rest.body(context, DecideRequest.newBuilder()).build()))
                  .build());
        });
    routes.get("/v1/ledger", this::ledger);
    routes.get(
        "/v1/checkpoint",
        context -> {
          access.require(context, Permission.AUDIT);
          context.contentType("application/json").result(desk.ledger().checkpoint());
        });
  }

  private void ledger(Context context) throws IOException {
    access.require(context, Permission.AUDIT);
    PrintWriter out =
        new PrintWriter(context.contentType("application/jsonl").outputStream(), false, UTF_8);
    desk.ledger().forEachLine(out::println);
    out.flush();
  }
}
