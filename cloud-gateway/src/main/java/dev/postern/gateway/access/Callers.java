package dev.postern.gateway.access;

import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Tenant;
import dev.postern.proto.admin.TokenKind;
import dev.postern.support.RateLimiter;
import dev.postern.support.Statuses;
import java.time.InstantSource;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Identifies callers by the value of their authorization header. */
public final class Callers {
  private final Tokens tokens;
  private final ProviderSignIns people;
  private final CiCallers ci;
  private final Tenants tenants;
  private final RateLimiter rateLimiter;

  public Callers(
      Tokens tokens, ProviderSignIns people, CiCallers ci, Tenants tenants, InstantSource clock) {
    this.tokens = tokens;
    this.people = people;
    this.ci = ci;
    this.tenants = tenants;
    rateLimiter = new RateLimiter(clock);
  }

  /** A step both acts and returns content. */
  public Caller requireForSteps(@Nullable String authorization) {
    return require(authorization, Scope.SCOPE_SUBMIT, Scope.SCOPE_ARTIFACTS);
  }

  public Caller require(@Nullable String authorization, Scope... scopes) {
    return require(identify(bearer(authorization, "API")), scopes);
  }

  /** That it has the scopes for the very job is checked once the job is known. */
  public Caller require(Caller caller, Scope... scopes) {
    Tenant tenant =
        tenants
            .find(caller.tenant())
            .orElseThrow(() -> Statuses.denied("this gateway has no tenant " + caller.tenant()));
    rateLimiter.require(caller.tenant(), tenant.getRequestsPerSecond());
    Stream.of(scopes).forEach(caller::require);
    return caller;
  }

  /** For a stream, which outlasts the check at its start. It may outlast a token's expiry. */
  public void requireUnrevoked(Caller caller) {
    // A CI job's id starts with its token's.
    if (caller.subject().isEmpty() && !tokens.exists(caller.id().replaceFirst(":.*", ""))) {
      throw Statuses.unauthenticated("the token has been revoked");
    }
  }

  public void requireAdmin(@Nullable String authorization) {
    var _ = tokens.require(bearer(authorization, "admin"), TokenKind.TOKEN_KIND_ADMIN, "admin");
  }

  private Caller identify(String secret) {
    if (secret.startsWith(ProviderSignIns.PREFIX)) {
      return people
          .find(secret)
          .orElseThrow(() ->
              Statuses.unauthenticated("your sign-in has ended; sign in again with postern login"));
    }
    // A JWT has dots, and none of the gateway's own tokens has.
    return secret.contains(".")
        ? ci.identify(secret)
        : Caller.of(tokens.require(secret, TokenKind.TOKEN_KIND_API, "API"));
  }

  private static String bearer(@Nullable String authorization, String name) {
    if (authorization == null || !authorization.matches("(?i)Bearer .*")) {
      throw Statuses.unauthenticated(
          "send an " + name + " token as \"Authorization: Bearer TOKEN\"");
    }
    return authorization.substring("Bearer ".length()).strip();
  }
}
