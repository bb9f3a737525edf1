package dev.postern.controller.admission;

import dev.postern.proto.agent.Workload;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.database.Database;
import dev.postern.support.job.JobFailure;
import java.time.Duration;
import java.time.InstantSource;

/**
 * What each profile's jobs have used in the last hour. It is on disk, so a restart gives nothing
 * back.
 */
public record HourlyQuotas(Database database, InstantSource clock) {
  private static final Duration WINDOW = Duration.ofHours(1);

  /** Throws if the work does not fit beside the other attempts'. */
  public void check(Profile profile, AttemptId attempt, Workload work) throws JobFailure {
    String query =
        "SELECT total(steps), total(verdicts) FROM usage WHERE profile = ? AND charged_at > ? AND NOT (job_id = ? AND number = ?)";
    long since = clock.millis() - WINDOW.toMillis();
    Workload.Builder used =
        database
            .select(query, profile.name(), since, attempt.getJobId(), attempt.getNumber())
            .one((row, _) ->
                Workload.newBuilder().setSteps(row.getInt(1)).setVerdicts(row.getInt(2)));
    profile.limits().check(work, used.build());
  }

  /** Safe to repeat for an attempt. */
  public synchronized void charge(Profile profile, AttemptId attempt, Workload work)
      throws JobFailure {
    check(profile, attempt, work);
    record(profile, attempt, work);
  }

  /** The whole of the attempt's work so far. */
  public void record(Profile profile, AttemptId attempt, Workload work) {
    database.write(handle -> {
      handle.execute("DELETE FROM usage WHERE charged_at <= ?", clock.millis() - WINDOW.toMillis());
      handle.execute(
          "INSERT OR REPLACE INTO usage (job_id, number, profile, charged_at, steps, verdicts) VALUES (?, ?, ?, ?, ?, ?)",
          attempt.getJobId(),
          attempt.getNumber(),
          profile.name(),
          clock.millis(),
          work.getSteps(),
          work.getVerdicts());
    });
  }
}
