package dev.postern.gateway.access;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.grpc.Status;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** Counts requests in this replica. Each key may save up two seconds' worth. */
final class RateLimiter {
  private static final int BURST_SECONDS = 2;

  /** By key, the time in microseconds by which its requests so far are paid for. */
  private final Cache<String, AtomicLong> paidUntil =
      CacheBuilder.newBuilder().maximumSize(100_000).build();

  private final InstantSource clock;

  RateLimiter(InstantSource clock) {
    this.clock = clock;
  }

  void require(String key, int perSecond) {
    long now = clock.millis() * 1000;
    long latest = now + BURST_SECONDS * 1_000_000L;
    AtomicLong until = paidUntil.asMap().computeIfAbsent(key, _ -> new AtomicLong());
    long cost = 1_000_000 / perSecond;
    if (until.getAndUpdate(paid -> paid >= latest ? paid : Math.max(paid, now) + cost) >= latest) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription("the limit is " + perSecond + " requests a second")
          .asRuntimeException();
    }
  }
}
