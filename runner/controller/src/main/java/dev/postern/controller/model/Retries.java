package dev.postern.controller.model;

import com.google.common.primitives.Doubles;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;

/** When to ask a model's API again, as its makers' own clients decide it. It does no I/O. */
final class Retries {
  private static final int MAX_TRIES = 6;
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final Duration LONGEST = Duration.ofSeconds(8);

  /** These error codes come with a 429 too, but waiting does not help. */
  private static final Set<String> OUT_OF_CREDIT =
      Set.of("insufficient_quota", "credit_balance_exhausted", "enforced_spend_limit_reached");

  private Retries() {}

  /**
   * Empty to give up. {@code status} is 0 if no answer came, and {@code jitter} is between 0 and 1.
   */
  static Optional<Duration> pause(
      int tries, int status, HttpHeaders headers, String code, Instant now, double jitter) {
    boolean retryable =
        headers
            .firstValue("x-should-retry")
            .map(Boolean::parseBoolean)
            .orElse(Set.of(0, 408, 409, 429).contains(status) || status >= 500);
    if (!retryable || tries >= MAX_TRIES || OUT_OF_CREDIT.contains(code)) {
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

  /** Retry-After holds seconds or a date. */
  private static Optional<Double> millis(String value, Instant now) {
    try {
      Instant date = DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from);
      return Optional.of((double) Duration.between(now, date).toMillis());
    } catch (DateTimeParseException _) {
      return Optional.ofNullable(Doubles.tryParse(value)).map(seconds -> seconds * 1000);
    }
  }
}
