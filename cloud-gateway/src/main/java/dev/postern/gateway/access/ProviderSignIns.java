package dev.postern.gateway.access;

import dev.postern.proto.Principal;
import dev.postern.support.Ids;
import dev.postern.support.database.Database;
import dev.postern.support.storage.Digests;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/**
 * Who has signed in through the provider, on any replica. Only groups are stored, so a role that is
 * changed in the settings applies at once.
 *
 * @param config empty where there is no provider
 */
public record ProviderSignIns(
    Database database, Optional<SignInConfig> config, InstantSource clock) {
  static final String PREFIX = "psp_";
  private static final int MAX_PER_PERSON = 200;

  public boolean hasRole(Principal principal) {
    return config.flatMap(settings -> settings.callerOf(principal)).isPresent();
  }

  /** Returns the secret for a cookie or a command, of which only a digest is kept. */
  public String begin(Principal principal, Instant until) {
    String secret = PREFIX + Ids.secret();
    database.write(handle -> {
      handle.execute("DELETE FROM provider_sign_ins WHERE expires_at <= ?", clock.millis());
      handle.execute(
          "DELETE FROM provider_sign_ins WHERE subject = ? AND digest NOT IN (SELECT digest FROM provider_sign_ins WHERE subject = ? ORDER BY expires_at DESC LIMIT ?)",
          principal.getSubject(),
          principal.getSubject(),
          MAX_PER_PERSON - 1);
      handle.execute(
          "INSERT INTO provider_sign_ins (digest, subject, expires_at, principal) VALUES (?, ?, ?, ?)",
          Digests.of(secret),
          principal.getSubject(),
          until.toEpochMilli(),
          principal.toByteArray());
    });
    return secret;
  }

  Optional<Caller> find(String secret) {
    return database
        .select(
            "SELECT principal FROM provider_sign_ins WHERE digest = ? AND expires_at > ?",
            Digests.of(secret),
            clock.millis())
        .find(byte[].class)
        .flatMap(stored ->
            config.flatMap(
                settings -> settings.callerOf(Database.decode(Principal.parser(), stored))));
  }

  void end(String secret) {
    database.update("DELETE FROM provider_sign_ins WHERE digest = ?", Digests.of(secret));
  }
}
