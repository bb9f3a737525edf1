package dev.postern.gateway.github;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Asks GitHub to send again the events that it could not deliver, which it never does by itself.
 * They then arrive as any other, signed, and a repeat makes no second job. For one thread.
 */
final class Redeliveries {
  private static final Logger LOG = LoggerFactory.getLogger(Redeliveries.class);
  private static final Duration BETWEEN_ROUNDS = Duration.ofMinutes(1);
  private static final Duration BETWEEN_CALLS = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

  /** So that a round ends before the next one begins. */
  private static final int MAX_IN_A_ROUND = 40;

  /** GitHub resends nothing older. */
  private static final Duration KEPT = Duration.ofDays(3);

  /** A new gateway looks back only this far, to cover the time of its own setup. */
  private static final Duration FIRST_LOOK = Duration.ofHours(1);

  /** A delivery can take some minutes to show in the log. */
  private static final Duration OVERLAP = Duration.ofMinutes(10);

  /** The gateway's own answers that another try would get as well. */
  private static final Set<Integer> FINAL_REFUSALS = Set.of(400, 409, 413);

  private final GitHubApi api;
  private final RedeliveryStore store;
  private final InstantSource clock;
  private boolean started;

  Redeliveries(GitHubApi api, RedeliveryStore store, InstantSource clock) {
    this.api = api;
    this.store = store;
    this.clock = clock;
  }

  /** Replicas take turns, but a new one asks at once, since its start may end an outage. */
  void askForDue() throws GitHubFailure, InterruptedException {
    Instant now = clock.instant();
    if (!store.claimRound(now, now.plus(BETWEEN_ROUNDS)) && started) {
      return;
    }
    started = true;
    try {
      readLog(now);
      // Newest first, so that of several pushes only the last gets a job.
      for (RedeliveryStore.Missed missed : store.due(now, MAX_IN_A_ROUND)) {
        if (store.claim(missed, now.plus(pauseAfter(missed.tries())))) {
          askFor(missed);
          Thread.sleep(BETWEEN_CALLS);
        }
      }
    } catch (GitHubFailure e) {
      store.postponeRound(clock.instant().plus(e.pause));
      throw e;
    }
  }

  private void readLog(Instant now) throws GitHubFailure, InterruptedException {
    Instant readTo = store.readTo(now.minus(FIRST_LOOK));
    Instant from = Collections.max(List.of(readTo.minus(OVERLAP), now.minus(KEPT)));
    List<JsonNode> entries = api.deliveriesWhile(entry -> timeOf(entry).isAfter(from));
    for (JsonNode entry : entries.reversed()) {
      if (Event.mayMatter(entry.path("event").asString(""), entry.path("action").asString(""))) {
        String guid = entry.required("guid").asString();
        if (entry.path("status").asString("").equals("OK")
            || FINAL_REFUSALS.contains(entry.path("status_code").asInt(0))) {
          store.answered(guid);
        } else {
          store.failed(guid, entry.required("id").asLong(), timeOf(entry));
        }
      }
    }
    if (!entries.isEmpty()) {
      store.haveReadTo(timeOf(entries.getFirst()));
    }
    store.deleteBefore(now.minus(KEPT));
  }

  private void askFor(RedeliveryStore.Missed missed) throws GitHubFailure, InterruptedException {
    try {
      api.redeliver(missed.delivery());
      LOG.info("Asked GitHub to deliver the event {} again", missed.guid());
    } catch (GitHubFailure e) {
      if (e.isRetryable()) {
        throw e;
      }
      LOG.warn("The event {} was not delivered again: {}", missed.guid(), e.getMessage());
    }
  }

  private static Duration pauseAfter(int tries) {
    return Collections.min(
        List.of(BETWEEN_ROUNDS.multipliedBy(1L << Math.min(tries, 10)), LONGEST_PAUSE));
  }

  private static Instant timeOf(JsonNode entry) {
    return Instant.parse(entry.required("delivered_at").asString());
  }
}
