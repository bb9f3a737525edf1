package dev.postern.gateway.github;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;

/** A call to GitHub that did not succeed. Its message holds no credential. */
final class GitHubFailure extends IOException {
  private static final long serialVersionUID = 1;
  private static final Duration UNSTATED_PAUSE = Duration.ofMinutes(1);
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

  /** 0 if no answer came. */
  final int status;

  /** How long GitHub wants no call at all; zero unless a rate limit was met. */
  final Duration pause;

  GitHubFailure(String message, int status, Duration pause) {
    super(message);
    this.status = status;
    this.pause = pause;
  }

  /** In the order that GitHub documents: retry-after, then the limit's reset, then a minute. */
  static Duration pause(int status, HttpHeaders headers, String message, Instant now) {
    if (status != 403 && status != 429) {
      return Duration.ZERO;
    }
    return headers
        .firstValue("retry-after")
        .map(Longs::tryParse)
        .or(() ->
            headers
                .firstValue("x-ratelimit-remaining")
                .filter("0"::equals)
                .flatMap(_ -> headers.firstValue("x-ratelimit-reset"))
                .map(Longs::tryParse)
                .map(reset -> reset - now.getEpochSecond() + 1))
        .map(seconds -> Duration.ofSeconds(Math.clamp(seconds, 1, LONGEST_PAUSE.toSeconds())))
        .orElse(status == 429 || message.contains("rate limit") ? UNSTATED_PAUSE : Duration.ZERO);
  }

  /** False where asking again would get the same answer. */
  boolean isRetryable() {
    return status == 0 || status == 401 || status >= 500 || pause.isPositive();
  }
}
