package dev.postern.support.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import dev.postern.support.storage.KeyFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;

/**
 * A private CA that signs leaves directly. The gateway, each controller and each agent have one.
 */
public final class CertificateAuthority {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Duration CA_LIFETIME = Duration.ofDays(20 * 365);
  private static final Duration PROCESS_LIFETIME = Duration.ofDays(800);
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);

  private final Identity own;
  private final InstantSource clock;

  private CertificateAuthority(Identity own, InstantSource clock) {
    this.own = own;
    this.clock = clock;
  }

  public static CertificateAuthority create(String name, InstantSource clock) {
    KeyPair keys = Keys.generate();
    X500Name subject = new X500Name("CN=" + name);
    try {
      var draft = authorityDraft(subject, subject, keys.getPublic(), clock.instant());
      return new CertificateAuthority(
          new Identity(keys.getPrivate(), List.of(sign(draft, keys.getPrivate()))), clock);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Key and certificate share one file, so that no crash can leave one without the other. */
  public static CertificateAuthority readOrCreate(
      KeyFiles files, String file, String name, InstantSource clock) throws IOException {
    return fromPem(
        file,
        new String(
            files.readOrCreate(file, () -> create(name, clock).toPem().getBytes(UTF_8)), UTF_8),
        clock);
  }

  /** {@code name} stands for the text in errors. */
  public static CertificateAuthority fromPem(String name, String text, InstantSource clock) {
    return new CertificateAuthority(
        new Identity(Pem.privateKey(name, text), Pem.certificates(name, text.getBytes(UTF_8))),
        clock);
  }

  /** With its private key. */
  public String toPem() {
    return Pem.of(own.key()) + Pem.of(certificate());
  }

  /** Certifies another CA's key, so that whoever trusts this one trusts that one too. */
  public X509Certificate endorse(CertificateAuthority successor) {
    try {
      return sign(
          authorityDraft(
                  subject(),
                  successor.subject(),
                  successor.certificate().getPublicKey(),
                  clock.instant())
              .addExtension(Extension.authorityKeyIdentifier, false, keyIdentifier()),
          own.key());
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private AuthorityKeyIdentifier keyIdentifier() throws GeneralSecurityException {
    return new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(certificate().getPublicKey());
  }

  private X500Name subject() {
    return X500Name.getInstance(certificate().getSubjectX500Principal().getEncoded());
  }

  private static X509v3CertificateBuilder authorityDraft(
      X500Name issuer, X500Name subject, PublicKey key, Instant now)
      throws IOException, GeneralSecurityException {
    return draft(issuer, subject, key, now, CA_LIFETIME)
        .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
        .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
  }

  public X509Certificate certificate() {
    return own.certificate();
  }

  public String fingerprint() {
    return Keys.fingerprint(certificate().getPublicKey());
  }

  public KeyPair keys() {
    return new KeyPair(certificate().getPublicKey(), own.key());
  }

  /** A server identity whose key lives only in this process. */
  public Identity server(List<String> hostNames) {
    KeyPair keys = Keys.generate();
    return identity(
        keys,
        issue(
            "server",
            keys.getPublic(),
            PROCESS_LIFETIME,
            KeyPurposeId.id_kp_serverAuth,
            hostNames));
  }

  /** A client identity whose key lives only in this process. */
  public Identity client(String name) {
    KeyPair keys = Keys.generate();
    return identity(keys, certifyClient(name, keys.getPublic(), PROCESS_LIFETIME));
  }

  public X509Certificate certifyClient(String name, PublicKey key, Duration lifetime) {
    return issue(name, key, lifetime, KeyPurposeId.id_kp_clientAuth, List.of());
  }

  private Identity identity(KeyPair keys, X509Certificate leaf) {
    return new Identity(keys.getPrivate(), List.of(leaf, certificate()));
  }

  private X509Certificate issue(
      String name, PublicKey key, Duration lifetime, KeyPurposeId purpose, List<String> hostNames) {

    try {
      var draft =
          draft(subject(), new X500Name("CN=" + name), key, clock.instant(), lifetime)
              .addExtension(Extension.authorityKeyIdentifier, false, keyIdentifier())
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
              .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
              .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purpose));
      if (!hostNames.isEmpty()) {
        draft.addExtension(
            Extension.subjectAlternativeName,
            false,
            new GeneralNames(
                hostNames.stream()
                    .map(host ->
                        new GeneralName(
                            InetAddresses.isInetAddress(host)
                                ? GeneralName.iPAddress
                                : GeneralName.dNSName,
                            host))
                    .toArray(GeneralName[]::new)));
      }
      return sign(draft, own.key());
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static X509v3CertificateBuilder draft(
      X500Name issuer, X500Name subject, PublicKey key, Instant now, Duration lifetime)
      throws IOException, GeneralSecurityException {
    return new JcaX509v3CertificateBuilder(
            issuer,
            new BigInteger(127, RANDOM),
            Date.from(now.minus(CLOCK_SKEW)),
            Date.from(now.plus(lifetime)),
            subject,
            key)
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key));
  }

  private static X509Certificate sign(X509v3CertificateBuilder draft, PrivateKey key)
      throws CertificateException {
    return new JcaX509CertificateConverter().getCertificate(draft.build(Keys.signer(key)));
  }
}
