package dev.postern.controller.jobs;

import dev.postern.proto.tunnel.Order;
import dev.postern.support.Signal;
import dev.postern.support.job.ActionRules;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * One session's steps that wait. They are not stored: the gateway sends them again on each new
 * stream.
 */
final class StepQueue {
  /** The gateway's own limit. Any more are dropped. */
  private static final int MAX_WAITING = 20;

  private final NavigableMap<Integer, Order> waiting = new ConcurrentSkipListMap<>();
  private final Signal added = new Signal();

  void add(Order order) {
    if (waiting.size() <= MAX_WAITING && ActionRules.isStepId(order.getId())) {
      waiting.put(order.getNumber(), order);
      added.raise();
    }
  }

  /**
   * The next after this number, waiting up to the limit for it. It stays until a later one is asked
   * for.
   */
  Optional<Order> after(int number, Duration limit) throws InterruptedException {
    long seen = added.count();
    waiting.headMap(number, true).clear();
    if (!waiting.containsKey(number + 1)) {
      added.await(seen, limit);
    }
    return Optional.ofNullable(waiting.get(number + 1));
  }
}
