package dev.postern.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.support.config.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the key of a SQLite database is. */
class GatewayDataTest {
  private static final String KEY = "secretKey = " + "k".repeat(32);

  @TempDir Path directory;

  private String authority(String settings) throws IOException {
    try (GatewayData data =
        GatewayData.open(
            GatewayConfig.from(Section.parse("test", settings, directory), directory),
            InstantSource.system())) {
      return data.authorities().describe().getCertificate();
    }
  }

  @Test
  void aSecretKeyThatComesLaterTakesTheKeyOffTheDirectory() throws IOException {
    String before = authority("");
    Path file = directory.resolve("secrets.key");
    String old = Files.readString(file, ISO_8859_1);

    assertThat(authority(KEY)).isEqualTo(before);

    assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(old);
    assertThatThrownBy(() -> authority("")).hasMessageContaining("set secretKey");
    assertThatThrownBy(() -> authority(KEY + "x")).hasMessageContaining("another secretKey");
    assertThat(authority(KEY)).isEqualTo(before);
  }

  @Test
  void aLostKeyIsNotMadeAnewAndAStrayOneIsPassedOver() throws IOException {
    String before = authority(KEY);

    assertThatThrownBy(() -> authority("")).hasMessageContaining("another secretKey");
    assertThat(directory.resolve("secrets.key")).doesNotExist();

    Files.write(directory.resolve("secrets.key"), new byte[32]);
    assertThat(authority(KEY)).isEqualTo(before);
  }
}
