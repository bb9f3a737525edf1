package dev.postern.gateway.dashboard;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.protobuf.Message;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Names;
import dev.postern.gateway.access.Runners;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.access.Tokens;
import dev.postern.proto.admin.Pool;
import dev.postern.proto.admin.RunnerRecord;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.Statuses;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Pools and their runners, and adding one. */
public record RunnerPages(
    Dashboard dashboard,
    Tenants tenants,
    Runners runners,
    Tokens tokens,
    RunnerInstall install,
    int tunnelPort,
    boolean hasGitHub) {
  private static final int PAGE = 500;

  public void addTo(RoutesConfig routes) {
    routes.get("/runners", this::list);
    routes.get(
        "/runners/new",
        context -> {
          dashboard.require(context);
          String host =
              HostAndPort.fromString(
                      dashboard
                          .pageContext(context)
                          .gateway()
                          .replaceFirst("^\\w+://([^/]*).*", "$1"))
                  .getHost();
          Map<String, String> defaults =
              Map.of(
                  "pool",
                  Names.DEFAULT_POOL,
                  "registry",
                  install.registry(),
                  "gateway",
                  install.gateway().orElse(HostAndPort.fromParts(host, tunnelPort)).toString());
          form(context, name -> defaults.getOrDefault(name, ""), "");
        });
    routes.post("/runners/new", this::add);
    routes.get(
        "/runners/install",
        context -> {
          dashboard.require(context, Scope.SCOPE_MANAGE);
          List<String> parts =
              tenants
                  .secrets()
                  .openText(Rest.query(context, "sealed"), sealedFor(context))
                  .map(Splitter.on('\n').limit(2)::splitToList)
                  .orElseThrow(() ->
                      Statuses.notFound("only the sign-in that made these commands can see them"));
          dashboard.render(
              context, "install", Map.of("pool", parts.getFirst(), "command", parts.getLast()));
        });
    routes.post(
        "/runners/{id}/retire",
        context -> {
          Caller caller = dashboard.require(context, Scope.SCOPE_MANAGE);
          runners.revoke(caller.tenant(), context.pathParam("id"));
          context.redirect("/runners", HttpStatus.SEE_OTHER);
        });
  }

  private void list(Context context) {
    Caller caller = dashboard.require(context);
    String tenant = caller.tenant();
    List<Pool> pools =
        tenants.pools(tenant).stream().filter(pool -> caller.reachesPool(pool.getName())).toList();
    List<RunnerRecord> page =
        runners.after(
            tenant,
            Optional.of(Rest.query(context, "after")).filter(Names::isValid).orElse(""),
            PAGE);
    // A connected runner's time changes with each heartbeat, and is not shown.
    List<RunnerRecord> shown =
        page.stream()
            .filter(runner -> !runner.hasRevokedAt() && caller.reachesPool(runner.getPool()))
            .map(
                runner -> runner.getConnected() ? runner.toBuilder().clearSeenAt().build() : runner)
            .toList();
    dashboard.renderLive(
        context,
        "runners",
        Stream.<Message>concat(pools.stream(), shown.stream()).toList(),
        Map.of(
            "pools",
            pools,
            "unknown",
            pools.stream()
                .map(Pool::getName)
                .filter(name -> !tenants.hasPool(tenant, name))
                .collect(Collectors.toSet()),
            "runners",
            shown,
            "after",
            page.size() == PAGE ? page.getLast().getId() : ""));
  }

  private void add(Context context) {
    Caller caller = dashboard.require(context, Scope.SCOPE_MANAGE);
    UnaryOperator<String> field = name -> WebPages.field(context, name).strip();
    Dashboard.refusalOf(
            context,
            () -> {
              var choices =
                  new RunnerInstall.Choices(
                      Optional.of(field.apply("pool"))
                          .filter(pool -> !pool.isEmpty())
                          .orElse(Names.DEFAULT_POOL),
                      field.apply("gateway"),
                      field.apply("registry"),
                      field.apply("pullSecret"),
                      field
                          .apply("repositories")
                          .lines()
                          .map(String::strip)
                          .filter(line -> !line.isEmpty())
                          .toList(),
                      !field.apply("gitTokens").isEmpty(),
                      !field.apply("settings").isEmpty());
              Token token =
                  tokens.create(
                      caller.tenant(),
                      TokenRequest.newBuilder()
                          .setKind(TokenKind.TOKEN_KIND_ENROL)
                          .setName(caller.name())
                          .setPool(field.apply("pool"))
                          .build());
              // A page of its own, so that loading it again makes no second token.
              context.redirect(
                  "/runners/install?sealed="
                      + tenants
                          .secrets()
                          .sealText(
                              token.getPool() + "\n" + install.command(choices, token.getSecret()),
                              sealedFor(context)),
                  HttpStatus.SEE_OTHER);
            })
        .ifPresent(reason -> form(context, field, reason));
  }

  private String sealedFor(Context context) {
    return "install/" + dashboard.pageContext(context).formKey();
  }

  private void form(Context context, UnaryOperator<String> values, String problem) {
    dashboard.render(
        context, "addRunner", Map.of("values", values, "problem", problem, "hasGitHub", hasGitHub));
  }
}
