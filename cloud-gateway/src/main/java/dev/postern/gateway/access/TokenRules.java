package dev.postern.gateway.access;

import dev.postern.document.InvalidInputException;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.Ids;
import java.time.Duration;
import java.time.Instant;

/** Turns a request into the token that it describes, or refuses it. It does no I/O. */
final class TokenRules {
  private static final Duration FOR_ENROLMENT = Duration.ofDays(1);
  private static final Duration FOR_CALLS = Duration.ofDays(90);

  private TokenRules() {}

  static Token describe(String tenant, TokenRequest request, Instant now) {
    boolean enrol = request.getKind() == TokenKind.TOKEN_KIND_ENROL;
    boolean ci = request.getKind() == TokenKind.TOKEN_KIND_CI;
    boolean calls = ci || request.getKind() == TokenKind.TOKEN_KIND_API;
    refuseIf(
        tenant.isEmpty() != (request.getKind() == TokenKind.TOKEN_KIND_ADMIN),
        "an admin token has no tenant, and every other kind needs one");
    refuseIf(
        !enrol && (!request.getPool().isEmpty() || request.hasUses()),
        "pool and uses are for an enrolment token; to limit an API token, give pools");
    refuseIf(request.hasUses() && request.getUses() < 1, "uses must be at least 1");
    refuseIf(!calls && request.getScopesCount() > 0, "scopes are for an API token, or a CI token");
    refuseIf(
        !calls && request.getRepositoriesCount() + request.getPoolsCount() > 0,
        "repositories and pools limit an API token, or a CI token");
    refuseIf(!ci && request.hasCi(), "an issuer and claims are for a CI token");
    Token.Builder token =
        Token.newBuilder()
            .setId(Ids.next())
            .setKind(request.getKind())
            .setTenant(tenant)
            .setCreatedAt(Times.toProto(now))
            .setName(
                Names.checked(
                    "name",
                    request.getName().isEmpty()
                        ? Labels.of(request.getKind())
                        : request.getName()));
    if (calls) {
      token
          .addAllScopes(
              request.getScopesCount() > 0 ? request.getScopesList() : Grant.DEFAULT_SCOPES)
          .addAllRepositories(request.getRepositoriesList())
          .addAllPools(request.getPoolsList());
      var _ = Caller.of(token.build());
    }
    if (ci) {
      token.setCi(request.getCi());
    }
    if (enrol) {
      token
          .setPool(request.getPool().isEmpty() ? Names.DEFAULT_POOL : request.getPool())
          .setUsesLeft(request.hasUses() ? request.getUses() : 1);
    }
    // A CI token has no secret that could leak.
    if (request.hasLifetime() || !ci) {
      token.setExpiresAt(
          Times.toProto(
              now.plus(
                  request.hasLifetime()
                      ? Times.toDuration(request.getLifetime())
                      : enrol ? FOR_ENROLMENT : FOR_CALLS)));
    }
    return token.build();
  }

  private static void refuseIf(boolean wrong, String message) {
    if (wrong) {
      throw new InvalidInputException(message);
    }
  }
}
