package dev.postern.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.proto.admin.Authority;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Pem;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * The gateway's CA, in generations. Each new one is certified by the one before, so whoever trusts
 * an older one can follow the chain to it.
 */
public final class Authorities {
  private static final int MAX_GENERATIONS = 5;

  /** {@code endorsed} is the CA's key as the generation before certified it. */
  record Generation(int number, CertificateAuthority authority, X509Certificate endorsed) {}

  private final Database database;
  private final SecretBox secrets;
  private final Path published;
  private final InstantSource clock;
  private volatile List<Generation> generations = List.of();

  private Authorities(Database database, SecretBox secrets, Path published, InstantSource clock) {
    this.database = database;
    this.secrets = secrets;
    this.published = published;
    this.clock = clock;
  }

  public static boolean exist(Database database) {
    return anySealed(database).isPresent();
  }

  /** True of any key while there is no CA yet. */
  public static boolean openWith(Database database, SecretBox secrets) {
    Optional<byte[]> sealed = anySealed(database);
    try {
      sealed.ifPresent(bytes -> secrets.open(bytes, "authority"));
      return true;
    } catch (IllegalStateException _) {
      return false;
    }
  }

  private static Optional<byte[]> anySealed(Database database) {
    return database.select("SELECT sealed FROM authorities LIMIT 1").find(byte[].class);
  }

  /** {@code published} is kept as a copy of the newest certificate, for callers. */
  public static Authorities open(
      Database database, SecretBox secrets, Path published, InstantSource clock)
      throws IOException {
    Authorities authorities = new Authorities(database, secrets, published, clock);
    if (authorities.numbers().isEmpty()) {
      authorities.add(1, Optional.empty());
    }
    authorities.load();
    return authorities;
  }

  /** Newest first, as last loaded. */
  List<Generation> generations() {
    return generations;
  }

  CertificateAuthority newest() {
    return generations.getFirst().authority();
  }

  /** Loads the generations again if another replica has changed them. */
  synchronized void load() throws IOException {
    if (!numbers().equals(generations.stream().map(Generation::number).toList())) {
      generations =
          database
              .select("SELECT * FROM authorities ORDER BY generation DESC")
              .list((row, _) ->
                  new Generation(
                      row.getInt("generation"),
                      CertificateAuthority.fromPem(
                          "the CA",
                          new String(secrets.open(row.getBytes("sealed"), "authority"), UTF_8),
                          clock),
                      Pem.certificates("the CA", row.getString("endorsed").getBytes(UTF_8))
                          .getFirst()));
      PrivateFiles.write(published, Pem.of(newest().certificate()).getBytes(UTF_8));
    }
  }

  public Authority describe() throws IOException {
    load();
    return Authority.newBuilder()
        .setCertificate(Pem.of(newest().certificate()))
        .addAllFingerprints(
            generations.stream().map(each -> each.authority().fingerprint()).toList())
        .build();
  }

  public synchronized Authority rotate() throws IOException {
    load();
    if (generations.size() >= MAX_GENERATIONS) {
      throw Statuses.failedPrecondition(
          "the CA has "
              + MAX_GENERATIONS
              + " generations, which is the limit; retire the old ones first");
    }
    add(generations.getFirst().number() + 1, Optional.of(newest()));
    return describe();
  }

  /** Destroys every key but the newest. */
  public Authority retire() throws IOException {
    database.update(
        "DELETE FROM authorities WHERE generation < (SELECT max(generation) FROM authorities)");
    return describe();
  }

  /** Does nothing if another replica got there first. */
  private void add(int number, Optional<CertificateAuthority> before) {
    CertificateAuthority fresh = CertificateAuthority.create("Postern gateway CA " + number, clock);
    database.update(
        "INSERT INTO authorities (generation, sealed, endorsed) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        number,
        secrets.seal(fresh.toPem().getBytes(UTF_8), "authority"),
        Pem.of(before.map(older -> older.endorse(fresh)).orElse(fresh.certificate())));
  }

  private List<Integer> numbers() {
    return database
        .select("SELECT generation FROM authorities ORDER BY generation DESC")
        .list(Integer.class);
  }
}
