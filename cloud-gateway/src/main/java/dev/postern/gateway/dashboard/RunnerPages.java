package dev.postern.gateway.dashboard;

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
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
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
              dashboard.render(
                  context,
                  "install",
                  Map.of(
                      "command",
                      install.command(choices, token.getSecret()),
                      "pool",
                      token.getPool()));
            })
        .ifPresent(reason -> form(context, field, reason));
  }

  private void form(Context context, UnaryOperator<String> values, String problem) {
    dashboard.render(
        context, "addRunner", Map.of("values", values, "problem", problem, "hasGitHub", hasGitHub));
  }
}
