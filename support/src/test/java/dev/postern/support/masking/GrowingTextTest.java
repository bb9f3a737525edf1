package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A log that is flushed while it is written gives only what the whole log will. */
class GrowingTextTest {
  private static final String KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\n";
  private static final List<String> PIECES =
      List.of(
          "added 12 packages\n",
          "\n",
          "é✓ ",
          "known-value-42",
          "known-\nvalue-42",
          "known-",
          "first half\r\nsecond half",
          "ghp_" + "a".repeat(36),
          " ada@corp.example ",
          "postgres://app:hunter22@db/x\n",
          "Account:\n  123456\n",
          "-----BEGIN PRIVATE KEY-----\n" + KEY_LINE.repeat(3) + "-----END PRIVATE KEY-----\n",
          "-----BEGIN CERTIFICATE-----\n" + KEY_LINE + "-----END CERTIFICATE-----\n",
          "known-\033[31mvalue\033[0m-42",
          " \033[33m4111111111111111\033[39m ",
          "-----\033[31mBEGIN\033[m PRIVATE KEY-----\n" + KEY_LINE + "-----END PRIVATE KEY-----\n",
          "filler ".repeat(700) + "\n");

  private static Scrubber scrubber(String pattern) {
    return new Scrubber(
        new Masker(List.of("known-value-42", "first half\nsecond half")),
        Stream.concat(Detector.BUILT_IN.stream(), Stream.of(Detector.custom("own", pattern)))
            .toList(),
        Set.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {"CUST-\\d{6}", "Account:\\s+\\d+"})
  void howeverItIsCutTheResultIsThatOfTheWhole(String pattern) throws IOException {
    Random random = new Random(1);
    Scrubber scrubber = scrubber(pattern);
    for (int round = 0; round < 150; round++) {
      String text =
          random.ints(25, 0, PIECES.size()).mapToObj(PIECES::get).collect(Collectors.joining());
      byte[] bytes = text.getBytes(UTF_8);
      var out = new ByteArrayOutputStream();
      try (OutputStream stream = scrubber.stream(out)) {
        for (int at = 0, length; at < bytes.length; at += length) {
          length = Math.min(bytes.length - at, 1 + random.nextInt(round % 2 == 0 ? 40 : 900));
          stream.write(bytes, at, length);
          stream.flush();
        }
      }

      assertThat(out.toString(UTF_8)).isEqualTo(scrubber.text(text));
    }
  }

  @Test
  void aWholeLineComesAtOnceAndHalfASecretWaits() throws IOException {
    var out = new ByteArrayOutputStream();
    try (OutputStream stream = scrubber("(?i)cust-\\d{6}\\b").stream(out)) {
      stream.write("installing ...\nit is known-\n".getBytes(UTF_8));
      stream.flush();

      assertThat(out.toString(UTF_8)).isEqualTo("installing ...\n");
    }
  }
}
