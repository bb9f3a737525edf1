package dev.postern.gateway.access;

import dev.postern.support.Ids;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.EnrolmentToken;
import dev.postern.support.pki.Keys;
import dev.postern.support.storage.Database;
import dev.postern.support.storage.Digests;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Binds runners' keys to a tenant and a pool, and certifies those keys. */
public final class Enrolments {
  private static final Duration CERTIFICATE_LIFETIME = Duration.ofHours(24);

  public static final Status REVOKED =
      Status.UNAUTHENTICATED.withDescription(
          "this runner's key is revoked; to enrol again, delete identity.key from its data directory and set POSTERN_ENROL_TOKEN to a new token");

  private final Database database;
  private final CertificateAuthority authority;
  private final InstantSource clock;

  public Enrolments(Database database, CertificateAuthority authority, InstantSource clock) {
    this.database = database;
    this.authority = authority;
    this.clock = clock;
  }

  public EnrolmentToken createToken(String tenant, String pool, int uses, Duration lifetime) {
    EnrolmentToken token = new EnrolmentToken("pse_" + Ids.secret(), authority.fingerprint());
    database.write(handle ->
        handle.execute(
            "INSERT INTO enrolment_tokens (digest, tenant, pool, uses_left, expires_at) VALUES (?, ?, ?, ?, ?)",
            Digests.of(token.secret()),
            Names.checked("tenant", tenant),
            Names.checked("pool", pool),
            uses,
            clock.millis() + lifetime.toMillis()));
    return token;
  }

  /** The key's runner. Only a new key spends the token. */
  public Runner enrol(PublicKey key, String secret) {
    return database.transaction(handle -> find(key).orElseGet(() -> register(handle, key, secret)));
  }

  public X509Certificate certify(Runner runner, PublicKey key) {
    return authority.certifyClient(runner.id(), key, CERTIFICATE_LIFETIME);
  }

  public void revoke(String runnerId) {
    database.write(handle ->
        handle.execute(
            "UPDATE runners SET revoked_at = coalesce(revoked_at, ?) WHERE id = ?",
            clock.millis(),
            runnerId));
  }

  /** Throws for a key that is revoked. */
  public Optional<Runner> find(PublicKey key) {
    return database.read(handle ->
        handle
            .select("SELECT * FROM runners WHERE key_fingerprint = ?", Keys.fingerprint(key))
            .map((row, _) -> {
              if (row.getObject("revoked_at") != null) {
                throw REVOKED.asRuntimeException();
              }
              return new Runner(
                  row.getString("id"), row.getString("tenant"), row.getString("pool"));
            })
            .findOne());
  }

  private Runner register(Handle handle, PublicKey key, String secret) {
    record Token(String tenant, String pool, int usesLeft, long expiresAt) {}
    String digest = Digests.of(secret);
    Token token =
        handle
            .select("SELECT * FROM enrolment_tokens WHERE digest = ?", digest)
            .map((row, _) ->
                new Token(
                    row.getString("tenant"),
                    row.getString("pool"),
                    row.getInt("uses_left"),
                    row.getLong("expires_at")))
            .findOne()
            .orElseThrow(() ->
                refusal(
                    secret.isEmpty()
                        ? "this runner is not enrolled"
                        : "the enrolment token is unknown"));
    if (token.usesLeft() < 1) {
      throw refusal("the enrolment token has been used up");
    }
    if (token.expiresAt() <= clock.millis()) {
      throw refusal("the enrolment token has expired");
    }
    Runner runner = new Runner(Ids.next(), token.tenant(), token.pool());
    handle.execute(
        "UPDATE enrolment_tokens SET uses_left = uses_left - 1 WHERE digest = ?", digest);
    handle.execute(
        "INSERT INTO runners (id, key_fingerprint, tenant, pool, enrolled_at) VALUES (?, ?, ?, ?, ?)",
        runner.id(),
        Keys.fingerprint(key),
        runner.tenant(),
        runner.pool(),
        clock.millis());
    return runner;
  }

  private static StatusRuntimeException refusal(String reason) {
    return Status.UNAUTHENTICATED
        .withDescription(
            reason
                + "; set POSTERN_ENROL_TOKEN to a new one from: postern gateway token create --kind enrol")
        .asRuntimeException();
  }
}
