package dev.postern.support;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** Counts uses in this process, by key. */
public final class RateLimiter {
  private static final Duration BURST = Duration.ofSeconds(2);

  /** By key, the time in microseconds by which its uses so far are paid for. */
  private final Cache<String, AtomicLong> paidUntil =
      CacheBuilder.newBuilder().maximumSize(100_000).build();

  private final InstantSource clock;

  public RateLimiter(InstantSource clock) {
    this.clock = clock;
  }

  /** Each key may save up two seconds' worth. */
  public void require(String key, int perSecond) {
    if (!allows(key, Duration.ofSeconds(1).dividedBy(perSecond), BURST)) {
      throw Statuses.exhausted("the limit is " + perSecond + " requests a second");
    }
  }

  /** Charges the key with {@code cost}, unless it is already {@code burst} ahead of the clock. */
  public boolean allows(String key, Duration cost, Duration burst) {
    long now = clock.millis() * 1000;
    long latest = now + burst.toMillis() * 1000;
    AtomicLong until = paidUntil.asMap().computeIfAbsent(key, _ -> new AtomicLong());
    return until.getAndUpdate(
            paid -> paid >= latest ? paid : Math.max(paid, now) + cost.toNanos() / 1000)
        < latest;
  }
}
