package dev.postern.gateway.jobs;

import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Names;
import dev.postern.gateway.artifacts.Blobs;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.Finding;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Waiting;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.api.ListJobsResponse;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.Ids;
import dev.postern.support.Signal;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.document.Violation;
import dev.postern.support.job.SpecRules;
import dev.postern.support.storage.Digests;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** What callers may do. Both APIs are thin layers over this, and errors are gRPC statuses. */
public final class Jobs {
  private static final int MAX_QUEUED_PER_TENANT = 10_000;
  private static final int MAX_LABEL = 200;
  private static final int DEFAULT_PAGE = 50;
  private static final int MAX_PAGE = 200;
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

  /** Another process may share the database, and raises no signal here. */
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

  /** Receives a job's snapshots. */
  public interface Watcher {
    void changed(Job job) throws IOException, InterruptedException;
  }

  /** A released artifact and where its bytes are. */
  public record Download(Artifact artifact, Path file) {}

  private final JobStore store;
  private final Blobs blobs;
  private final BiPredicate<String, String> isOnline;
  private final Duration queueTimeout;
  private final InstantSource clock;

  /** {@code isOnline} takes a tenant and a pool. */
  public Jobs(
      JobStore store,
      Blobs blobs,
      BiPredicate<String, String> isOnline,
      Duration queueTimeout,
      InstantSource clock) {
    this.store = store;
    this.blobs = blobs;
    this.isOnline = isOnline;
    this.queueTimeout = queueTimeout;
    this.clock = clock;
  }

  /** The first thing that is wrong with a request. */
  public static Optional<Violation> check(SubmitJobRequest request) {
    if (!request.getPool().isEmpty() && !Names.isValid(request.getPool())) {
      return Optional.of(new Violation("pool", Names.RULE));
    }
    if (request.getTitle().length() > MAX_LABEL
        || request.getIdempotencyKey().length() > MAX_LABEL) {
      return Optional.of(
          new Violation(
              request.getTitle().length() > MAX_LABEL ? "title" : "idempotencyKey",
              "may have at most " + MAX_LABEL + " characters"));
    }
    return SpecRules.check(request.getSpec());
  }

  public Job submit(Caller caller, SubmitJobRequest request) {
    check(request)
        .ifPresent(violation -> {
          throw error(Status.INVALID_ARGUMENT, violation.describe());
        });
    Optional<JobStore.Idempotency> idempotency =
        Optional.of(request.getIdempotencyKey())
            .filter(key -> !key.isEmpty())
            .map(key -> new JobStore.Idempotency(key, digest(request)));
    return show(
        caller,
        store.transaction(() ->
            idempotency
                .flatMap(given -> earlier(caller, given))
                .orElseGet(() -> enqueue(caller, request, idempotency))));
  }

  /** Leaves out the secrets' values, which the digest would otherwise let one guess at. */
  private static String digest(SubmitJobRequest request) {
    SubmitJobRequest.Builder comparable = request.toBuilder();
    comparable.getSpecBuilder().clearSecrets();
    request.getSpec().getSecretsMap().keySet().stream()
        .sorted()
        .forEach(name -> comparable.getSpecBuilder().putSecrets(name, ""));
    comparable
        .getSpecBuilder()
        .getSettingsBuilder()
        .clearEnv()
        .putAllEnv(new TreeMap<>(request.getSpec().getSettings().getEnvMap()));
    return Digests.of(comparable.build().toByteArray());
  }

  private Optional<Job> earlier(Caller caller, JobStore.Idempotency idempotency) {
    Optional<Job> job = store.findByKey(caller.tenant(), idempotency.key()).map(StoredJob::job);
    if (job.isPresent() && !store.wasMadeBy(job.get().getId(), idempotency)) {
      throw error(Status.ALREADY_EXISTS, "this idempotency key was used for a different request");
    }
    return job;
  }

  private Job enqueue(
      Caller caller, SubmitJobRequest request, Optional<JobStore.Idempotency> idempotency) {
    if (store.queued(caller.tenant()) >= MAX_QUEUED_PER_TENANT) {
      throw error(
          Status.RESOURCE_EXHAUSTED,
          "the tenant has " + MAX_QUEUED_PER_TENANT + " jobs queued, which is the limit");
    }
    JobSpec spec = request.getSpec();
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    Job job =
        Job.newBuilder()
            .setId(Ids.next())
            .setTitle(request.getTitle())
            .setPool(request.getPool().isEmpty() ? Names.DEFAULT_POOL : request.getPool())
            .setSource(spec.getSource())
            .setState(JobState.JOB_STATE_QUEUED)
            .setCreatedAt(Times.toProto(now))
            .build();
    store.insert(
        job,
        caller,
        spec,
        now.plus(spec.hasTimeout() ? Times.toDuration(spec.getTimeout()) : queueTimeout),
        idempotency);
    return job;
  }

