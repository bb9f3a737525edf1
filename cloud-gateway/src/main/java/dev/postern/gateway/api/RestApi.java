package dev.postern.gateway.api;

import com.google.common.base.Suppliers;
import dev.postern.support.http.WebPages;
import io.javalin.config.RoutesConfig;
import java.util.List;
import java.util.function.Supplier;

/** Serves routes. Bodies are the proto messages, written as postern.yaml and result.json are. */
public record RestApi(List<Route> all) {
  public void addTo(RoutesConfig routes) {
    routes.before(context ->
        context
            .header("X-Content-Type-Options", "nosniff")
            .header("Content-Security-Policy", WebPages.INERT)
            .header("Cache-Control", "no-store"));
    routes.get("/healthz", context -> context.result("ok\n"));
    Supplier<String> description = Suppliers.memoize(() -> OpenApi.describe(all));
    routes.get(
        "/openapi.json",
        context -> context.contentType("application/json").result(description.get()));
    all.forEach(route ->
        routes.addHttpHandler(
            route.method(),
            route.path(),
            context -> route.handler().handle(context.status(route.status()))));
  }
}
