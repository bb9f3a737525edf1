package dev.postern.agent.browser.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.agent.browser.page.PendingWork.Kind;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitTest {
  /** Times are in seconds. The work is as old as the wait. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # wait               | work       | length | of input | waited | busy  | timeout | waits
          CHANGE               | ANSWER     | 0      | false    | 59     | false |         | true
          CHANGE               | TIMER      | 25     | false    | 20     | false |         | true
          CHANGE               | TIMER      | 90     | true     | 1      | false |         | false
          CHANGE               | TIMER      | 90     | true     | 1      | false | 120     | true
          CHANGE               | BACKGROUND | 0      | false    | 11     | false |         | false
          CHANGE               | BACKGROUND | 0      | true     | 11     | false |         | true
          CHANGE               | BACKGROUND | 0      | true     | 21     | false |         | false
          CHANGE               | BACKGROUND | 0      | false    | 50     | true  |         | true
          BRIEF                | ANSWER     | 0      | false    | 6      | true  |         | false
          SAVE                 | TIMER      | 1      | true     | 0      | false |         | true
          SAVE                 | TIMER      | 1      | false    | 0      | false |         | false
          SAVE                 | ANIMATION  | 1      | true     | 0      | false |         | false
          STEADY               | ANIMATION  | 1      | true     | 0      | false |         | true
          STEADY               | TIMER      | 1      | true     | 0      | false |         | true
          STEADY               | ANSWER     | 0      | true     | 3      | false |         | false
          ABSENCE_BEFORE_INPUT | TIMER      | 3      | true     | 0      | false |         | false
          ABSENCE_BEFORE_INPUT | ANSWER     | 0      | true     | 40     | false |         | true
          ABSENCE              | TIMER      | 6      | false    | 5      | false |         | true
          ABSENCE              | TIMER      | 20     | false    | 0      | false |         | false
          ABSENCE              | BACKGROUND | 0      | false    | 0      | true  |         | false
          ABSENCE              | ANSWER     | 0      | false    | 11     | false |         | false
          ABSENCE              | ANSWER     | 0      | false    | 11     | true  |         | true
          """)
  void waitsForWhatAPersonWould(
      Wait wait,
      Kind kind,
      int length,
      boolean ofInput,
      int waited,
      boolean busy,
      Integer timeout,
      boolean waits) {
    Duration age = Duration.ofSeconds(waited);

    assertThat(
            wait.isFor(
                new PendingWork(kind, "", Duration.ofSeconds(length), age, ofInput),
                new Wait.Progress(
                    age, age, Optional.ofNullable(timeout).map(Duration::ofSeconds), busy)))
        .isEqualTo(waits);
  }
}
