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
 * @param runnerId the runner that may report on the latest attempt, if any may
 * @param lastEvent the number of that attempt's last stored event
 */
record StoredJob(
    long position,
    Job job,
    Caller caller,
    Instant deadline,
    Optional<String> runnerId,
    long lastEvent) {

  StoredJob with(Job changed) {
    return new StoredJob(position, changed, caller, deadline, runnerId, lastEvent);
  }

  StoredJob afterEvent(Job changed, long sequence) {
    return new StoredJob(position, changed, caller, deadline, runnerId, sequence);
  }

  StoredJob leasedTo(Runner runner, Job changed) {
    return new StoredJob(position, changed, caller, deadline, Optional.of(runner.id()), 0);
  }

  /** Takes the job away from its runner. */
  StoredJob fenced(Job changed) {
    return new StoredJob(position, changed, caller, deadline, Optional.empty(), 0);
  }

  AttemptId attempt() {
    return AttemptId.newBuilder().setJobId(job.getId()).setNumber(job.getAttempt()).build();
  }

  boolean isHeldBy(Runner runner, AttemptId attempt) {
    return runnerId.equals(Optional.of(runner.id())) && attempt.getNumber() == job.getAttempt();
  }
}
