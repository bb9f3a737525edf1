package dev.postern.controller.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetriesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | 529 | | | | 500
          3 | 0   | | | | 2000
          6 | 500 | | | |
          1 | 400 | | | |
          1 | 429 | retry-after    | 7     | | 7000
          1 | 429 | retry-after-ms | 250   | | 250
          1 | 503 | retry-after    | Thu, 1 Jan 1970 00:00:09 GMT | | 9000
          1 | 503 | retry-after    | soon  | | 500
          1 | 500 | x-should-retry | false | |
          1 | 429 | | | enforced_spend_limit_reached |
          """)
  void thePauseIsTheApisOwnOrDoubles(
      int tries, int status, String header, String value, String code, Long millis) {
    HttpHeaders headers =
        HttpHeaders.of(header == null ? Map.of() : Map.of(header, List.of(value)), (_, _) -> true);
    assertThat(
            Retries.pause(tries, status, headers, code == null ? "" : code, Instant.EPOCH, 0)
                .map(Duration::toMillis))
        .isEqualTo(Optional.ofNullable(millis));
  }
}
