package dev.postern.agent.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.ArtifactKind;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputTailTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          'error: no config⏎      at /app/a.ts:1:7⏎⏎Bun v1.3.0 (Linux x64)⏎' | true
          'error: no config⏎      at /app/a.ts:1:7⏎'                         | true
          '[nodemon] app crashed - waiting for file changes⏎'                | true
          'error: no cache⏎      at /app/a.ts:1:7⏎Compiling⏎'                | false
          """)
  void aCrashUnderAWatcherIsTheLastThingPrinted(String printed, boolean crash) {
    assertThat(OutputTail.of("[postern] $ run\n$ dev\n" + printed.replace('⏎', '\n')).endsInCrash())
        .isEqualTo(crash);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          'Ok to proceed? (y) '                                     | true  | true
          'Overwrite it [y/N]⏎'                                     | true  | true
          'Password: '                                              | true  | true
          '? Pick one (Use arrow keys)⏎❯ Vue⏎  React⏎'              | true  | true
          'Name? Traceback⏎EOFError: EOF when reading a line⏎'      | true  | true
          'Which database?⏎'                                        | false | true
          'NameError: name x is not defined. Did you mean: y?⏎'     | false | true
          'Routes:⏎'                                                | false | false
          'Continue? [y/N] y⏎Compiling⏎'                            | false | false
          'Continue? [y/N]⏎[postern] $ make⏎'                       | false | false
          """)
  void aPromptIsToldFromOtherOutput(String printed, boolean prompt, boolean question) {
    OutputTail output = OutputTail.of("[postern] $ run\n" + printed.replace('⏎', '\n'));
    assertThat(output.endsInPrompt()).isEqualTo(prompt);
    assertThat(output.endsInQuestion()).isEqualTo(question);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          'Please answer yes or no.⏎'                | 2000 | true
          'Continue? [y/n] '                         | 2000 | true
          'warning: is the plugin installed?⏎'       | 300  | false
          'Waiting for the compiler⏎'                | 2000 | false
          """)
  void onlyAnEndlessQuestionIsALoop(String printed, int times, boolean loop, @TempDir Path folder)
      throws Exception {
    PhaseLog log = new PhaseLog(folder.resolve("log"), ArtifactKind.ARTIFACT_KIND_LOG, 1 << 20);
    log.line(printed.replace('⏎', '\n').repeat(times));
    assertThat(OutputTail.repeatsQuestion(log)).isEqualTo(loop);
  }
}
