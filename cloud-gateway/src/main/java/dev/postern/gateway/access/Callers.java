package dev.postern.gateway.access;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.support.Statuses;
import java.time.InstantSource;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Identifies callers by the value of their authorization header. */
public final class Callers {
  private final Tokens tokens;
  private final Tenants tenants;
  private final RateLimiter rateLimiter;

  public Callers(Tokens tokens, Tenants tenants, InstantSource clock) {
    this.tokens = tokens;
    this.tenants = tenants;
    rateLimiter = new RateLimiter(clock);
  }

  /** A step both acts and returns content. */
  public Caller requireForSteps(@Nullable String authorization) {
    return require(authorization, Scope.SCOPE_SUBMIT, Scope.SCOPE_ARTIFACTS);
  }

  public Caller require(@Nullable String authorization, Scope... scopes) {
    return require(identify(authorization, TokenKind.TOKEN_KIND_API, "API"), scopes);
  }

  public Caller require(Token token, Scope... scopes) {
    rateLimiter.require(token.getTenant(), tenants.get(token.getTenant()).getRequestsPerSecond());
    Caller caller = Caller.of(token);
    Stream.of(scopes).forEach(caller::require);
    return caller;
  }

  public void requireAdmin(@Nullable String authorization) {
    identify(authorization, TokenKind.TOKEN_KIND_ADMIN, "admin");
  }

  @CanIgnoreReturnValue
  private Token identify(@Nullable String authorization, TokenKind kind, String name) {
    if (authorization == null || !authorization.matches("(?i)Bearer .*")) {
      throw Statuses.unauthenticated(
          "send an " + name + " token as \"Authorization: Bearer TOKEN\"");
    }
    return tokens
        .find(authorization.substring("Bearer ".length()).strip(), kind)
        .orElseThrow(
            () -> Statuses.unauthenticated("the " + name + " token is unknown or has expired"));
  }
}