  public Job get(Caller caller, String id) {
    return show(caller, owned(caller, id).job());
  }

  public ListJobsResponse list(Caller caller, ListJobsRequest request) {
    if (request.getPageSize() < 0 || request.getPageSize() > MAX_PAGE) {
      throw error(Status.INVALID_ARGUMENT, "pageSize must be between 1 and " + MAX_PAGE);
    }
    int size = request.getPageSize() == 0 ? DEFAULT_PAGE : request.getPageSize();
    // The token is a job's id, since a position would tell one tenant how busy the others are.
    long before =
        request.getPageToken().isEmpty()
            ? Long.MAX_VALUE
            : find(caller, request.getPageToken())
                .orElseThrow(
                    () -> error(Status.INVALID_ARGUMENT, "pageToken is not from an earlier page"))
                .position();
    List<StoredJob> found = store.page(caller.tenant(), before, size + 1);
    ListJobsResponse.Builder page = ListJobsResponse.newBuilder();
    found.stream()
        .limit(size)
        .forEach(stored ->
            page.addJobs(
                show(caller, stored.job().toBuilder().clearFindings().clearArtifacts().build())));
    return page.setNextPageToken(found.size() > size ? found.get(size - 1).job().getId() : "")
        .build();
  }

  public void watch(Caller caller, String id, Watcher watcher)
      throws IOException, InterruptedException {
    Signal changes = store.changes(id);
    Job sent = Job.getDefaultInstance();
    Instant sentAt = Instant.MIN;
    while (true) {
      long seen = changes.count();
      Job job = get(caller, id);
      if (!job.equals(sent) || clock.instant().minus(KEEP_ALIVE).isAfter(sentAt)) {
        watcher.changed(job);
        sent = job;
        sentAt = clock.instant();
      }
      if (job.getState() == JobState.JOB_STATE_FINISHED) {
        return;
      }
      changes.await(seen, LOOK_AGAIN);
    }
  }

  public Job cancel(Caller caller, String id) {
    return show(
        caller,
        store.transaction(() -> {
          StoredJob stored = owned(caller, id);
          Job job = Transitions.cancelled(stored.job(), clock.instant());
          store.update(stored.with(job));
          return job;
        }));
  }

  public Download artifact(Caller caller, String jobId, String idOrName) {
    Artifact artifact =
        owned(caller, jobId).job().getArtifactsList().stream()
            .filter(each ->
                !idOrName.isEmpty()
                    && (each.getId().equals(idOrName) || each.getName().equals(idOrName)))
            .findFirst()
            .orElseThrow(() -> error(Status.NOT_FOUND, "the job has no such artifact"));
    if (artifact.getDecision() != Decision.DECISION_RELEASED) {
      throw error(
          Status.FAILED_PRECONDITION,
          "the artifact has not left the runner: it is " + Labels.of(artifact.getDecision()));
    }
    return new Download(artifact, blobs.file(jobId, artifact.getSha256()));
  }

  /** Adds what is true only at the time of reading. */
  private Job show(Caller caller, Job job) {
    Job.Builder shown = job.toBuilder();
    if (job.getState() == JobState.JOB_STATE_QUEUED) {
      shown.setWaiting(
          isOnline.test(caller.tenant(), job.getPool())
              ? Waiting.WAITING_FULL
              : Waiting.WAITING_OFFLINE);
    }
    Map<String, String> names = new HashMap<>();
    job.getArtifactsList().stream()
        .filter(each -> !each.getName().isEmpty())
        .forEach(each -> names.put(each.getId(), each.getName()));
    for (Finding.Builder finding : shown.getFindingsBuilderList()) {
      List<String> evidence =
          finding.getEvidenceList().stream().map(id -> names.getOrDefault(id, id)).toList();
      finding.clearEvidence().addAllEvidence(evidence);
    }
    return shown.build();
  }

  private StoredJob owned(Caller caller, String id) {
    return find(caller, id).orElseThrow(() -> error(Status.NOT_FOUND, "there is no such job"));
  }

  private Optional<StoredJob> find(Caller caller, String id) {
    return store.find(id).filter(stored -> stored.caller().tenant().equals(caller.tenant()));
  }

  private static StatusRuntimeException error(Status status, String message) {
    return status.withDescription(message).asRuntimeException();
  }
}
