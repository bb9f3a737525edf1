package dev.postern.gateway.jobs;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CompileTimeConstant;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Runner;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.gateway.webhooks.WebhookQueue;
import dev.postern.proto.Decision;
import dev.postern.proto.JobSpec;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.database.Database;
import dev.postern.support.job.Capabilities;
import dev.postern.support.job.Sources;
import dev.postern.support.page.ReportText;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.SecretBox;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The SQL of jobs. A job is changed only under its row's lock, and those of several are taken in
 * the order of their ids.
 */
public record JobStore(
    Database database,
    SecretBox secrets,
    ChangeNotifier notifier,
    WebhookQueue webhooks,
    JobObserver observer) {
  private static final int BATCH = 200;
  private static final Pattern ID = Pattern.compile("[a-z0-9]{1,36}");

  record Idempotency(String key, String requestDigest) {}

  public StepStore steps() {
    return new StepStore(database, secrets);
  }

  public RequestStore requests() {
    return new RequestStore(database);
  }

  AttestationStore attestations() {
    return new AttestationStore(database);
  }

  LiveLogStore liveLogs() {
    return new LiveLogStore(database);
  }

  public CheckStore checks() {
    return new CheckStore(database);
  }

  @CanIgnoreReturnValue
  <T> T transaction(Supplier<T> work) {
    return database.transaction(_ -> work.get());
  }

  void insert(
      Job job, Caller caller, JobSpec spec, Instant deadline, Optional<Idempotency> idempotency) {
    database.write(handle -> {
      // A job queues after its repository's last, and behind at most one of each other repository.
      long turn =
          Math.max(
              turn("min(turn)", "", caller.tenant(), job.getPool()),
              turn(
                  "max(turn) + 1",
                  " AND repository = ?",
                  caller.tenant(),
                  job.getPool(),
                  repository(job)));
      handle.execute(
          """
          INSERT INTO jobs (id, tenant, pool, caller, owner, repository, ref, needs, turn, idempotency_key, request_digest, state, deadline, snapshot)
          VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued', ?, ?)\
          """,
          job.getId(),
          caller.tenant(),
          job.getPool(),
          caller.name(),
          caller.id(),
          repository(job),
          ref(job),
          String.join(" ", Capabilities.neededBy(spec)),
          turn,
          idempotency.map(Idempotency::key).orElse(null),
          idempotency.map(Idempotency::requestDigest).orElse(null),
          deadline.toEpochMilli(),
          job.toByteArray());
      handle.execute(
          "INSERT INTO job_specs (job_id, sealed) VALUES (?, ?)",
          job.getId(),
          secrets.seal(spec.toByteArray(), job.getId()));
      notifier.tenantChanged(caller.tenant());
      StoredJob stored = find(job.getId()).orElseThrow();
      handle.afterCommit(() -> observer.changed(Optional.empty(), stored));
    });
  }

  void keepRequest(String jobId, SubmitJobRequest request) {
    database.update(
        "INSERT INTO job_requests (job_id, sealed) VALUES (?, ?)",
        jobId,
        secrets.seal(request.toByteArray(), jobId + "/request"));
  }

  Optional<SubmitJobRequest> request(String jobId) {
    return database
        .select("SELECT sealed FROM job_requests WHERE job_id = ?", jobId)
        .find(byte[].class)
        .map(sealed ->
            Database.decode(SubmitJobRequest.parser(), secrets.open(sealed, jobId + "/request")));
  }

  boolean hasRequest(String jobId) {
    return database
        .select("SELECT job_id FROM job_requests WHERE job_id = ?", jobId)
        .find(String.class)
        .isPresent();
  }

  void keepFor(String jobId, String runnerId) {
    database.update("UPDATE jobs SET only_runner = ? WHERE id = ?", runnerId, jobId);
  }

  private long turn(
      @CompileTimeConstant String which, @CompileTimeConstant String more, Object... values) {
    return database
        .select(
            "SELECT coalesce("
                + which
                + ", 0) FROM jobs WHERE state = 'queued' AND tenant = ? AND pool = ?"
                + more,
            values)
        .one(Long.class);
  }

  private static String repository(Job job) {
    return Digests.of(Sources.name(job.getSource()));
  }

  private static String ref(Job job) {
    return Sources.refName(job.getSource().getGit().getRef());
  }

  /** Also tells whoever should hear of the change, in the same transaction. */
  void update(StoredJob before, StoredJob after) {
    Job job = after.job();
    String tenant = after.caller().tenant();
    database.write(handle -> {
      handle.execute(
          "UPDATE jobs SET state = ?, finished_at = ?, runner_id = ?, last_event = ?, begun = ?, holds = ?, snapshot = ? WHERE id = ?",
          Labels.of(job.getState()),
          job.hasFinishedAt() ? Times.toInstant(job.getFinishedAt()).toEpochMilli() : null,
          after.runnerId().orElse(null),
          after.lastEvent(),
          after.begun(),
          job.hasFinishedAt() && !ReportText.held(job).isEmpty() ? 1 : 0,
          job.toByteArray(),
          job.getId());
      if (job.hasFinishedAt() && !before.job().hasFinishedAt()) {
        handle.execute("DELETE FROM job_specs WHERE job_id = ?", job.getId());
        steps().close(job.getId());
        webhooks.add(tenant, "job.finished", Transitions.summary(job));

      } else if (job.hasFinishedAt()) {
        job.getArtifactsList().stream()
            .filter(each -> each.getDecision() != Decision.DECISION_HELD)
            .filter(each -> !before.job().getArtifactsList().contains(each))
            .forEach(decided ->
                webhooks.add(
                    tenant,
                    "artifact.decided",
                    Transitions.summary(job).toBuilder().addArtifacts(decided).build()));
      }
      liveLogs().deleteClosed(before.job(), job);
      handle.afterCommit(() -> observer.changed(Optional.of(before), after));
      // A fix has no check run, and is shown on its review's.
      checks().jobChanged(job.getFixOf().isEmpty() ? job.getId() : job.getFixOf());
      notifier.jobChanged(job.getId());
      if ((job.getState() != before.job().getState()
              && job.getState() != JobState.JOB_STATE_RUNNING)
          || job.getCancelRequested() != before.job().getCancelRequested()
          || job.getOpenedValue() != before.job().getOpenedValue()) {
        notifier.tenantChanged(tenant);
      }
    });
  }

  void extendLease(String jobId, Instant until) {
    database.update("UPDATE jobs SET lease_until = ? WHERE id = ?", until.toEpochMilli(), jobId);
  }

  void delete(String jobId) {
    database.write(handle -> {
      handle.execute("DELETE FROM jobs WHERE id = ?", jobId);
      notifier.jobChanged(jobId);
    });
  }

  JobSpec spec(String jobId) {
    byte[] sealed =
        database.select("SELECT sealed FROM job_specs WHERE job_id = ?", jobId).one(byte[].class);
    return Database.decode(JobSpec.parser(), secrets.open(sealed, jobId));
  }

  Set<String> needs(String jobId) {
    return Capabilities.parse(
        database
            .select("SELECT needs FROM jobs WHERE id = ?", jobId)
            .find(String.class)
            .orElse(""));
  }

  Optional<StoredJob> find(String id) {
    return byId(id, "");
  }

  Optional<StoredJob> lock(String id) {
    return byId(id, database.locking());
  }

  private Optional<StoredJob> byId(String id, String locking) {
    return ID.matcher(id).matches()
        ? select("id = ?" + locking, id).stream().findFirst()
        : Optional.empty();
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
    return database.select("SELECT count(*) FROM jobs WHERE state = ?", state).one(Integer.class);
  }

  int count(String state, String tenant) {
    return database
        .select("SELECT count(*) FROM jobs WHERE state = ? AND tenant = ?", state, tenant)
        .one(Integer.class);
  }

  /**
   * Locks the first job that the runner can do, passing over any that another replica is taking.
   */
  Optional<StoredJob> nextFor(Runner runner, Set<String> capabilities, Instant now) {
    List<String> beyond =
        capabilities.containsAll(Capabilities.ALL)
            ? List.of()
            : database
                .select(
                    "SELECT DISTINCT needs FROM jobs WHERE state = 'queued' AND tenant = ? AND pool = ?",
                    runner.tenant(),
                    runner.pool())
                .list(String.class)
                .stream()
                .filter(needs -> !capabilities.containsAll(Capabilities.parse(needs)))
                .toList();
    return select(
            "state = 'queued' AND tenant = ? AND pool = ? AND deadline > ? AND only_runner IN ('', ?)"
                + (beyond.isEmpty()
                    ? ""
                    : " AND needs NOT IN (?" + ", ?".repeat(beyond.size() - 1) + ")")
                + " ORDER BY turn, position LIMIT 1"
                + database.skippingLocked(),
            Stream.concat(
                    Stream.of(runner.tenant(), runner.pool(), now.toEpochMilli(), runner.id()),
                    beyond.stream())
                .toArray())
        .stream()
        .findFirst();
  }

  List<StoredJob> running(Optional<String> tenant) {
    return select(
        "state = 'running'" + (tenant.isPresent() ? " AND tenant = ?" : ""),
        tenant.stream().toArray());
  }

  List<StoredJob> unfinished() {
    return select("state IN ('queued', 'running')");
  }

  /** The finished jobs that have an artifact held at this runner. */
  List<StoredJob> holdingAt(Runner runner) {
    return select("holds = 1 AND runner_id = ?", runner.id());
  }

  List<StoredJob> lockHoldingAtRevokedRunners() {
    return select(
        "holds = 1 AND runner_id IN (SELECT id FROM runners WHERE revoked_at > 0) LIMIT ?"
            + database.skippingLocked(),
        BATCH);
  }

  /** When the job that has been queued longest was submitted. */
  public Optional<Instant> oldestQueued() {
    return select("position = (SELECT min(position) FROM jobs WHERE state = 'queued')").stream()
        .findFirst()
        .map(stored -> Times.toInstant(stored.job().getCreatedAt()));
  }

  List<Leases.Pool> poolsWithQueue(Optional<String> tenant) {
    return database
        .select(
            "SELECT DISTINCT tenant, pool FROM jobs WHERE state = 'queued'"
                + (tenant.isPresent() ? " AND tenant = ?" : ""),
            tenant.stream().toArray())
        .list((row, _) -> new Leases.Pool(row.getString(1), row.getString(2)));
  }

  boolean hasQueue(Leases.Pool pool) {
    return !database
        .select(
            "SELECT id FROM jobs WHERE state = 'queued' AND tenant = ? AND pool = ? LIMIT 1",
            pool.tenant(),
            pool.name())
        .list(String.class)
        .isEmpty();
  }

  List<StoredJob> runningOn(Runner runner) {
    return select("runner_id = ? AND state = 'running'", runner.id());
  }

  List<StoredJob> lockRunningOn(Runner runner) {
    return select(
        "runner_id = ? AND state = 'running' ORDER BY id" + database.locking(), runner.id());
  }

  /** Locks the jobs for the same pool, repository and ref that have not finished. */
  List<StoredJob> unfinishedLike(String tenant, Job job) {
    return select(
        "state IN ('queued', 'running') AND tenant = ? AND pool = ? AND repository = ? AND ref = ? ORDER BY id"
            + database.locking(),
        tenant,
        job.getPool(),
        repository(job),
        ref(job));
  }

  List<StoredJob> lockQueuedPast(Instant now) {
    return select(
        "state = 'queued' AND deadline <= ? LIMIT ?" + database.skippingLocked(),
        now.toEpochMilli(),
        BATCH);
  }

  List<StoredJob> lockLeasedOnlyUntil(Instant now) {
    return select(
        "state = 'running' AND lease_until <= ? LIMIT ?" + database.skippingLocked(),
        now.toEpochMilli(),
        BATCH);
  }

  /**
   * The ids of some jobs that are past their tenant's retention or the default, or whose tenant is
   * deleted.
   */
  List<String> due(Instant now, Optional<Duration> byDefault) {
    List<String> ofDeleted =
        database
            .select(
                "SELECT id FROM tenants CROSS JOIN jobs WHERE deleted = 1 AND jobs.tenant = tenants.name LIMIT ?",
                BATCH)
            .list(String.class);
    List<String> old =
        database
            .select(
                "SELECT id FROM tenants CROSS JOIN jobs WHERE jobs.tenant = tenants.name AND finished_at < ? - CASE WHEN retention > 0 THEN retention ELSE ? END LIMIT ?",
                now.toEpochMilli(),
                byDefault.map(Duration::toMillis).orElse(now.toEpochMilli()),
                BATCH)
            .list(String.class);
    return Stream.concat(ofDeleted.stream(), old.stream()).toList();
  }

  private List<StoredJob> select(String condition, Object... values) {
    return database
        .select("SELECT * FROM jobs WHERE " + condition, values)
        .list((row, _) ->
            new StoredJob(
                row.getLong("position"),
                Database.decode(Job.parser(), row.getBytes("snapshot")),
                Caller.owner(
                    row.getString("tenant"), row.getString("caller"), row.getString("owner")),
                Instant.ofEpochMilli(row.getLong("deadline")),
                Optional.ofNullable(row.getString("runner_id")),
                row.getLong("last_event"),
                row.getInt("begun")));
  }
}
