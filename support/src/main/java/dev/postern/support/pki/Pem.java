package dev.postern.support.pki;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.InvalidInputException;
import dev.postern.support.storage.TextFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;

/** Certificates and keys as text. */
public final class Pem {
  private static final String CERTIFICATE = "-----BEGIN CERTIFICATE-----";
  private static final Pattern PUBLIC_KEY = Pattern.compile("-----BEGIN PUBLIC KEY-----([^-]*)");
  private static final String ED25519 = "1.3.101.112";
  private static final int MAX_BYTES = 1 << 20;
  private static final String DER_START = "0\u0082";

  private Pem() {}

  public static String of(X509Certificate certificate) {
    try {
      return block("CERTIFICATE", certificate.getEncoded());
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String of(PublicKey key) {
    return block("PUBLIC KEY", key.getEncoded());
  }

  public static String of(PrivateKey key) {
    return block("PRIVATE KEY", key.getEncoded());
  }

  /**
   * Reads DER, or the certificates in PEM text, whatever is between them. {@code name} stands for
   * it in errors.
   */
  public static List<X509Certificate> certificates(String name, byte[] content) {
    String text = new String(content, ISO_8859_1);
    List<X509Certificate> found = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (byte[] encoded : encodedCertificates(text)) {
        found.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(encoded)));
      }
      if (found.isEmpty() && text.startsWith(DER_START)) {
        found.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(content)));
      }
    } catch (CertificateException _) {
      throw new InvalidInputException(
          name + ": certificate " + (found.size() + 1) + " is damaged or cut short");
    }
    if (found.isEmpty()) {
      throw new InvalidInputException(
          name + (text.isBlank() ? ": is empty" : ": holds no certificate in PEM or DER"));
    }
    return List.copyOf(found);
  }

  /** The DER of each certificate in PEM text. That of a damaged one is empty. */
  public static List<byte[]> encodedCertificates(String text) {
    List<byte[]> found = new ArrayList<>();
    for (int at = text.indexOf(CERTIFICATE); at >= 0; at = text.indexOf(CERTIFICATE, at + 1)) {
      int start = at + CERTIFICATE.length();
      int end = text.indexOf('-', start);
      try {
        found.add(
            Base64.getMimeDecoder().decode(text.substring(start, end < 0 ? text.length() : end)));
      } catch (IllegalArgumentException _) {
        found.add(new byte[0]);
      }
    }
    return found;
  }

  public static List<X509Certificate> certificates(Path file) {
    return certificates(file.toString(), TextFiles.read(file, MAX_BYTES).getBytes(UTF_8));
  }

  public static PrivateKey privateKey(Path file) {
    return privateKey(file.toString(), TextFiles.read(file, MAX_BYTES));
  }

  public static PrivateKey privateKey(String name, String text) {
    try (PEMParser parser = new PEMParser(new StringReader(text))) {
      for (Object item = parser.readObject(); item != null; item = parser.readObject()) {
        if ((item instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : item)
            instanceof PrivateKeyInfo key) {
          return factoryFor(key.getPrivateKeyAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded()));
        }
      }
    } catch (IOException | GeneralSecurityException _) {
      // Falls through: the library's message could quote the key.
    }
    throw new InvalidInputException(
        name + ": holds no unencrypted private key in PEM, as openssl genpkey writes it");
  }

  /** Reads the public keys in PEM text, whatever is between them. */
  public static List<PublicKey> publicKeys(String name, String text) {
    List<PublicKey> found = new ArrayList<>();
    try {
      for (Matcher block = PUBLIC_KEY.matcher(text); block.find(); ) {
        byte[] encoded = Base64.getMimeDecoder().decode(block.group(1));
        found.add(
            factoryFor(
                    SubjectPublicKeyInfo.getInstance(ASN1Primitive.fromByteArray(encoded))
                        .getAlgorithm())
                .generatePublic(new X509EncodedKeySpec(encoded)));
      }
    } catch (IOException | GeneralSecurityException | RuntimeException _) {
      throw new InvalidInputException(
          name + ": public key " + (found.size() + 1) + " is damaged or of an unknown kind");
    }
    if (found.isEmpty()) {
      throw new InvalidInputException(
          name + ": holds no public key in PEM; make one with: openssl pkey -in KEY -pubout");
    }
    return List.copyOf(found);
  }

  private static KeyFactory factoryFor(AlgorithmIdentifier algorithm)
      throws GeneralSecurityException {
    return KeyFactory.getInstance(
        algorithm.getAlgorithm().equals(X9ObjectIdentifiers.id_ecPublicKey)
            ? "EC"
            : algorithm.getAlgorithm().getId().equals(ED25519) ? "Ed25519" : "RSA");
  }

  private static String block(String type, byte[] content) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    return "-----BEGIN " + type + "-----\n" + body + "\n-----END " + type + "-----\n";
  }
}
