package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaskerTest {
  private static final String PEM =
      "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n-----END KEY-----\n";

  private static String inPieces(Masker masker, String text, int size) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    byte[] bytes = text.getBytes(UTF_8);
    try (OutputStream stream = masker.masking(out, _ -> {})) {
      for (int start = 0; start < bytes.length; start += size) {
        stream.write(bytes, start, Math.min(size, bytes.length - start));
      }
    }
    return out.toString(UTF_8);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 4096})
  void noLineOfAKeyLeavesWhateverItsLineEndings(int size) throws IOException {
    Masker masker = new Masker(List.of(PEM));

    assertThat(inPieces(masker, "before\n" + PEM + "after", size)).isEqualTo("before\n***\nafter");
    assertThat(inPieces(masker, "before\r\n" + PEM.replace("\n", "\r\n") + "after", size))
        .isEqualTo("before\r\n***\r\nafter");
    assertThat(inPieces(masker, PEM.indent(2), size)).isEqualTo("  ***\n");
    assertThat(inPieces(masker, Base64.getMimeEncoder().encodeToString(PEM.getBytes(UTF_8)), size))
        .isEqualTo("***");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"\033[01;31m\033[K", "\033(B\033[m", "\n\n\n  ", "\033[0m\r\n\033[32m\t", "\0"})
  void whatAReaderPassesOverHidesNoSecret(String gap) throws IOException {
    String secret = "known value-42";
    Masker masker = new Masker(List.of(secret));

    for (int at = 1; at < secret.length(); at++) {
      String text =
          "it is" + gap + secret.substring(0, at) + gap + secret.substring(at) + gap + ".";
      for (int size : List.of(1, 3, 4096)) {
        assertThat(inPieces(masker, text, size)).isEqualTo("it is" + gap + "***" + gap + ".");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "p%40ss%20%3C%22w%2F%C3%B6rd'%3E",
        "p%40ss+%3C%22w%2F%C3%B6rd%27%3E",
        "p@ss%20%3c%22w/%c3%b6rd'%3e",
        "p@ss <\\\"w/örd'>",
        "p@ss <\\\"w\\/\\u00f6rd'>",
        "p@ss \\u003c\\\"w/örd'\\u003e",
        "p@ss &lt;&quot;w/örd&#x27;&gt;",
        "p@ss &lt;&#34;w/örd&#39;&gt;"
      })
  void escapedFormsAreMasked(String form) {
    assertThat(new Masker(List.of("p@ss <\"w/örd'>")).mask("[" + form + "]")).isEqualTo("[***]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '→',
      quoteCharacter = '¬',
      textBlock =
          """
          postgres://shop:wal%40rus@db.corp/shop                      → wal@rus   → shop db.corp postgres
          redis://:wal@r/us@cache.corp:6379                           → wal@r/us  → cache.corp:6379
          jdbc:mysql://db.corp/shop?user=shop&password=wal+rus&ssl=on → wal rus   → shop db.corp
          jdbc:sqlserver://db.corp;user=shop;password={wal;r}}us};a=b → wal;r}us  → shop db.corp
          jdbc:oracle:thin:shop/walrus@db.corp:1521/orcl              → walrus    → shop orcl
          Server=db.corp;User Id=shop;Pwd="wal;rus";Encrypt=true      → wal;rus   → shop true
          Server=db.corp;Password=wal rus;Database=shop               → wal rus   → shop db.corp
          host=db.corp password='wal \\'rus' dbname=shop              → wal 'rus  → shop db.corp
          host=db.corp password = walrus dbname=shop                  → walrus    → shop db.corp
          shop:wal@rus@tcp(db.corp:3306)/shop                         → wal@rus   → shop db.corp
          Bearer walrus                                               → walrus    → Bearer
          postgres://postgres:postgres@db/shop?sslpassword=walrus     → walrus    → postgres
          {"type": "service_account", "keys": ["wal\\u0072us"]}       → walrus    → service_account
          {"token_uri": "https://id.corp", "other": "walrus-tusk"}    → WALRUS-Tusk → https://id.corp
          {"db": {"url": "mysql://a:walrus@db.corp", "port": 3306}}   → walrus    → db.corp 3306
          NODE_ENV=production⏎export API_KEY="wal rus" # old          → wal rus   → production
          region: eu-west-1⏎password: walrus                          → walrus    → eu-west-1
          """)
  void aSecretsPartsAreMaskedAndItsOrdinaryWordsAreNot(String secret, String part, String words) {
    assertThat(new Masker(List.of(secret.replace('⏎', '\n'))).mask(part + " | " + words))
        .isEqualTo("*** | " + words);
  }

  @Test
  void whatJavaMakesOfASecretIsMasked() throws Exception {
    String secret = "wal rus^é[?]@:'/|~";
    assertThat(
            Stream.of(
                    URLEncoder.encode(secret, UTF_8),
                    new URI("a", secret, "b", -1, null, null, null).getRawUserInfo(),
                    new URI("a", "b", "/" + secret, null).toASCIIString().substring(6),
                    new URI("a", "b", "/", secret, null).getRawQuery(),
                    secret.toUpperCase(Locale.ROOT))
                .map(new Masker(List.of(secret))::mask))
        .containsOnly("***");
  }

  @Test
  void aBufferThatNodeLogsIsMaskedThoughItIsCutShort() {
    assertThat(
            new Masker(List.of("Zq8v", "k".repeat(60)))
                .mask("<Buffer 5a 71 38 76> <Buffer" + " 6b".repeat(50) + " ... 10 more bytes>"))
        .isEqualTo("<Buffer ***> <Buffer *** ... 10 more bytes>");
  }

  @Test
  void overlappingSecretsLeaveNothingAndShortOnesAreLeftAlone() {
    assertThat(new Masker(List.of("abcdef", "defghi", "on", "")).mask("on abcdefghi abcde"))
        .isEqualTo("on *** abcde");
  }

  @Provide
  Arbitrary<String> crowded() {
    return Arbitraries.strings().withChars("xy").ofMaxLength(200);
  }

  @Provide
  Arbitrary<List<String>> crowdedSecrets() {
    return Arbitraries.strings().withChars("xy").ofMinLength(4).ofMaxLength(90).list().ofMaxSize(4);
  }

  @Property(seed = "1", tries = 500)
  void itAgreesWithAPlainSearchHoweverTheInputIsSplit(
      @ForAll("crowdedSecrets") List<String> secrets,
      @ForAll("crowded") String filler,
      @ForAll @IntRange(min = 1, max = 50) int size)
      throws IOException {
    String text = filler + String.join(filler, secrets);
    char[] expected = text.toCharArray();
    for (String secret : secrets) {
      for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
        Arrays.fill(expected, at, at + secret.length(), '*');
      }
    }

    assertThat(inPieces(new Masker(secrets), text, size))
        .isEqualTo(new String(expected).replaceAll("\\*+", "***"));
  }

  @Provide
  Arbitrary<String> secret() {
    return Arbitraries.strings()
        .withCharRange('!', 'ž')
        .excludeChars('*')
        .ofMinLength(8)
        .ofMaxLength(60);
  }

  @Property(seed = "1", tries = 200)
  void base64IsMaskedAtAnyOffset(
      @ForAll("secret") String secret,
      @ForAll @IntRange(max = 5) int before,
      @ForAll @IntRange(max = 5) int after) {
    byte[] bytes = ("<".repeat(before) + secret + ">".repeat(after)).getBytes(UTF_8);

    String masked = new Masker(List.of(secret)).mask(Base64.getMimeEncoder().encodeToString(bytes));

    assertThat(masked)
        .matches("\\S{0,%d}\\*\\*\\*[^*]{0,%d}".formatted(before * 4 / 3 + 1, after * 4 / 3 + 7));
  }
}
