package dev.postern.gateway.access;

import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.storage.Digests;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;

/**
 * Who is signed in to the dashboard, on any replica. A sign-in with a token ends with that token.
 */
public record SignIns(
    Database database, Tokens tokens, ProviderSignIns provided, InstantSource clock) {
  private static final Duration LIFETIME = Duration.ofHours(12);
  private static final int MAX_PER_TOKEN = 200;

  /** Returns the value for a cookie, of which only a digest is kept. */
  public String begin(String secret) {
    Token token =
        tokens
            .find(secret, TokenKind.TOKEN_KIND_API)
            .orElseThrow(() ->
                Statuses.unauthenticated(
                    "that is not an API token of this gateway, or it has expired"));
    Caller.of(token).require(Scope.SCOPE_READ);
    String cookie = Ids.secret();
    database.write(handle -> {
      handle.execute(
          "DELETE FROM sign_ins WHERE token_id = ? AND digest NOT IN (SELECT digest FROM sign_ins WHERE token_id = ? AND expires_at > ? ORDER BY expires_at DESC LIMIT ?)",
          token.getId(),
          token.getId(),
          clock.millis(),
          MAX_PER_TOKEN - 1);
      handle.execute(
          "INSERT INTO sign_ins (digest, token_id, expires_at) VALUES (?, ?, ?)",
          Digests.of(cookie),
          token.getId(),
          clock.millis() + LIFETIME.toMillis());
    });
    return cookie;
  }

  public Optional<Caller> find(String cookie) {
    if (cookie.startsWith(ProviderSignIns.PREFIX)) {
      return provided.find(cookie);
    }
    return database
        .select(
            "SELECT token_id FROM sign_ins WHERE digest = ? AND expires_at > ?",
            Digests.of(cookie),
            clock.millis())
        .find(String.class)
        .flatMap(tokens::withId)
        .map(Caller::of);
  }

  public void end(String cookie) {
    provided.end(cookie);
    database.update("DELETE FROM sign_ins WHERE digest = ?", Digests.of(cookie));
  }
}
