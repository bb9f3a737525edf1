package dev.postern.support.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvFileTest {
  @Test
  void readsFilesAsPeopleWriteThem() {
    String text =
        """
        # A comment

        export PLAIN = pa#ss # and another
        EMPTY=
        SINGLE='a $b \\n "c"'
        DOUBLE="a\\n\\"b\\" c:\\dir" # why
        LINES='one
        two'
        URL=https://example.com/?a=b\
        """;
    Map<String, String> expected =
        Map.of(
            "PLAIN",
            "pa#ss",
            "EMPTY",
            "",
            "SINGLE",
            "a $b \\n \"c\"",
            "DOUBLE",
            "a\n\"b\" c:\\dir",
            "LINES",
            "one\ntwo",
            "URL",
            "https://example.com/?a=b");

    assertThat(EnvFile.parse(".env", text)).isEqualTo(expected);
    assertThat(EnvFile.parse(".env", text.replace("\n", "\r\n"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hunter2        | expected NAME=value
          B="hunter2     | the quote is never closed
          B="a" hunter2  | text follows the closing quote
          """)
  void anErrorGivesTheLineAndNotItsText(String line, String message) {
    assertThatThrownBy(() -> EnvFile.parse(".env", "A=1\n" + line + "\nC=3"))
        .hasMessage(".env, line 2: " + message);
  }

  @ParameterizedTest
  @CsvSource({
    "NODE_ENV, production, true",
    "PORT, 3000, true",
    "DEBUG, false, true",
    "LOG_LEVEL, info, true",
    "DB_PASSWORD, test, false",
    "PIN, 1234, false",
    "DATABASE_URL, postgres://a:b@db/c, false",
    "APP_ENV, 9f8e7d6c5b4a39281706f5e4d3c2b1a0, false"
  })
  void onlyWhatIsSurelyASettingIsNoSecret(String name, String value, boolean plain) {
    assertThat(EnvFile.isPlainSetting(name, value)).isEqualTo(plain);
  }
}
