package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.support.Colours;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DetectorTest {
  private static Scrubber scrubber(String... unmasked) {
    return new Scrubber(
        new Masker(List.of("known-value")),
        Stream.concat(
                Detector.BUILT_IN.stream(), Stream.of(Detector.custom("account", "ACC-\\d{6}")))
            .toList(),
        Set.of(unmasked));
  }

  /** A | splits each sample, so that no scanner takes this file for a leak. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          credential   # id AK|IAIOSFODNN7EXAMPLE.                        # id ***.
          credential   # gh|p_0123456789abcdefghijABCDEFGHIJ012345 x      # *** x
          credential   # ey|JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.c2ln   # ***
          credential   # postgres://shop:hun|ter2@db/shop                 # postgres://shop:***@db/shop
          credential   # amqp://app:pa$$|x@mq                             # amqp://app:***@mq
          credential   # redis://me@corp:p/a@s|s{@cache/0                 # redis://me@corp:***@cache/0
          credential   # "mysql:\\/\\/shop:hun|ter2@db"                     # "mysql:\\/\\/shop:***@db"
          credential   # jdbc:mysql://db/shop?password=hun|ter2&ssl=true  # jdbc:mysql://db/shop?password=***&ssl=true
          credential   # jdbc:sqlserver://db;password={hun;|ter};a=b      # jdbc:sqlserver://db;password=***;a=b
          credential   # jdbc:oracle:thin:shop/hun|ter2@db                # jdbc:oracle:thin:shop/***@db
          credential   # Server=db; Pwd = hun |ter; Encrypt=true          # Server=db; Pwd = ***; Encrypt=true
          credential   # Password="hun;|ter";Server=db                    # Password=***;Server=db
          credential   # host=db password=hun|ter dbname=shop             # host=db password=*** dbname=shop
          credential   # host=db password='hun |ter' dbname=shop          # host=db password=*** dbname=shop
          credential   # dial shop:hun@|ter@tcp(db:3306)/shop             # dial shop:***@tcp(db:3306)/shop
          credential   # Authorization: Bearer abc|defgh12345             # Authorization: Bearer ***
          credential   # authorization Token abcd|efg1                    # authorization Token ***
          credential   # Authorization,Token abcd|EFgh                    # Authorization,Token ***
          credential   # map[Authorization:[Token abcd|efgh]]             # map[Authorization:[Token ***]]
          credential   # {"HTTP_AUTHORIZATION"=>"Bearer abcd|efgh"}       # {"HTTP_AUTHORIZATION"=>"Bearer ***"}
          credential   # [(b'authorization', b'Bearer abcd|efgh')]        # [(b'authorization', b'Bearer ***')]
          credential   # "Authorization":[]string{"Bearer abcd|efgh"}     # "Authorization":[]string{"Bearer ***"}
          credential   # {"name":"Authorization","value":"Bearer abcd|efgh"} # {"name":"Authorization","value":"Bearer ***"}
          credential   # - Bearer abcdefgh|12345678                       # - Bearer ***
          credential   # value: Basic YWRhOmh1|bnRlcjI=                   # value: Basic ***
          email        # to ada.l+x@corp.example, then                    # to ***, then
          card-number  # paid with 4111 1111 1111 1111.                   # paid with ***.
          card-number  # 378282246310005                                  # ***
          account      # see ACC-123456                                   # see ***
          known-secret # a known-value                                    # a ***
          """)
  void whatIsFoundIsMaskedAndNamed(String name, String sample, String masked) {
    Scrubber scrubber = scrubber();
    assertThat(scrubber.text(sample.replace("|", ""))).isEqualTo(masked);
    assertThat(scrubber.detected()).containsExactly(name);

    // With a colour before each word, and one inside the value.
    String coloured =
        sample.replaceAll("(?<![^ ])|\\|", "\033[33m").replace("|", "") + "\033(B\033[m";
    assertThat(Colours.removeFrom(scrubber.text(coloured))).isEqualTo(masked);
    assertThat(Scrubber.masked(coloured, scrubber.find(coloured), 0, coloured.length()))
        .isEqualTo(scrubber.text(coloured));
  }

  @Test
  void aTokenOnTheLineAfterItsHeadersNameIsMaskedWhole() {
    assertThat(scrubber().text("'Authorization',\n  'Bearer 7|abcdefghijklmnopqrstuvwxyz',"))
        .isEqualTo("'Authorization',\n  'Bearer ***',");
  }

  @Test
  void aColourThatIsSpelledInJsonHidesNothing() {
    assertThat(scrubber().text("{\"msg\":\"\\u001b[33m4111111111111111\\u001b[39m\"}"))
        .isEqualTo("{\"msg\":\"\\u001b[33m***\\u001b[39m\"}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "added vite@8.3.4 and @types/node@22.1.0",
        "logo@2x.png",
        "Basic Overview, Basic Settings, Basic Information and Bearer authentication/authorization",
        "WWW-Authenticate: Bearer error=\"invalid_token\", realm=oauth2",
        "Authorization token required. No authorization, Token Validation is off",
        "Authorization token missing/invalid",
        "headers: { Authorization: `Bearer ${token}` }",
        "postgres://shop:${PASSWORD}@db PWD=/work pass=12",
        "const password = form.password; connect(user=name, password=password)",
        "<Login password={password} /> import a from '@/a'",
        "git@git.example:shop/web.git",
        "4111 1111 1111 1112",
        "at 1798200000000 ms",
        "http://localhost:3000/@vite/client"
      })
  void aBuildsOrdinaryOutputIsLeftAlone(String text) {
    Scrubber scrubber = scrubber();
    assertThat(scrubber.text(text)).isEqualTo(text);
    assertThat(scrubber.detected()).isEmpty();
  }

  @Test
  void noCutLeavesAPieceOfWhatTheWholeWouldMask() {
    String text = "é😀 amqp://app:ZZZZ@mq known-value ACC-999999 end";
    for (int from = 3; from < text.length(); from++) {
      for (int to = from; to <= text.length(); to++) {
        assertThat(scrubber().text(scrubber().cut(text, from, to, piece -> piece)))
            .doesNotContain("Z", "k", "v", "C", "9");
      }
    }
    assertThat(scrubber().cut(text, 23, 34, piece -> piece)).isEqualTo("known-value");
  }

  @Test
  void anUnmaskedDetectorOnlyReports() {
    Scrubber scrubber = scrubber("email");
    assertThat(scrubber.text("ada@corp.example known-value")).isEqualTo("ada@corp.example ***");
    assertThat(scrubber.detected()).containsExactly("email", "known-secret");
  }

  @Property(seed = "1", tries = 150)
  void aMatchIsFoundAcrossABlocksEdgeHoweverTheInputIsSplit(
      @ForAll @IntRange(min = -60, max = 10) int offset,
      @ForAll @IntRange(min = 0, max = 1) int overlaps,
      @ForAll @IntRange(min = 1, max = 100_000) int size)
      throws IOException {
    String before =
        " ".repeat(DetectingStream.BLOCK + overlaps * DetectingStream.LONGEST_MATCH + offset);
    String after = "é ".repeat(DetectingStream.LONGEST_MATCH);
    byte[] bytes =
        (before + "ada@corp.example ACC-123456 4111111111111111 " + after).getBytes(UTF_8);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (OutputStream stream = scrubber().stream(out)) {
      for (int start = 0; start < bytes.length; start += size) {
        stream.write(bytes, start, Math.min(size, bytes.length - start));
      }
    }
    assertThat(out.toString(UTF_8)).isEqualTo(before + "*** *** *** " + after);
  }
}
