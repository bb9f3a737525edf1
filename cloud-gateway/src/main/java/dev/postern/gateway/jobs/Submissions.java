package dev.postern.gateway.jobs;

import com.google.common.base.Ascii;
import dev.postern.document.Times;
import dev.postern.document.Violation;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Names;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.artifacts.Snapshots;
import dev.postern.gateway.repositories.LoginSecrets;
import dev.postern.gateway.repositories.Repositories;
import dev.postern.proto.JobSpec;
import dev.postern.proto.PullRequest;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.admin.Tenant;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.Statuses;
import dev.postern.support.job.Sources;
import dev.postern.support.job.SpecRules;
import dev.postern.support.page.ReportText;
import dev.postern.support.storage.Digests;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.TreeMap;

/** Puts jobs in the queue. */
public record Submissions(
    JobStore store,
    Snapshots snapshots,
    Tenants tenants,
    Repositories repositories,
    Duration queueTimeout,
    InstantSource clock) {
  private static final int MAX_LABEL = 200;

  /** Only one runner can take such a fix, and its session may be what fills it. */
  private static final Duration BESIDE_A_SESSION = Duration.ofMinutes(10);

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
    if (request.getIdempotencyKey().contains("\0")) {
      return Optional.of(new Violation("idempotencyKey", "holds a NUL character"));
    }
    return SpecRules.check(request.getSpec());
  }

  /**
   * A limited caller may name only its own uploads, since another may hold another repository's
   * code.
   */
  StoredJob submit(Caller caller, SubmitJobRequest asked) {
    return submit(caller, asked, caller.isLimited() ? caller.id() : "");
  }

  private StoredJob submit(Caller caller, SubmitJobRequest asked, String uploader) {
    SubmitJobRequest request = SignedRequests.unpack(asked);
    requireValid(request, "");
    Optional<JobStore.Idempotency> idempotency =
        Optional.of(request.getIdempotencyKey())
            .filter(key -> !key.isEmpty())
            .map(key -> new JobStore.Idempotency(key, digest(request)));
    return store.transaction(() -> {
      Tenant tenant = tenants.lock(caller.tenant());
      return idempotency
          .flatMap(given -> earlier(caller, given))
          .orElseGet(() -> enqueue(caller, tenant, request, idempotency, uploader));
    });
  }

  private static void requireValid(SubmitJobRequest request, String context) {
    check(request)
        .ifPresent(violation -> {
          throw Statuses.invalid(context + violation.describe());
        });
  }

  /** The same commit and request, under the repository's settings as they are now. */
  StoredJob again(
      Caller caller, StoredJob first, Optional<PullRequest> words, String idempotencyKey) {
    SubmitJobRequest.Builder request = repeatOf(first.job(), idempotencyKey);
    words.ifPresent(request.getSpecBuilder()::setPullRequest);
    return store.transaction(() -> {
      StoredJob stored =
          submit(caller.rerunning(first.caller()), request.build(), /* uploader= */ "");
      store.checks().copy(first.job().getId(), stored.job().getId());
      return stored;
    });
  }

  /**
   * Has the model settle what a review found. The fix gets the words that the review had, so an
   * issue that was edited since cannot steer it. While one fix is under way, asking again gives
   * that one.
   */
  StoredJob fix(Caller caller, String reviewId, String idempotencyKey) {
    return store.transaction(() -> {
      tenants.lock(caller.tenant());
      StoredJob review = Jobs.owned(caller, Scope.SCOPE_SUBMIT, store.lock(reviewId));
      FixStatus status = fixStatus(review.job());
      status
          .obstacle()
          .ifPresent(why -> {
            throw Statuses.failedPrecondition(why);
          });
      if (status.standing().isPresent()) {
        return store.find(review.job().getLatestFix()).orElseThrow();
      }
      SubmitJobRequest.Builder request = repeatOf(review.job(), idempotencyKey);
      request.setTitle(Ascii.truncate("Fix of " + ReportText.title(review.job()), MAX_LABEL, "…"));
      request.getSpecBuilder().getFixBuilder().setFindings(true);
      StoredJob queued = submit(caller, request.build(), /* uploader= */ "");
      if (!queued.job().getFixOf().isEmpty()) {
        return queued;
      }
      StoredJob fix = queued.with(queued.job().toBuilder().setFixOf(reviewId).build());
      store.update(queued, fix);
      store.update(
          review, review.with(review.job().toBuilder().setLatestFix(fix.job().getId()).build()));
      return fix;
    });
  }

  FixStatus fixStatus(Job review) {
    return new FixStatus(
        review,
        store.hasRequest(review.getId()),
        store.find(review.getLatestFix()).map(StoredJob::job));
  }

  private SubmitJobRequest.Builder repeatOf(Job earlier, String idempotencyKey) {
    SubmitJobRequest.Builder request =
        store
            .request(earlier.getId())
            .orElseThrow(() ->
                Statuses.failedPrecondition(
                    "the job cannot be run again from here, since the gateway does not keep fixes, sessions, signed jobs or jobs that brought secrets; submit it anew"))
            .toBuilder()
            .setIdempotencyKey(idempotencyKey)
            .clearSupersede();
    if (earlier.getSource().hasGit() && !earlier.getCommit().isEmpty()) {
      request.getSpecBuilder().getSourceBuilder().getGitBuilder().setCommit(earlier.getCommit());
    }
    return request;
  }

  /** Leaves out the secrets' values, which the digest would otherwise let one guess at. */
  private static String digest(SubmitJobRequest request) {
    SubmitJobRequest.Builder comparable = request.toBuilder();
    comparable.getSpecBuilder().clearSecrets().clearSignature();
    // They are read anew for each delivery of an event, and may have been edited between two.
    if (request.getSpec().hasPullRequest()) {
      comparable.getSpecBuilder().getPullRequestBuilder().clearIssues();
    }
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

  private Optional<StoredJob> earlier(Caller caller, JobStore.Idempotency idempotency) {
    Optional<StoredJob> stored = store.findByKey(caller.tenant(), idempotency.key());
    if (stored.isPresent() && !store.wasMadeBy(stored.get().job().getId(), idempotency)) {
      throw Statuses.alreadyExists("this idempotency key was used for a different request");
    }
    stored.ifPresent(first -> caller.require(Scope.SCOPE_SUBMIT, first.job()));
    return stored;
  }

  private StoredJob enqueue(
      Caller caller,
      Tenant tenant,
      SubmitJobRequest asked,
      Optional<JobStore.Idempotency> idempotency,
      String uploader) {
    SubmitJobRequest request = repositories.applyTo(caller, asked);
    if (asked.getSpec().hasSignature() && !isSameJob(request.getSpec(), asked.getSpec())) {
      // Leaving them out in silence could pass a review without the stored requirements.
      throw Statuses.failedPrecondition(
          "the repository has settings or secrets at the gateway, which cannot be added to a signed job; move them to postern.yaml and the runner's profile, or sign them with the job");
    }
    if (asked.getSpec().hasSignature()) {
      request = asked;
    } else if (!request.equals(asked)) {
      requireValid(request, "with the repository's settings, ");
    }
    JobSpec spec = request.getSpec();
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    Job job =
        Job.newBuilder()
            .setId(SignedRequests.idFor(spec))
            .setTitle(request.getTitle())
            .setPool(request.getPool().isEmpty() ? Names.DEFAULT_POOL : request.getPool())
            .setSource(spec.getSource())
            .setKind(Sources.kind(spec))
            .setState(JobState.JOB_STATE_QUEUED)
            .setCreatedAt(Times.toProto(now))
            .build();
    caller.require(Scope.SCOPE_SUBMIT, job);
    if (spec.hasSignature() && store.find(job.getId()).isPresent()) {
      throw Statuses.alreadyExists(
          "a job has this signed id already; sign the job anew, with another");
    }
    if (request.getSupersede()) {
      store.unfinishedLike(caller.tenant(), job).stream()
          .filter(older -> older.job().getKindValue() == job.getKindValue())
          .filter(older -> base(older.job()).equals(base(job)))
          .filter(older -> caller.mayEnd(older.job(), older.caller()))
          .forEach(older ->
              store.update(
                  older, older.with(Transitions.superseded(older.job(), job.getId(), now))));
    }
    if (store.count("queued", caller.tenant()) >= tenant.getMaxQueued()) {
      throw Statuses.exhausted(
          "the tenant has " + tenant.getMaxQueued() + " jobs queued, which is its limit");
    }
    store.insert(
        job,
        caller,
        spec,
        now.plus(
            spec.hasTimeout()
                ? Times.toDuration(spec.getTimeout())
                : spec.getFix().hasSession() ? BESIDE_A_SESSION : queueTimeout),
        idempotency);
    if (job.getKindValue() == 0
        && !spec.hasSignature()
        && asked.getSpec().getSecretsCount() == 0
        && LoginSecrets.split(asked.getSpec().getSettings()).secrets().isEmpty()) {
      store.keepRequest(job.getId(), asked);
    }
    if (spec.getFix().hasSession()) {
      store.keepFor(job.getId(), runnerOf(spec.getFix().getSession(), caller, job));
    }
    Sources.snapshots(spec)
        .forEach(id -> snapshots.reserve(caller.tenant(), uploader, id, job.getId()));
    return store.find(job.getId()).orElseThrow();
  }

  /** Whether or not empty settings are spelt out. */
  private static boolean isSameJob(JobSpec one, JobSpec other) {
    return one.getSettings().equals(other.getSettings())
        && one.getSecretsMap().equals(other.getSecretsMap());
  }

  /** A review against another base has other requirements, so it takes no one's place. */
  private static String base(Job job) {
    return Sources.refName(job.getSource().getGit().getBase());
  }

  private String runnerOf(String session, Caller caller, Job fix) {
    Optional<StoredJob> found =
        store
            .find(session)
            .filter(stored ->
                stored.caller().tenant().equals(caller.tenant()) && caller.reaches(stored.job()));
    found.ifPresent(stored -> caller.requireSession(stored.job(), stored.caller()));
    return found
        .filter(stored ->
            stored.job().getPool().equals(fix.getPool())
                && stored.job().getOpenedValue() != 0
                && !stored.job().hasFinishedAt())
        .flatMap(StoredJob::runnerId)
        .orElseThrow(() ->
            Statuses.failedPrecondition(
                "fix.session is not an open session of the pool " + fix.getPool()));
  }
}
