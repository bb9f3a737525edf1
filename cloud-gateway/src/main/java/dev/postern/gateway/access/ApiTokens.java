package dev.postern.gateway.access;

import dev.postern.support.Ids;
import dev.postern.support.storage.Database;
import dev.postern.support.storage.Digests;
import io.grpc.Status;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bearer tokens. Only digests are stored; a token is random enough to need no slow hash. */
public final class ApiTokens {
  private static final String SCHEME = "Bearer ";

  private final Database database;
  private final InstantSource clock;

  public ApiTokens(Database database, InstantSource clock) {
    this.database = database;
    this.clock = clock;
  }

  public String create(Caller caller, Optional<Duration> lifetime) {
    String token = "psa_" + Ids.secret();
    database.write(handle -> {
      handle.execute("DELETE FROM api_tokens WHERE expires_at < ?", clock.millis());
      handle.execute(
          "INSERT INTO api_tokens (digest, tenant, name, expires_at) VALUES (?, ?, ?, ?)",
          Digests.of(token),
          Names.checked("tenant", caller.tenant()),
          Names.checked("name", caller.name()),
          lifetime.map(length -> clock.millis() + length.toMillis()).orElse(null));
    });
    return token;
  }

  /** Takes the value of an authorization header, and throws UNAUTHENTICATED for a bad one. */
  public Caller authenticate(@Nullable String authorization) {
    if (authorization == null
        || !authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      throw Status.UNAUTHENTICATED
          .withDescription("send an API token as \"Authorization: Bearer TOKEN\"")
          .asRuntimeException();
    }
    String digest = Digests.of(authorization.substring(SCHEME.length()).strip());
    return database
        .read(handle ->
            handle
                .select(
                    "SELECT tenant, name FROM api_tokens WHERE digest = ? AND (expires_at IS NULL OR expires_at > ?)",
                    digest,
                    clock.millis())
                .map((row, _) -> new Caller(row.getString("tenant"), row.getString("name")))
                .findOne())
        .orElseThrow(() ->
            Status.UNAUTHENTICATED
                .withDescription("the API token is unknown or has expired")
                .asRuntimeException());
  }
}
