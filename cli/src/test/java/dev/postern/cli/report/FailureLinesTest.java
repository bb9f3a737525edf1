package dev.postern.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The files in failed-logs are what each real tool printed, with other paths and hosts. */
class FailureLinesTest {
  private static List<String> quote(String log) throws IOException {
    FailureLines failureLines = new FailureLines();
    failureLines.write(log.getBytes(UTF_8));
    return failureLines.lines();
  }

  private static String lines(String format, int count) {
    return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          gcc         | a.c:6:23: error:                      | return missing;
          gyp         | a.c:6:23: error:                      | return missing;
          gyp         | failed with exit code: 2              | make
          ld          | undefined reference to                | ld returned 1
          javac       | A.java:1: error: cannot find symbol   | variable missing
          go          | main.go:2:14                          | undefined: missing
          cargo       | error[E0308]: mismatched types        | expected `i32`, found `&str`
          tsc         | a.ts(1,7)                             | error TS2322
          esbuild     | Could not resolve "./missing"         | e.js:1:7
          vite        | failed to resolve import "missing"    | m.js
          python      | No module named 'missing'             | p.py", line 2
          node        | Cannot find module 'missing'          | Require stack
          npm-version | No matching version found             | is-number@99.0.0
          npm-ci      | Missing: is-number@7.0.0              | from lock file
          pnpm        | ERR_PNPM_NO_MATCHING_VERSION          | is-number@99.0.0
          yarn        | Couldn't find any versions            | 99.0.0
          pip         | No matching distribution              | six==99
          """)
  void theCauseIsQuotedFromTheMiddleOfALongLog(String tool, String cause, String detail)
      throws IOException {
    List<String> quoted =
        quote(
            "[postern] $ make\n"
                + lines("probe %d failed, going on\n", 1000)
                + Resources.toString(Resources.getResource("failed-logs/" + tool + ".txt"), UTF_8)
                + lines("b.c:%d:1: warning: this error code is unused\n", 1000)
                + "Stop.");

    assertThat(String.join("\n", quoted)).contains(cause, detail);
    assertThat(quoted).startsWith("[postern] $ make").endsWith("Stop.").contains("…");
    assertThat(quoted.stream().filter(line -> !line.equals("…")))
        .hasSizeLessThanOrEqualTo(FailureLines.MAX_LINES);
  }

  @Test
  void ofManyErrorsTheFirstAndTheLastOfTheFailedCommandAreQuoted() throws IOException {
    assertThat(
            quote(
                "[postern] $ lint\nerror: harmless\n[postern] api$ make\n"
                    + lines("step %d\n", 50)
                    + lines("a.c:%d:1: error: wrong\n", 500)
                    + lines("step %d\n", 50)))
        .contains("[postern] api$ make", "a.c:0:1: error: wrong", "a.c:499:1: error: wrong")
        .doesNotContain("error: harmless");
  }

  @Test
  void aShortLogIsQuotedWholeWithItsLongLinesCut() throws IOException {
    assertThat(quote("[postern] $ x\r\n\033[31mred\033[0m\n\n" + "y".repeat(100_000)))
        .containsExactly("[postern] $ x", "red", "y".repeat(300) + "…");
    assertThat(quote("[postern] $ false\n")).isEmpty();
  }
}
