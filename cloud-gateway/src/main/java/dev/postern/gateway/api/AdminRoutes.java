package dev.postern.gateway.api;

import dev.postern.gateway.access.Authorities;
import dev.postern.gateway.access.Callers;
import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Names;
import dev.postern.gateway.access.Runners;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.access.Tokens;
import dev.postern.proto.admin.Authority;
import dev.postern.proto.admin.GitHubAccountList;
import dev.postern.proto.admin.Pool;
import dev.postern.proto.admin.PoolList;
import dev.postern.proto.admin.RunnerList;
import dev.postern.proto.admin.RunnerRecord;
import dev.postern.proto.admin.Tenant;
import dev.postern.proto.admin.TenantList;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenList;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.InvalidInputException;
import dev.postern.support.http.Rest;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.List;
import java.util.stream.Stream;

/** The routes of whoever runs the gateway. Each needs an admin token. */
public record AdminRoutes(
    Callers callers,
    Tenants tenants,
    Tokens tokens,
    Runners runners,
    Authorities authorities,
    GitHubAccounts accounts) {
  private static final String TENANT = "/v1/admin/tenants/{tenant}";
  private static final int MAX_PAGE = 1000;

  public List<Route> all() {
    return Stream.of(
            Route.json(
                    HandlerType.GET,
                    "/v1/admin/tenants",
                    "listTenants",
                    "Tenants, by name.",
                    TenantList.getDescriptor(),
                    context -> {
                      List<Tenant> page = tenants.after(after(context), size(context));
                      return TenantList.newBuilder()
                          .addAllTenants(page)
                          .setNextPageToken(
                              page.size() == size(context) ? page.getLast().getName() : "")
                          .build();
                    })
                .paged(),
            Route.json(
                    HandlerType.PUT,
                    TENANT,
                    "putTenant",
                    "Makes a tenant, or replaces its settings.",
                    Tenant.getDescriptor(),
                    context ->
                        tenants.put(
                            context.pathParam("tenant"),
                            Rest.body(context, Tenant.newBuilder()).build()))
                .taking(Tenant.getDescriptor(), 200),
            Route.json(
                HandlerType.GET,
                TENANT,
                "getTenant",
                "A tenant's settings.",
                Tenant.getDescriptor(),
                context -> tenants.get(context.pathParam("tenant"))),
            Route.delete(
                TENANT,
                "deleteTenant",
                "Revokes its tokens and runners, and deletes its jobs and artifacts.",
                context -> tenants.delete(tenant(context))),
            Route.json(
                HandlerType.GET,
                TENANT + "/pools",
                "listPools",
                "The tenant's pools, with their load.",
                PoolList.getDescriptor(),
                context ->
                    PoolList.newBuilder().addAllPools(tenants.pools(tenant(context))).build()),
            Route.json(
                    HandlerType.PUT,
                    TENANT + "/pools/{pool}",
                    "putPool",
                    "Makes a pool, or describes it anew.",
                    Pool.getDescriptor(),
                    context ->
                        tenants.putPool(
                            tenant(context),
                            context.pathParam("pool"),
                            Rest.body(context, Pool.newBuilder()).build()))
                .taking(Pool.getDescriptor(), 200),
            Route.delete(
                TENANT + "/pools/{pool}",
                "deletePool",
                "Revokes its runners and enrolment tokens.",
                context -> tenants.deletePool(tenant(context), context.pathParam("pool"))),
            Route.json(
                    HandlerType.POST,
                    TENANT + "/tokens",
                    "createToken",
                    "Makes a token. Its secret is in this answer only.",
                    Token.getDescriptor(),
                    context ->
                        tokens.create(
                            tenant(context), Rest.body(context, TokenRequest.newBuilder()).build()))
                .taking(TokenRequest.getDescriptor(), 201),
            Route.json(
                HandlerType.GET,
                TENANT + "/tokens",
                "listTokens",
                "The tenant's tokens.",
                TokenList.getDescriptor(),
                context -> TokenList.newBuilder().addAllTokens(tokens.of(tenant(context))).build()),
            Route.delete(
                TENANT + "/tokens/{id}",
                "revokeToken",
                "Revokes a token.",
                context -> tokens.revoke(tenant(context), context.pathParam("id"))),
            Route.json(
                    HandlerType.GET,
                    TENANT + "/runners",
                    "listRunners",
                    "The tenant's runners.",
                    RunnerList.getDescriptor(),
                    context -> {
                      List<RunnerRecord> page =
                          runners.after(tenant(context), after(context), size(context));
                      return RunnerList.newBuilder()
                          .addAllRunners(page)
                          .setNextPageToken(
                              page.size() == size(context) ? page.getLast().getId() : "")
                          .build();
                    })
                .paged(),
            Route.delete(
                TENANT + "/runners/{id}",
                "revokeRunner",
                "Revokes a runner's key, and cuts its stream.",
                context -> runners.revoke(tenant(context), context.pathParam("id"))),
            Route.json(
                HandlerType.GET,
                TENANT + "/github",
                "listGitHubAccounts",
                "The tenant's GitHub organisations and users.",
                GitHubAccountList.getDescriptor(),
                this::accounts),
            Route.json(
                HandlerType.PUT,
                TENANT + "/github/{account}",
                "linkGitHubAccount",
                "Gives the tenant an account's pull requests, and tokens for its repositories.",
                GitHubAccountList.getDescriptor(),
                context -> {
                  accounts.link(tenant(context), context.pathParam("account"));
                  return accounts(context);
                }),
            Route.delete(
                TENANT + "/github/{account}",
                "unlinkGitHubAccount",
                "Takes that away.",
                context -> accounts.unlink(tenant(context), context.pathParam("account"))),
            Route.json(
                HandlerType.GET,
                "/v1/admin/tokens",
                "listAdminTokens",
                "The admin tokens.",
                TokenList.getDescriptor(),
                _ -> TokenList.newBuilder().addAllTokens(tokens.of("")).build()),
            Route.delete(
                "/v1/admin/tokens/{id}",
                "revokeAdminToken",
                "Revokes an admin token.",
                context -> tokens.revoke("", context.pathParam("id"))),
            Route.json(
                HandlerType.GET,
                "/v1/admin/authority",
                "getAuthority",
                "The gateway's CA.",
                Authority.getDescriptor(),
                _ -> authorities.describe()),
            Route.json(
                HandlerType.POST,
                "/v1/admin/authority/rotate",
                "rotateAuthority",
                "Makes a new CA, which runners adopt as they connect.",
                Authority.getDescriptor(),
                _ -> authorities.rotate()),
            Route.json(
                HandlerType.POST,
                "/v1/admin/authority/retire",
                "retireAuthorities",
                "Destroys every CA but the newest.",
                Authority.getDescriptor(),
                _ -> authorities.retire()))
        .map(route -> route.after(context -> callers.requireAdmin(context.header("Authorization"))))
        .toList();
  }

  private GitHubAccountList accounts(Context context) {
    return GitHubAccountList.newBuilder().addAllAccounts(accounts.of(tenant(context))).build();
  }

  private String tenant(Context context) {
    return tenants.get(context.pathParam("tenant")).getName();
  }

  private static String after(Context context) {
    if (!Route.pageToken(context).isEmpty() && !Names.isValid(Route.pageToken(context))) {
      throw new InvalidInputException("pageToken is not from an earlier page");
    }
    return Route.pageToken(context);
  }

  private static int size(Context context) {
    int size = Route.pageSize(context);
    if (size < 0 || size > MAX_PAGE) {
      throw new InvalidInputException("pageSize must be between 1 and " + MAX_PAGE);
    }
    return size == 0 ? MAX_PAGE : size;
  }
}
