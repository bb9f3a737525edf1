package dev.postern.support.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.postern.document.InvalidInputException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the samples, ~ stands for a no-break space and ^ for a zero-width one. */
class ConfusableCharactersTest {
  private static final String STEPS = "requirements:\n  - steps:\n";
  private static final String NO_BREAK = "no-break space (U+00A0)";
  private static final String ZERO_WIDTH = "zero width space (U+200B)";
  private static final String QUOTE = "left double quotation mark (U+201C)";

  private static String pasted(String sample) {
    return sample.replace('~', (char) 0xA0).replace('^', (char) 0x200B);
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments("requirements:\n~~- steps:\n~~~~- expect: a\n~~~~- expect: b", 2, NO_BREAK),
        arguments("requirements:\r\n~ - id: a\r\n~ ~ text: b\r\n", 2, NO_BREAK),
        arguments("env:\n~~A: b", 2, NO_BREAK),
        arguments("env:\n  ~A: b", 2, NO_BREAK),
        arguments("env:\n  A:~b", 2, NO_BREAK),
        arguments("start:~a\nport:~1", 1, NO_BREAK),
        arguments("port: 1\nstart:~a\nsetup: b", 2, NO_BREAK),
        arguments("port: 1\n~\nstart: a", 2, NO_BREAK),
        arguments("start: a\n ~\nport: 1", 2, NO_BREAK),
        arguments("start: ~npm start", 1, NO_BREAK),
        arguments("start: npm start~# a comment", 1, NO_BREAK),
        arguments("start: \"npm start\"~", 1, NO_BREAK),
        arguments("setup: |~\n  a", 1, NO_BREAK),
        arguments("setup: &a~b", 1, NO_BREAK),
        arguments("env: { A: b,~C: d }", 1, NO_BREAK),
        arguments("env: { A:~b }", 1, NO_BREAK),
        arguments(STEPS + "    -~goto: /", 3, NO_BREAK),
        arguments(STEPS + "    - goto:~/", 3, NO_BREAK),
        arguments("# 😀😀\nport: 3000^", 2, ZERO_WIDTH),
        arguments("port: 30^00", 1, ZERO_WIDTH),
        arguments("start: npm start^", 1, ZERO_WIDTH),
        arguments("env:\n  A^B: c", 2, ZERO_WIDTH),
        arguments("\"st^art\": a", 1, ZERO_WIDTH),
        arguments("port: 1\n" + (char) 0xFEFF + "start: a", 2, "(U+FEFF)"),
        arguments("port: 1\nstart: a" + (char) 0x1B + "b", 2, "(U+001B)"),
        arguments("health:\n" + (char) 0x3000 + "path: /", 2, "ideographic space (U+3000)"),
        arguments("env:\n\tA: b", 2, "tab (U+0009)"),
        arguments("env:\n  A: b\n  \tC: d", 3, "tab (U+0009)"),
        arguments(STEPS + "    – goto: /", 3, "en dash (U+2013)"),
        arguments(STEPS + "    - goto: /\n    — reload", 4, "em dash (U+2014)"),
        arguments("record:\n  • video", 2, "bullet (U+2022)"),
        arguments("port: 1\nstart： a\nsetup: b", 2, "fullwidth colon (U+FF1A)"),
        arguments("stаrt: a", 1, "cyrillic small letter a (U+0430)"),
        arguments("“start”: a", 1, QUOTE),
        arguments("start: “a: b”", 1, QUOTE),
        arguments("start: “a #b”", 1, QUOTE),
        arguments("env: { A: “b, c” }", 1, QUOTE),
        arguments(STEPS + "    - expect: { text: “Error”, visible: false }", 3, QUOTE),
        arguments("setup: ‘’", 1, "left single quotation mark (U+2018)"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aCharacterThatChangesTheMeaningIsNamedWithItsLine(String sample, int line, String name) {
    assertThatThrownBy(() -> ProjectFile.parse("postern.yaml", pasted(sample)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("postern.yaml, line " + line + ": ")
        .hasMessageContaining(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Total~:~10~€",
        "Order~#5",
        "a^b\tc",
        "– none –",
        "“Sign in” works",
        "“a” and “b”",
        "He said “hi”",
        "‘90s",
        "\uD83D\uDC69\u200D\uD83D\uDCBB",
        "שלום\u200F"
      })
  void insideAValueItIsText(String value) {
    assertThat(ProjectFile.parse("test", pasted("start: " + value + " #~a “comment”")).getStart())
        .isEqualTo(pasted(value));
  }

  @Test
  void quotesAndBlocksKeepAnyCharacter() {
    var settings = ProjectFile.parse("test", pasted("start: '~“a”^'\nsetup: |\n  ~– b~\n  \tc\n"));
    assertThat(settings.getStart()).isEqualTo(pasted("~“a”^"));
    assertThat(settings.getSetup()).isEqualTo(pasted("~– b~\n\tc\n"));
  }

  @Test
  void anotherMistakeIsNotPutDownToSuchText() {
    assertThatThrownBy(() -> ProjectFile.parse("test", pasted("start: a~b\nsetup: [c\nport: 1")))
        .hasMessageContaining("not valid YAML")
        .hasMessageNotContaining("U+");
  }
}
