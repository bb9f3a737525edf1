package dev.postern.controller.release;

import dev.postern.controller.policy.Policy;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.state.AttemptState;
import dev.postern.support.masking.Scrubber;
import dev.postern.support.page.Pages;
import java.util.List;
import java.util.Optional;

/**
 * A running attempt for the console, with the ends of its open logs. Those are masked as they will
 * be when they are whole.
 */
public record LiveReport(Job job, List<Log> logs) {
  /** {@code cut} says that it has more before this. */
  public record Log(String name, String text, boolean cut) {}

  static LiveReport of(AttemptState state, Optional<TailLogsResponse> tails, Policy policy) {
    Job job =
        FullReport.heading(state, AttemptGate.factsOf(state))
            .setState(JobState.JOB_STATE_RUNNING)
            .setPhase(state.getPhase())
            .build();
    return new LiveReport(
        job,
        tails
            .filter(all -> !all.getSeenSecretsOverflowed())
            .map(all -> masked(all, state, policy))
            .orElse(List.of()));
  }

  private static List<Log> masked(TailLogsResponse tails, AttemptState state, Policy policy) {
    Scrubber scrubber = ContentCleaner.knowing(state, tails.getSeenSecretsList()).scrubber(policy);
    return tails.getLogsList().stream()
        .filter(tail -> !tail.getContent().isEmpty())
        .map(tail -> {
          String text = tail.getContent().toStringUtf8();
          // What is left out at the start is still searched, for a secret that the cut would halve.
          int from = tail.getCut() ? Math.min(text.length(), scrubber.reach()) : 0;
          return new Log(
              scrubber.text(tail.getName()),
              Pages.plain(Scrubber.masked(text, scrubber.find(text), from, text.length())),
              tail.getCut());
        })
        .toList();
  }
}
