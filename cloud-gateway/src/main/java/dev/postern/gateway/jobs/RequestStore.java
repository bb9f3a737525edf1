package dev.postern.gateway.jobs;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Runner;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.support.database.Database;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The SQL of requests for held artifacts. */
public record RequestStore(Database database) {
  void insert(Caller caller, ReleaseRequest request, Instant now) {
    database.update(
        "INSERT INTO release_requests (id, job_id, tenant, owner, artifacts, created_at, pending, request) VALUES (?, ?, ?, ?, ?, ?, 1, ?)",
        request.getId(),
        request.getJobId(),
        caller.tenant(),
        caller.id(),
        request.getArtifactsCount(),
        now.toEpochMilli(),
        request.toByteArray());
  }

  /** The artifacts of a job that this caller has asked for. */
  Set<String> askedBy(Caller caller, String job) {
    return database
        .select(
            "SELECT request FROM release_requests WHERE job_id = ? AND owner = ?", job, caller.id())
        .list(byte[].class)
        .stream()
        .flatMap(
            stored -> Database.decode(ReleaseRequest.parser(), stored).getArtifactsList().stream())
        .collect(Collectors.toSet());
  }

  /**
   * How many artifacts the tenant has asked for since then, or with an {@code owner}, that caller.
   */
  int countSince(Instant start, String tenant, String owner) {
    return database
        .select(
            "SELECT coalesce(sum(artifacts), 0) FROM release_requests WHERE tenant = ? AND created_at > ? AND ? IN ('', owner)",
            tenant,
            start.toEpochMilli(),
            owner)
        .one(Integer.class);
  }

  /** Oldest first, of one tenant or of all. */
  public ListMultimap<String, ReleaseRequest> pendingByRunner(Optional<String> tenant) {
    ListMultimap<String, ReleaseRequest> pending = ArrayListMultimap.create();
    database
        .select(
            "SELECT runner_id, request FROM release_requests CROSS JOIN jobs WHERE pending = 1 AND jobs.id = job_id AND runner_id IS NOT NULL"
                + (tenant.isPresent() ? " AND release_requests.tenant = ?" : "")
                + " ORDER BY created_at",
            tenant.stream().toArray())
        .list((row, _) ->
            Map.entry(row.getString(1), Database.decode(ReleaseRequest.parser(), row.getBytes(2))))
        .forEach(each -> pending.put(each.getKey(), each.getValue()));
    return pending;
  }

  public void received(Runner runner, String id) {
    database.update(
        "UPDATE release_requests SET pending = 0 WHERE id = ? AND EXISTS (SELECT 1 FROM jobs WHERE jobs.id = job_id AND runner_id = ?)",
        id,
        runner.id());
  }

  /** A runner that was restored from a backup has forgotten who asked since. */
  public void sendAgainTo(Runner runner) {
    database.update(
        "UPDATE release_requests SET pending = 1 WHERE pending = 0 AND job_id IN (SELECT id FROM jobs WHERE holds = 1 AND runner_id = ?)",
        runner.id());
  }

  /** For a job that holds nothing any more. */
  void close(String job) {
    database.update(
        "UPDATE release_requests SET pending = 0 WHERE job_id = ? AND pending = 1", job);
  }
}
