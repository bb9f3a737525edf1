package dev.postern.controller.console;

import dev.postern.proto.console.Item;
import dev.postern.support.http.WebPages;
import dev.postern.support.job.Artifacts;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One item, its bytes, and requests for items. */
record ItemPages(Layout layout, ConsoleBackend backend) {
  void addTo(RoutesConfig routes) {
    routes.get("/items/{id}", this::show);
    routes.get(
        "/items/{id}/content",
        context -> {
          Item item = backend.item(context.pathParam("id"), layout.user(context));
          backend.download(context.header("Content-Security-Policy", WebPages.INERT), item);
        });
    routes.post(
        "/request",
        context -> {
          backend.request(
              layout.user(context),
              List.copyOf(Choices.in(context).keySet()),
              WebPages.field(context, "reason"));
          context.redirect(Layout.addressOf(context) + "#held", HttpStatus.SEE_OTHER);
        });
  }

  private void show(Context context) throws IOException {
    User user = layout.user(context);
    Item item = backend.item(context.pathParam("id"), user);
    boolean kept = backend.gate().artifacts().hasBytes(item.getId());
    Optional<Preview> preview = Optional.empty();
    if (kept && !Artifacts.isPixels(item.getKind())) {
      try (InputStream content = backend.gate().preview(item.getId())) {
        preview = Optional.of(Preview.of(item, content));
      }
    }
    layout.render(
        context,
        "item",
        Map.of("held", backend.heldItem(item, user), "kept", kept, "preview", preview));
  }
}
