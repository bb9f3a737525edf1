package dev.postern.controller.console;

import dev.postern.controller.identity.Permission;
import dev.postern.proto.console.RunnerStatus;
import dev.postern.support.http.WebPages;
import dev.postern.support.job.Reasons;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.util.Map;

/** The runner's state, and its emergency stop. */
record RunnerPages(Layout layout, ConsoleBackend backend) {
  void addTo(RoutesConfig routes) {
    routes.get(
        "/runner",
        context -> {
          User user = layout.user(context).require(Permission.STATUS);
          RunnerStatus status = backend.drain().status();
          layout.render(
              context,
              "runner",
              Map.of(
                  "status",
                  status,
                  "mayChange",
                  user.may(status.getFrozen() ? Permission.THAW : Permission.FREEZE)));
        });
    routes.post(
        "/runner/freeze", context -> change(context, Permission.FREEZE, backend.freeze()::freeze));
    routes.post(
        "/runner/thaw", context -> change(context, Permission.THAW, backend.freeze()::thaw));
  }

  private void change(Context context, Permission permission, ConsoleBackend.Change change)
      throws IOException {
    change.make(
        layout.user(context).require(permission).person().name(),
        Reasons.checked(WebPages.field(context, "reason")));
    context.redirect("/runner", HttpStatus.SEE_OTHER);
  }
}
