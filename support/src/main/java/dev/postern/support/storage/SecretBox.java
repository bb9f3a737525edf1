package dev.postern.support.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts small records with AES-256-GCM, so that a copy of the database alone gives no secret.
 */
public final class SecretBox {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;

  /** How much longer sealing makes a record. */
  public static final int OVERHEAD = NONCE_BYTES + TAG_BYTES;

  private final SecretKeySpec key;

  public SecretBox(byte[] key) {
    this.key = new SecretKeySpec(key, "AES");
  }

  static byte[] newKey() {
    return random(32);
  }

  /** For a key that is already random, as text of any form. */
  public static SecretBox withKeyText(String text) {
    return new SecretBox(Hashing.sha256().hashString(text, UTF_8).asBytes());
  }

  /** For a backup, which encrypts it. */
  public byte[] key() {
    return key.getEncoded();
  }

  /** Equal for equal texts, and of no use for guessing a text without the key. */
  public String digest(String text) {
    byte[] derived = Hashing.hmacSha256(key.getEncoded()).hashString("digest", UTF_8).asBytes();
    return Hashing.hmacSha256(derived).hashString(text, UTF_8).toString();
  }

  /** {@code owner} names the record that holds the result, which opens under no other. */
  public byte[] seal(byte[] plain, String owner) {
    ByteBuffer sealed = ByteBuffer.allocate(plain.length + OVERHEAD);
    seal(ByteBuffer.wrap(plain), sealed, owner);
    return sealed.array();
  }

  /** For a stream of records, which can use the same buffers again. */
  public void seal(ByteBuffer plain, ByteBuffer sealed, String owner) {
    byte[] nonce = random(NONCE_BYTES);
    apply(Cipher.ENCRYPT_MODE, nonce, plain, sealed.put(nonce), owner);
  }

  public byte[] open(byte[] sealed, String owner) {
    ByteBuffer plain = ByteBuffer.allocate(Math.max(0, sealed.length - OVERHEAD));
    open(ByteBuffer.wrap(sealed), plain, owner);
    return plain.array();
  }

  public void open(ByteBuffer sealed, ByteBuffer plain, String owner) {
    byte[] nonce = new byte[NONCE_BYTES];
    // One that is too short fails as any other damage does.
    sealed.get(nonce, 0, Math.min(NONCE_BYTES, sealed.remaining()));
    apply(Cipher.DECRYPT_MODE, nonce, sealed, plain, owner);
  }

  /** Seals text into a token that fits in a URL or a form. */
  public String sealText(String plain, String owner) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(seal(plain.getBytes(UTF_8), owner));
  }

  /** Empty unless {@link #sealText} made the token, with this key and this owner. */
  public Optional<String> openText(String token, String owner) {
    try {
      return Optional.of(new String(open(Base64.getUrlDecoder().decode(token), owner), UTF_8));
    } catch (IllegalArgumentException | IllegalStateException | ProviderException _) {
      return Optional.empty();
    }
  }

  private void apply(int mode, byte[] nonce, ByteBuffer input, ByteBuffer output, String owner) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
      cipher.updateAAD(owner.getBytes(UTF_8));
      cipher.doFinal(input, output);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(
          "the encrypted record " + owner + " is damaged, or its key was replaced", e);
    }
  }

  private static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
