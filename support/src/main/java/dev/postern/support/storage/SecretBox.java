package dev.postern.support.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts small records with AES-256-GCM, so that a copy of the database alone gives no secret.
 */
public final class SecretBox {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int NONCE_BYTES = 12;

  private final SecretKeySpec key;

  private SecretBox(byte[] key) {
    this.key = new SecretKeySpec(key, "AES");
  }

  public static SecretBox withKeyFile(Path file) throws IOException {
    return new SecretBox(PrivateFiles.readOrCreate(file, () -> random(32)));
  }

  /** For a key that is already random, as text of any form. */
  public static SecretBox withKeyText(String text) {
    return new SecretBox(Hashing.sha256().hashString(text, UTF_8).asBytes());
  }

  /** {@code owner} binds the result to its place, so that it cannot be moved to another record. */
  public byte[] seal(byte[] plain, String owner) {
    byte[] nonce = random(NONCE_BYTES);
    byte[] sealed = apply(Cipher.ENCRYPT_MODE, nonce, plain, owner);
    return ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array();
  }

  public byte[] open(byte[] sealed, String owner) {
    return apply(
        Cipher.DECRYPT_MODE,
        Arrays.copyOf(sealed, NONCE_BYTES),
        Arrays.copyOfRange(sealed, NONCE_BYTES, sealed.length),
        owner);
  }

  private byte[] apply(int mode, byte[] nonce, byte[] input, String owner) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(mode, key, new GCMParameterSpec(128, nonce));
      cipher.updateAAD(owner.getBytes(UTF_8));
      return cipher.doFinal(input);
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
