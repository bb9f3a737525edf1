package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.release.Person;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.FreezeRequest;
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
  private final Desk desk;
  private final Access access;

  ConsoleApi(Desk desk, Access access) {
    this.desk = desk;
    this.access = access;
  }

  void addTo(RoutesConfig routes) {
    routes.get(
        "/v1/approvals",
        context -> {
          require(context, Right.READ);
          Rest.json(context, ItemList.newBuilder().addAllItems(desk.gate().items().held()).build());
        });
    routes.get(
        "/v1/approvals/{id}",
        context -> {
          require(context, Right.READ);
          Rest.json(context, desk.item(context.pathParam("id")));
        });
    routes.get(
        "/v1/approvals/{id}/content",
        context -> {
          require(context, Right.READ);
          Item item = desk.item(context.pathParam("id"));
          Rest.attachment(context, item.getName(), item.getKind(), item.getSize(), desk.open(item));
        });
    routes.post(
        "/v1/decisions",
        context -> {
          Person person = require(context, Right.DECIDE);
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
          require(context, Right.AUDIT);
          context.contentType("application/json").result(desk.ledger().checkpoint());
        });
    routes.post(
        "/v1/freeze",
        context -> desk.freeze().freeze(require(context, Right.FREEZE).name(), reason(context)));
    routes.post(
        "/v1/thaw",
        context -> desk.freeze().thaw(require(context, Right.THAW).name(), reason(context)));
  }

  private void ledger(Context context) throws IOException {
    require(context, Right.AUDIT);
    PrintWriter out =
        new PrintWriter(context.contentType("application/jsonl").outputStream(), false, UTF_8);
    desk.ledger().forEachLine(out::println);
    out.flush();
  }

  private static String reason(Context context) throws IOException {
    return Ascii.truncate(Rest.body(context, FreezeRequest.newBuilder()).getReason(), 1000, "…");
  }

  @CanIgnoreReturnValue
  private Person require(Context context, Right right) {
    return access.require(
        requireNonNullElse(context.header("Authorization"), "").replaceFirst("(?i)^Bearer ", ""),
        right);
  }
}
