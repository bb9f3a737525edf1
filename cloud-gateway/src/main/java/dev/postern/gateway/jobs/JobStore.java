package dev.postern.gateway.jobs;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CompileTimeConstant;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Runner;
import dev.postern.proto.JobSpec;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.support.Signal;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.storage.Database;
import dev.postern.support.storage.SecretBox;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The SQL of jobs, and word of their changes. */
public final class JobStore {
  private static final int SIGNALS = 256;

  private final Database database;
  private final SecretBox secrets;
  private final Signal dispatchable = new Signal();
  private final List<Signal> changes = Stream.generate(Signal::new).limit(SIGNALS).toList();

  public JobStore(Database database, SecretBox secrets) {
    this.database = database;
    this.secrets = secrets;
  }

  /** Raised when there may be something to tell a runner. */
  public Signal dispatchable() {
    return dispatchable;
  }

  /** Raised when this job changes, and now and then when another does. */
  Signal changes(String jobId) {
    return changes.get(Math.floorMod(jobId.hashCode(), SIGNALS));
  }

  @CanIgnoreReturnValue
  <T> T transaction(Supplier<T> work) {
    return database.transaction(_ -> work.get());
  }

  record Idempotency(String key, String requestDigest) {}

  void insert(
      Job job, Caller caller, JobSpec spec, Instant deadline, Optional<Idempotency> idempotency) {
    database.write(handle -> {
      handle.execute(
          """
          INSERT INTO jobs (id, tenant, pool, caller, idempotency_key, request_digest, state, deadline, snapshot)
          VALUES (?, ?, ?, ?, ?, ?, 'queued', ?, ?)\
          """,
          job.getId(),
          caller.tenant(),
          job.getPool(),
          caller.name(),
          idempotency.map(Idempotency::key).orElse(null),
          idempotency.map(Idempotency::requestDigest).orElse(null),
          deadline.toEpochMilli(),
          job.toByteArray());
      handle.execute(
          "INSERT INTO job_specs (job_id, sealed) VALUES (?, ?)",
          job.getId(),
          secrets.seal(spec.toByteArray(), job.getId()));
      handle.afterCommit(dispatchable::raise);
    });
  }

  void update(StoredJob stored) {
    Job job = stored.job();
    database.write(handle -> {
      handle.execute(
          "UPDATE jobs SET state = ?, finished_at = ?, runner_id = ?, last_event = ?, snapshot = ? WHERE id = ?",
          Labels.of(job.getState()),
          job.hasFinishedAt() ? Times.toInstant(job.getFinishedAt()).toEpochMilli() : null,
          stored.runnerId().orElse(null),
          stored.lastEvent(),
          job.toByteArray(),
          job.getId());
      if (job.getState() == JobState.JOB_STATE_FINISHED) {
        handle.execute("DELETE FROM job_specs WHERE job_id = ?", job.getId());
      }
      handle.afterCommit(changes(job.getId())::raise);
      if (job.getState() != JobState.JOB_STATE_RUNNING || job.getCancelRequested()) {
        handle.afterCommit(dispatchable::raise);
      }
    });
  }

  void extendLease(String jobId, Instant until) {
    database.write(handle ->
        handle.execute(
            "UPDATE jobs SET lease_until = ? WHERE id = ?", until.toEpochMilli(), jobId));
  }

  void delete(String jobId) {
    database.write(handle -> handle.execute("DELETE FROM jobs WHERE id = ?", jobId));
  }

  JobSpec spec(String jobId) {
    byte[] sealed =
        database.read(handle ->
            handle
                .select("SELECT sealed FROM job_specs WHERE job_id = ?", jobId)
                .mapTo(byte[].class)
                .one());
    return Database.decode(JobSpec.parser(), secrets.open(sealed, jobId));
  }

  Optional<StoredJob> find(String id) {
    return select("id = ?", id).stream().findFirst();
  }

  Optional<StoredJob> findByKey(String tenant, String key) {
    return select("tenant = ? AND idempotency_key = ?", tenant, key).stream().findFirst();
  }

  boolean wasMadeBy(String jobId, Idempotency idempotency) {
    return !select("id = ? AND request_digest = ?", jobId, idempotency.requestDigest()).isEmpty();
  }

  List<StoredJob> page(String tenant, long before, int size) {
    return select(
        "tenant = ? AND position < ? ORDER BY position DESC LIMIT ?", tenant, before, size);
  }

  public int count(String state) {
    return database.read(handle ->
        handle
            .select("SELECT count(*) FROM jobs WHERE state = ?", state)
            .mapTo(Integer.class)
            .one());
  }

  int queued(String tenant) {
    return database.read(handle ->
        handle
            .select("SELECT count(*) FROM jobs WHERE state = 'queued' AND tenant = ?", tenant)
            .mapTo(Integer.class)
            .one());
  }

  Optional<StoredJob> nextFor(Runner runner, Instant now) {
    return select(
            "state = 'queued' AND tenant = ? AND pool = ? AND deadline > ? ORDER BY position LIMIT 1",
            runner.tenant(),
            runner.pool(),
            now.toEpochMilli())
        .stream()
        .findFirst();
  }

  List<StoredJob> runningOn(Runner runner) {
    return select("runner_id = ? AND state = 'running'", runner.id());
  }

  List<StoredJob> queuedPast(Instant now) {
    return select("state = 'queued' AND deadline <= ?", now.toEpochMilli());
  }

  List<StoredJob> leasedOnlyUntil(Instant now) {
    return select("state = 'running' AND lease_until <= ?", now.toEpochMilli());
  }

  List<StoredJob> finishedBefore(Instant time, int limit) {
    return select("finished_at < ? LIMIT ?", time.toEpochMilli(), limit);
  }

  private List<StoredJob> select(@CompileTimeConstant String condition, Object... values) {
    return database.read(handle ->
        handle
            .select("SELECT * FROM jobs WHERE " + condition, values)
            .map((row, _) ->
                new StoredJob(
                    row.getLong("position"),
                    Database.decode(Job.parser(), row.getBytes("snapshot")),
                    new Caller(row.getString("tenant"), row.getString("caller")),
                    Instant.ofEpochMilli(row.getLong("deadline")),
                    Optional.ofNullable(row.getString("runner_id")),
                    row.getLong("last_event")))
            .list());
  }
}
