package dev.postern.gateway.jobs;

import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Runner;
import dev.postern.proto.api.Job;
import dev.postern.proto.tunnel.AttemptId;
import java.time.Instant;
import java.util.Optional;

/**
 * A job with what only the gateway knows of it.
 *
 * @param caller who submitted it, without scopes
 * @param runnerId the runner that may report on the latest attempt, if any may
 * @param lastEvent the number of that attempt's last stored event
 * @param begun the attempts that a runner has acknowledged
 */
public record StoredJob(
    long position,
    Job job,
    Caller caller,
    Instant deadline,
    Optional<String> runnerId,
    long lastEvent,
    int begun) {

  StoredJob with(Job changed) {
    return new StoredJob(position, changed, caller, deadline, runnerId, lastEvent, begun);
  }

  StoredJob afterEvent(long sequence) {
    return new StoredJob(
        position, job, caller, deadline, runnerId, sequence, sequence == 1 ? begun + 1 : begun);
  }

  StoredJob leasedTo(Runner runner, Job changed) {
    return new StoredJob(position, changed, caller, deadline, Optional.of(runner.id()), 0, begun);
  }

  /** Takes the job away from its runner. */
  StoredJob fenced(Job changed) {
    return new StoredJob(position, changed, caller, deadline, Optional.empty(), 0, begun);
  }

  AttemptId attempt() {
    return attemptOf(job);
  }

  static AttemptId attemptOf(Job job) {
    return AttemptId.newBuilder().setJobId(job.getId()).setNumber(job.getAttempt()).build();
  }

  boolean isHeldBy(Runner runner, AttemptId attempt) {
    return runnerId.equals(Optional.of(runner.id())) && attempt.getNumber() == job.getAttempt();
  }
}
