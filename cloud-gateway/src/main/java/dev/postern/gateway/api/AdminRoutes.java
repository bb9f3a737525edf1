package dev.postern.gateway.api;

import dev.postern.document.InvalidInputException;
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
import dev.postern.support.http.Rest;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.util.List;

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
    Handler admin = context -> callers.requireAdmin(context.header("Authorization"));
    return unguarded().stream().map(route -> route.guardedBy(admin)).toList();
  }

  private List<Route> unguarded() {
    return List.of(
        Route.get("/v1/admin/tenants", "listTenants", "Tenants, by name.")
            .query("pageSize", "pageToken")
            .json(
                TenantList.getDescriptor(),
                context -> {
                  List<Tenant> page = tenants.after(after(context), size(context));
                  return TenantList.newBuilder()
                      .addAllTenants(page)
                      .setNextPageToken(
                          page.size() == size(context) ? page.getLast().getName() : "")
                      .build();
                }),
        Route.put(TENANT, "putTenant", "Makes a tenant, or replaces its settings.")
            .body(Tenant.getDescriptor())
            .json(
                Tenant.getDescriptor(),
                context ->
                    tenants.put(
                        context.pathParam("tenant"),
                        Rest.body(context, Tenant.newBuilder()).build())),
        Route.get(TENANT, "getTenant", "A tenant's settings.")
            .json(Tenant.getDescriptor(), context -> tenants.get(context.pathParam("tenant"))),
        Route.delete(
                TENANT,
                "deleteTenant",
                "Revokes its tokens and runners, and deletes its jobs and artifacts.")
            .noContent(context -> tenants.delete(tenant(context))),
        Route.get(TENANT + "/pools", "listPools", "The tenant's pools, with their load.")
            .json(
                PoolList.getDescriptor(),
                context ->
                    PoolList.newBuilder().addAllPools(tenants.pools(tenant(context))).build()),
        Route.put(TENANT + "/pools/{pool}", "putPool", "Makes a pool, or describes it anew.")
            .body(Pool.getDescriptor())
            .json(
                Pool.getDescriptor(),
                context ->
                    tenants.putPool(
                        tenant(context),
                        context.pathParam("pool"),
                        Rest.body(context, Pool.newBuilder()).build())),
        Route.delete(
                TENANT + "/pools/{pool}", "deletePool", "Revokes its runners and enrolment tokens.")
            .noContent(context -> tenants.deletePool(tenant(context), context.pathParam("pool"))),
        Route.post(
                TENANT + "/tokens",
                "createToken",
                "Makes a token. Its secret is in this answer only.")
            .body(TokenRequest.getDescriptor())
            .status(201)
            .json(
                Token.getDescriptor(),
                context ->
                    tokens.create(
                        tenant(context), Rest.body(context, TokenRequest.newBuilder()).build())),
        Route.get(TENANT + "/tokens", "listTokens", "The tenant's tokens.")
            .json(
                TokenList.getDescriptor(),
                context -> TokenList.newBuilder().addAllTokens(tokens.of(tenant(context))).build()),
        Route.delete(TENANT + "/tokens/{id}", "revokeToken", "Revokes a token.")
            .noContent(context -> tokens.revoke(tenant(context), context.pathParam("id"))),
        Route.get(TENANT + "/runners", "listRunners", "The tenant's runners.")
            .query("pageSize", "pageToken")
            .json(
                RunnerList.getDescriptor(),
                context -> {
                  List<RunnerRecord> page =
                      runners.after(tenant(context), after(context), size(context));
                  return RunnerList.newBuilder()
                      .addAllRunners(page)
                      .setNextPageToken(page.size() == size(context) ? page.getLast().getId() : "")
                      .build();
                }),
        Route.delete(
                TENANT + "/runners/{id}",
                "revokeRunner",
                "Revokes a runner's key, and cuts its stream.")
            .noContent(context -> runners.revoke(tenant(context), context.pathParam("id"))),
        Route.get(
                TENANT + "/github",
                "listGitHubAccounts",
                "The tenant's GitHub organisations and users.")
            .json(GitHubAccountList.getDescriptor(), this::accounts),
        Route.put(
                TENANT + "/github/{account}",
                "linkGitHubAccount",
                "Gives the tenant an account's pull requests, and tokens for its repositories.")
            .json(
                GitHubAccountList.getDescriptor(),
                context -> {
                  accounts.link(tenant(context), context.pathParam("account"));
                  return accounts(context);
                }),
        Route.delete(TENANT + "/github/{account}", "unlinkGitHubAccount", "Takes that away.")
            .noContent(context -> accounts.unlink(tenant(context), context.pathParam("account"))),
        Route.get("/v1/admin/tokens", "listAdminTokens", "The admin tokens.")
            .json(
                TokenList.getDescriptor(),
                _ -> TokenList.newBuilder().addAllTokens(tokens.of("")).build()),
        Route.delete("/v1/admin/tokens/{id}", "revokeAdminToken", "Revokes an admin token.")
            .noContent(context -> tokens.revoke("", context.pathParam("id"))),
        Route.get("/v1/admin/authority", "getAuthority", "The gateway's CA.")
            .json(Authority.getDescriptor(), _ -> authorities.describe()),
        Route.post(
                "/v1/admin/authority/rotate",
                "rotateAuthority",
                "Makes a new CA, which runners adopt as they connect.")
            .json(Authority.getDescriptor(), _ -> authorities.rotate()),
        Route.post(
                "/v1/admin/authority/retire",
                "retireAuthorities",
                "Destroys every CA but the newest.")
            .json(Authority.getDescriptor(), _ -> authorities.retire()));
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
    int size = Route.number(context, "pageSize");
    if (size < 0 || size > MAX_PAGE) {
      throw new InvalidInputException("pageSize must be between 1 and " + MAX_PAGE);
    }
    return size == 0 ? MAX_PAGE : size;
  }
}
