package dev.postern.support.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.InvalidInputException;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.security.AsymmetricKey;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.EdECKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.operator.jcajce.JcaContentVerifierProviderBuilder;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;

/** P-256 keys, and proof that one is held. An Ed25519 key can sign too. */
public final class Keys {
  public static final String SIGNATURE = "SHA256withECDSA";

  private Keys() {}

  public static KeyPair generate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String fingerprint(PublicKey key) {
    return Digests.of(key.getEncoded());
  }

  public static PublicKey publicKey(byte[] encoded) throws GeneralSecurityException {
    return KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(encoded));
  }

  /** The signature of a text, as DER in base64. */
  public static String sign(String text, PrivateKey key) {
    return sign(text, key, Base64.getEncoder());
  }

  public static String sign(String text, PrivateKey key, Base64.Encoder encoder) {
    return encoder.encodeToString(sign(text.getBytes(UTF_8), key));
  }

  static byte[] sign(byte[] message, PrivateKey key) {
    try {
      Signature signer = algorithmOf(key);
      signer.initSign(key);
      signer.update(message);
      return signer.sign();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static boolean isSigned(String text, String signature, PublicKey key) {
    return isSigned(text, signature, key, Base64.getDecoder());
  }

  public static boolean isSigned(
      String text, String signature, PublicKey key, Base64.Decoder decoder) {
    try {
      return isSigned(text.getBytes(UTF_8), decoder.decode(signature), key);
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  static boolean isSigned(byte[] message, byte[] signature, PublicKey key) {
    try {
      Signature verifier = algorithmOf(key);
      verifier.initVerify(key);
      verifier.update(message);
      return verifier.verify(signature);
    } catch (GeneralSecurityException _) {
      return false;
    }
  }

  private static Signature algorithmOf(Key key) throws GeneralSecurityException {
    return Signature.getInstance(key instanceof EdECKey ? "Ed25519" : SIGNATURE);
  }

  public static boolean isEd25519OrP256(AsymmetricKey key) {
    return switch (key.getParams()) {
      case NamedParameterSpec named -> named.getName().equals("Ed25519");
      case ECParameterSpec curve ->
          curve.getOrder().equals(ECNamedCurveTable.getByName("P-256").getN());
      case null, default -> false;
    };
  }

  /** A PKCS #10 request, in DER. */
  public static byte[] certificateRequest(KeyPair keys) throws IOException {
    return new JcaPKCS10CertificationRequestBuilder(new X500Name("CN=runner"), keys.getPublic())
        .build(signer(keys.getPrivate()))
        .getEncoded();
  }

  /** The key of a request, provided that the request is signed with it. */
  public static PublicKey requestedKey(byte[] certificateRequest) {
    try {
      var request = new PKCS10CertificationRequest(certificateRequest);
      PublicKey key = publicKey(request.getSubjectPublicKeyInfo().getEncoded());
      if (!request.isSignatureValid(new JcaContentVerifierProviderBuilder().build(key))) {
        throw new InvalidInputException("the certificate request is not signed by its key");
      }
      return key;
    } catch (IOException | GeneralSecurityException | OperatorCreationException | PKCSException _) {
      throw new InvalidInputException("the certificate request is not PKCS #10 with an EC key");
    }
  }

  static ContentSigner signer(PrivateKey key) {
    try {
      return new JcaContentSignerBuilder(SIGNATURE).build(key);
    } catch (OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }
}
