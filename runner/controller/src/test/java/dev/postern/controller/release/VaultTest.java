package dev.postern.controller.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.support.storage.SecretBox;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VaultTest {
  private static final int CHUNK = 256 * 1024;

  @TempDir Path directory;

  private Vault vault() {
    return new Vault(directory, SecretBox.withKeyText("key"));
  }

  private static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  private byte[] read(String id) throws IOException {
    try (InputStream in = vault().open(id)) {
      return in.readAllBytes();
    }
  }

  /** The last is large enough to be synced while it is written. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, CHUNK, CHUNK + 1, 70 * CHUNK + 5})
  void whatGoesInComesOutAndACutIsNoticed(int length) throws IOException {
    byte[] content = random(length);
    try (OutputStream out = vault().create("item")) {
      out.write(content);
    }
    assertThat(Arrays.mismatch(read("item"), content)).isEqualTo(-1);

    try (FileChannel file = FileChannel.open(directory.resolve("item"), StandardOpenOption.WRITE)) {
      file.truncate(file.size() - 1);
    }
    assertThatThrownBy(() -> read("item")).hasMessageContaining("damaged");
  }

  /** The layout is written out here, since runners keep such files across upgrades. */
  @Test
  void aFileInTheReleasedLayoutOpens() throws Exception {
    byte[] content = random(CHUNK + 9);
    var key =
        new SecretKeySpec(
            MessageDigest.getInstance("SHA-256").digest("key".getBytes(UTF_8)), "AES");
    try (DataOutputStream file =
        new DataOutputStream(Files.newOutputStream(directory.resolve("item")))) {
      for (int index = 0; index < 2; index++) {
        byte[] nonce = Arrays.copyOfRange(content, index, index + 12);
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, nonce));
        cipher.updateAAD(("item " + index + " " + (index == 1)).getBytes(UTF_8));
        byte[] sealed = cipher.doFinal(content, index * CHUNK, index == 0 ? CHUNK : 9);
        file.writeBoolean(index == 1);
        file.writeInt(nonce.length + sealed.length);
        file.write(nonce);
        file.write(sealed);
      }
    }
    assertThat(Arrays.mismatch(read("item"), content)).isEqualTo(-1);
  }
}
