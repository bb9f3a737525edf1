package dev.postern.controller.model;

import com.google.common.primitives.Doubles;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;

/** When to ask a model's API again, as its makers' own clients decide it. It does no I/O. */
final class Retries {
  private static final int MAX_TRIES = 6;
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final Duration LONGEST = Duration.ofSeconds(8);

  /** These come as 429 too, and no wait mends them. */
  private static final Set<String> OUT_OF_CREDIT =
      Set.of("insufficient_quota", "credit_balance_exhausted", "enforced_spend_limit_reached");

  private Retries() {}

  /**
   * Empty to give up. {@code status} is 0 if no answer came, and {@code jitter} is between 0 and 1.
   */
  static Optional<Duration> pause(
      int tries, int status, HttpHeaders headers, String code, Instant now, double jitter) {
    boolean passing =
        headers
            .firstValue("x-should-retry")
            .map(Boolean::parseBoolean)
            .orElse(Set.of(0, 408, 409, 429).contains(status) || status >= 500);
    if (!passing || tries >= MAX_TRIES || OUT_OF_CREDIT.contains(code)) {
      return Optional.empty();
    }
    long backoff = Math.min(FIRST.toMillis() << (tries - 1), LONGEST.toMillis());
    return headers
        .firstValue("retry-after-ms")
        .map(Doubles::tryParse)
        .or(() -> headers.firstValue("retry-after").flatMap(value -> millis(value, now)))
        .filter(millis -> millis >= 0)
        .map(millis -> Duration.ofMillis((long) Math.min(millis, Integer.MAX_VALUE)))
        .or(() -> Optional.of(Duration.ofMillis((long) (backoff * (1 - jitter / 4)))));
  }

  /** It may be seconds or a date. */
  private static Optional<Double> millis(String value, Instant now) {
    try {
      return Optional.ofNullable(Doubles.tryParse(value))
          .map(seconds -> seconds * 1000)
          .or(() ->
              Optional.of(
                  (double)
                      Duration.between(
                              now,
                              ZonedDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME)
                                  .toInstant())
                          .toMillis()));
    } catch (DateTimeParseException _) {
      return Optional.empty();
    }
  }
}
