package dev.postern.gateway.access;

import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.page.Pages;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.storage.Digests;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Tokens of every kind. Only digests are stored; a token is random enough to need no slow hash. */
public record Tokens(
    Database database, Tenants tenants, Authorities authorities, InstantSource clock) {
  private static final int MAX_PER_TENANT = 10_000;

  /**
   * Long enough that a runner is still told that its token has expired, and not that it is unknown.
   */
  private static final Duration KEPT_AFTER_EXPIRY = Duration.ofDays(7);

  /**
   * The answer is the only place that ever has the secret. The tenant, empty for an admin token, is
   * made if need be.
   */
  public Token create(String tenant, TokenRequest request) {
    Token token =
        TokenRules.describe(tenant, request, clock.instant().truncatedTo(ChronoUnit.MILLIS));
    String secret =
        switch (request.getKind()) {
          case TOKEN_KIND_API -> "psa_" + Ids.secret();
          case TOKEN_KIND_ENROL -> "pse_" + Ids.secret();
          case TOKEN_KIND_ADMIN -> "psm_" + Ids.secret();
          // No secret, but what its OIDC tokens are looked up by.
          case TOKEN_KIND_CI -> CiRules.keyOf(request);
          case TOKEN_KIND_UNSPECIFIED, UNRECOGNIZED ->
              throw new InvalidInputException("kind must be api, enrol or ci");
        };
    database.write(handle -> {
      if (!tenant.isEmpty()) {
        tenants.ensure(tenant);
      }
      if (!token.getPool().isEmpty()) {
        tenants.ensurePool(tenant, token.getPool());
      }
      // A CI token stays until it is revoked or replaced, since it hides a wider one.
      select("tenant = ? AND expires_at < ?", tenant, clock.millis() - KEPT_AFTER_EXPIRY.toMillis())
          .stream()
          .filter(expired -> !expired.hasCi())
          .forEach(expired -> handle.execute("DELETE FROM tokens WHERE id = ?", expired.getId()));
      if (database.select("SELECT count(*) FROM tokens WHERE tenant = ?", tenant).one(Integer.class)
          >= MAX_PER_TENANT) {
        throw Statuses.exhausted(
            "the tenant has " + MAX_PER_TENANT + " tokens, which is the limit");
      }
      handle.execute(
          "DELETE FROM tokens WHERE digest = ? AND expires_at <= ?",
          Digests.of(secret),
          clock.millis());
      if (!select("digest = ?", Digests.of(secret)).isEmpty()) {
        throw Statuses.alreadyExists(
            "a CI token has this issuer and id already; revoke that one first");
      }
      handle.execute(
          "INSERT INTO tokens (id, digest, tenant, pool, uses_left, expires_at, record) VALUES (?, ?, ?, ?, ?, ?, ?)",
          token.getId(),
          Digests.of(secret),
          tenant,
          token.getPool(),
          token.getUsesLeft(),
          expiryMillis(token),
          token.toByteArray());
    });
    return token.hasCi()
        ? token
        : token.toBuilder()
            .setSecret(
                request.getKind() == TokenKind.TOKEN_KIND_ENROL
                    ? new EnrolmentToken(secret, authorities.newest().fingerprint()).reveal()
                    : secret)
            .build();
  }

  public List<Token> of(String tenant) {
    return select("tenant = ?", tenant).stream()
        .sorted(Comparator.comparing(token -> Times.toInstant(token.getCreatedAt())))
        .toList();
  }

  public void revoke(String tenant, String id) {
    if (database.update("DELETE FROM tokens WHERE tenant = ? AND id = ?", tenant, id) == 0) {
      throw Statuses.notFound(
          tenant.isEmpty() ? "there is no such admin token" : "there is no such token");
    }
  }

  /** Whether or not it has expired. */
  Optional<Token> find(String secret, TokenKind kind) {
    return select("digest = ?", Digests.of(secret)).stream()
        .filter(token -> token.getKind() == kind)
        .findFirst();
  }

  /** {@code name} stands for the kind in a refusal. */
  Token require(String secret, TokenKind kind, String name) {
    return requireUnexpired(
        find(secret, kind)
            .orElseThrow(
                () -> Statuses.unauthenticated("the " + name + " token is unknown or has expired")),
        name);
  }

  Token requireUnexpired(Token token, String name) {
    if (expiryMillis(token) <= clock.millis()) {
      throw Statuses.unauthenticated(
          "the "
              + name
              + " token has expired, at "
              + Pages.time(token.getExpiresAt())
              + "; make another with: postern gateway token create");
    }
    return token;
  }

  private static long expiryMillis(Token token) {
    return token.hasExpiresAt()
        ? Times.toInstant(token.getExpiresAt()).toEpochMilli()
        : Long.MAX_VALUE;
  }

  boolean exists(String id) {
    return !select("id = ?", id).isEmpty();
  }

  Optional<Token> withId(String id) {
    return select("id = ? AND expires_at > ?", id, clock.millis()).stream().findFirst();
  }

  /** Uses an enrolment token once, in the caller's transaction. */
  Token spend(String secret) {
    Token token =
        select("digest = ?" + database.locking(), Digests.of(secret)).stream()
            .filter(each -> each.getKind() == TokenKind.TOKEN_KIND_ENROL)
            .findFirst()
            .orElseThrow(() ->
                refusal(
                    secret.isEmpty()
                        ? "this runner is not enrolled"
                        : "the enrolment token is unknown"));
    if (token.getUsesLeft() < 1) {
      throw refusal("the enrolment token has been used up");
    }
    if (!clock.instant().isBefore(Times.toInstant(token.getExpiresAt()))) {
      throw refusal("the enrolment token has expired");
    }
    database.update("UPDATE tokens SET uses_left = uses_left - 1 WHERE id = ?", token.getId());
    return token;
  }

  private List<Token> select(String condition, Object... values) {
    return database
        .select("SELECT record, uses_left FROM tokens WHERE " + condition, values)
        .list((row, _) -> {
          Token token = Database.decode(Token.parser(), row.getBytes("record"));
          return token.hasUsesLeft()
              ? token.toBuilder().setUsesLeft(row.getInt("uses_left")).build()
              : token;
        });
  }

  private static StatusRuntimeException refusal(String reason) {
    return Statuses.unauthenticated(
        reason
            + "; set POSTERN_ENROL_TOKEN to a new one from: postern gateway token create --kind enrol");
  }
}
