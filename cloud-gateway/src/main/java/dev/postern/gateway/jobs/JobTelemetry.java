package dev.postern.gateway.jobs;

import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.support.LogFields;
import dev.postern.support.tracing.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs, counts and traces each change of a job's state. It tells only ids and fixed names. */
public record JobTelemetry(MeterRegistry meters, Tracing tracing, InstantSource clock)
    implements JobObserver {
  private static final Logger LOG = LoggerFactory.getLogger(JobTelemetry.class);

  @Override
  public void changed(Optional<StoredJob> before, StoredJob after) {
    Job job = after.job();
    if (before.filter(earlier -> earlier.job().getState() == job.getState()).isPresent()) {
      return;
    }
    Map<String, String> fields =
        new HashMap<>(
            Map.of(
                "tenant",
                after.caller().tenant(),
                "pool",
                job.getPool(),
                "state",
                Labels.of(job.getState()),
                "attempt",
                Integer.toString(job.getAttempt())));
    after
        .runnerId()
        .or(() -> before.flatMap(StoredJob::runnerId))
        .ifPresent(runner -> fields.put("runner", runner));
    if (job.hasFailure()) {
      fields.put("failure", Labels.of(job.getFailure().getFailureClass()));
    }
    Instant created = Times.toInstant(job.getCreatedAt());
    if (job.hasFinishedAt()) {
      fields.put("outcome", Labels.of(job.getOutcome()));
      meters.counter("postern.gateway.jobs", "outcome", Labels.of(job.getOutcome())).increment();
      tracing.record(
          new Tracing.Ended(
              job.getId(),
              List.of(),
              Tracing.JOB,
              created,
              Times.toInstant(job.getFinishedAt()),
              job.getOutcome() == Outcome.OUTCOME_ERROR,
              fields));
    } else if (job.getState() == JobState.JOB_STATE_RUNNING && job.getAttempt() == 1) {
      tracing.record(
          new Tracing.Ended(
              job.getId(), List.of("queued"), "queued", created, clock.instant(), false, Map.of()));
    }
    fields.put("job", job.getId());
    LogFields.with(fields, () -> LOG.info("Job {} {}", job.getId(), describe(job)));
  }

  private static String describe(Job job) {
    return job.hasFinishedAt()
        ? "finished: " + Labels.of(job.getOutcome())
        : job.getState() == JobState.JOB_STATE_RUNNING
            ? "is leased to a runner, as attempt " + job.getAttempt()
            : job.getAttempt() == 0
                ? "is queued"
                : "is queued again, since attempt " + job.getAttempt() + " was lost";
  }
}
