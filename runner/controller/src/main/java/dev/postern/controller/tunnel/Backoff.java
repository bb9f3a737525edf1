package dev.postern.controller.tunnel;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;

/** The pauses between one runner's tries at the gateway. */
final class Backoff {
  /** A connection that lasted this long was a good one, and the pauses start short again. */
  static final Duration STABLE = Duration.ofSeconds(5);

  private static final Duration FIRST = Duration.ofMillis(250);
  private static final Duration LONGEST = Duration.ofSeconds(15);

  private Duration pause = FIRST;

  Duration after(Duration lasted) {
    pause =
        lasted.compareTo(STABLE) > 0
            ? FIRST
            : Collections.min(List.of(pause.multipliedBy(2), LONGEST));
    // Jitter keeps a fleet from coming back all at once.
    return Duration.ofMillis(
        RandomGenerator.getDefault().nextLong(pause.toMillis() / 2, pause.toMillis()));
  }
}
