package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.operations.Drain;
import dev.postern.controller.operations.Freeze;
import dev.postern.document.Json;
import dev.postern.proto.console.AskRequest;
import dev.postern.proto.console.ChangeRequest;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.DoctorRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.ItemList;
import dev.postern.support.http.Rest;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * What the postern command calls. It takes a bearer token and no cookie, so no page can forge a
 * call.
 */
record ConsoleApi(ConsoleBackend backend, Access access) {
  /** The command gives up on a minute of silence, and a pod may take longer to start. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

  void addTo(RoutesConfig routes) {
    routes.get("/v1/approvals", access.identifying(this::held));
    routes.get(
        "/v1/approvals/{id}",
        access.identifying((context, user) ->
            Rest.json(context, current(backend.item(context.pathParam("id"), user)))));
    routes.get(
        "/v1/approvals/{id}/content",
        access.identifying((context, user) ->
            backend.download(context, backend.item(context.pathParam("id"), user))));
    routes.get(
        "/v1/jobs/{id}/logs/{name}",
        access.identifying((context, user) ->
            new LogStream(backend, context.pathParam("id"), context.pathParam("name"))
                .send(context, user, Rest.query(context, "follow").equals("true"))));
    routes.post("/v1/requests", access.identifying(this::request));
    routes.post("/v1/decisions", access.requiring(Permission.DECIDE, this::decide));
    routes.get("/v1/ledger", access.requiring(Permission.AUDIT, this::ledger));
    routes.get("/v1/checkpoint", access.requiring(Permission.AUDIT, this::checkpoint));

    Freeze freeze = backend.freeze();
    Drain drain = backend.drain();
    routes.get(
        "/v1/status",
        access.requiring(Permission.STATUS, (context, _) -> Rest.json(context, drain.status())));
    routes.post("/v1/freeze", recorded(Permission.FREEZE, freeze::freeze));
    routes.post("/v1/thaw", recorded(Permission.THAW, freeze::thaw));
    routes.post("/v1/drain", access.requiring(Permission.DRAIN, (_, _) -> drain.drain()));
    routes.post("/v1/resume", access.requiring(Permission.DRAIN, (_, _) -> drain.resume()));
    routes.post("/v1/decommission", recorded(Permission.DECOMMISSION, drain::decommission));
    routes.post(
        "/v1/doctor", access.requiring(Permission.DIAGNOSE, (context, _) -> doctor(context)));
  }

  private void held(Context context, User user) {
    user.requireReader();
    List<Item> held =
        backend
            .gate()
            .artifacts()
            .held(
                ConsoleBackend.filterOf(name -> Rest.query(context, name)), "", Integer.MAX_VALUE);
    Rest.json(
        context,
        ItemList.newBuilder()
            .addAllItems(
                held.stream()
                    .filter(item -> user.mayRead(item.getOf()))
                    .map(this::current)
                    .toList())
            .build());
  }

  private Item current(Item item) {
    return backend.gate().approvals().quorumOf(item).current();
  }

  private void request(Context context, User user) throws IOException {
    AskRequest request = Rest.body(context, AskRequest.newBuilder()).build();
    Rest.json(
        context,
        ItemList.newBuilder()
            .addAllItems(
                backend.request(user, request.getItemsList(), request.getReason()).stream()
                    .map(this::current)
                    .toList())
            .build());
  }

  private void decide(Context context, User user) throws IOException {
    DecideRequest request = Rest.body(context, DecideRequest.newBuilder()).build();
    List<Item> decided = backend.gate().approvals().decide(user.person(), request);
    Rest.json(context, ItemList.newBuilder().addAllItems(decided).build());
  }

  private void checkpoint(Context context, User user) {
    context.contentType("application/json").result(backend.ledger().checkpoint());
  }

  private void ledger(Context context, User user) {
    PrintWriter out =
        new PrintWriter(context.contentType("application/jsonl").outputStream(), false, UTF_8);
    backend.ledger().forEachLine(out::println);
    out.flush();
  }

  private Handler recorded(Permission permission, ConsoleBackend.Change change) {
    return access.requiring(
        permission,
        (context, user) -> {
          String reason = Rest.body(context, ChangeRequest.newBuilder()).getReason();
          change.make(user.person().name(), Ascii.truncate(reason, 1000, "…"));
        });
  }

  /**
   * Answers with a line of JSON for each check, and a last line of "{}" to show that none is
   * missing.
   */
  private void doctor(Context context) throws IOException, InterruptedException {
    DoctorRequest request = Rest.body(context, DoctorRequest.newBuilder()).build();
    Supplier<PrintWriter> out =
        Suppliers.memoize(() -> {
          try {
            return new PrintWriter(
                context.contentType("application/jsonl").res().getOutputStream(), true, UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    try (var timer = Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory())) {
      var _ =
          timer.scheduleAtFixedRate(
              () -> out.get().println(),
              KEEP_ALIVE.toSeconds(),
              KEEP_ALIVE.toSeconds(),
              TimeUnit.SECONDS);
      backend.doctor().run(request, check -> out.get().println(Json.compact(check)));
      out.get().println("{}");
    }
  }
}
