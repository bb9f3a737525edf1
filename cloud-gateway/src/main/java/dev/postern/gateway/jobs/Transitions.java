package dev.postern.gateway.jobs;

import dev.postern.document.Times;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.LiveLog;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.Addresses;
import dev.postern.support.job.Changes;
import dev.postern.support.job.Failures;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;

/** Every way in which a job changes. A finished job keeps its outcome. */
final class Transitions {
  private static final int MAX_BEGUN = 3;
  private static final int LONGEST_URL = 500;

  /**
   * An offer that never arrived is no fault of the job's, unless the job kills each runner that
   * reads it.
   */
  private static final int MAX_OFFERED = 10;

  private Transitions() {}

  static Job started(Job job) {
    return job.toBuilder()
        .setState(JobState.JOB_STATE_RUNNING)
        .setAttempt(job.getAttempt() + 1)
        .build();
  }

  static Job cancelled(Job job, Instant now) {
    Job asked = job.toBuilder().setCancelRequested(true).build();
    return switch (job.getState()) {
      case JOB_STATE_QUEUED ->
          ended(
              asked,
              Outcome.OUTCOME_CANCELLED,
              FailureClass.FAILURE_CLASS_CANCELLED,
              "The job was cancelled before it started.",
              now);
      case JOB_STATE_RUNNING -> asked;
      case JOB_STATE_FINISHED, JOB_STATE_UNSPECIFIED, UNRECOGNIZED -> job;
    };
  }

  static Job superseded(Job job, String newer, Instant now) {
    return cancelled(job.toBuilder().setSupersededBy(newer).build(), now);
  }

  /** Small, for pages and webhooks. */
  static Job summary(Job job) {
    return job.toBuilder().clearFindings().clearChanges().clearArtifacts().build();
  }

  /** Marks a superseded job as such, since its runner knows only that it was cancelled. */
  private static Failure explained(Job job, Failure failure) {
    return Failures.explain(
        failure.getFailureClass() == FailureClass.FAILURE_CLASS_CANCELLED
                && !job.getSupersededBy().isEmpty()
            ? Failures.of(
                failure.getPhase(),
                FailureClass.FAILURE_CLASS_SUPERSEDED,
                "The job " + job.getSupersededBy() + " took its place.")
            : failure);
  }

  static Job neverStarted(Job job, Instant now) {
    return ended(
        job,
        Outcome.OUTCOME_EXPIRED,
        FailureClass.FAILURE_CLASS_NO_RUNNER,
        "No runner of the pool \"" + job.getPool() + "\" took the job in time.",
        now);
  }

  /** Queues the job again, unless it was cancelled or is out of attempts. */
  static Job lost(Job job, int begun, Failure cause, Instant now) {
    if (job.getCancelRequested()) {
      return ended(
          job,
          Outcome.OUTCOME_CANCELLED,
          FailureClass.FAILURE_CLASS_CANCELLED,
          "The job was cancelled.",
          now);
    }
    // Another sandbox would have none of a session's pages or edits.
    if (job.getOpenedValue() != 0 || begun >= MAX_BEGUN || job.getAttempt() >= MAX_OFFERED) {
      return finished(job, Outcome.OUTCOME_ERROR, now).setFailure(Failures.explain(cause)).build();
    }
    return job.toBuilder()
        .setState(JobState.JOB_STATE_QUEUED)
        .clearPhase()
        .clearPhases()
        .clearWaiting()
        .clearArtifacts()
        .clearLiveLogs()
        .clearCommit()
        .clearIsolation()
        .clearReportUrl()
        .build();
  }

  static Failure failure(Job job, FailureClass failureClass, String message) {
    return Failures.of(
        job.getPhase() == Phase.PHASE_UNSPECIFIED ? Phase.PHASE_PROVISION : job.getPhase(),
        failureClass,
        message);
  }

  static Job ended(
      Job job, Outcome outcome, FailureClass failureClass, String message, Instant now) {
    return finished(job, outcome, now)
        .setFailure(explained(job, failure(job, failureClass, message)))
        .build();
  }

  static Job after(Job before, int begun, Event event, Instant now) {
    Job job = before.toBuilder().clearWaiting().build();
    if (job.getState() == JobState.JOB_STATE_FINISHED) {
      // After the verdict, only a decision on a held artifact changes the job.
      return event.hasArtifact() ? decided(job, event.getArtifact()) : job;
    }
    return switch (event.getKindCase()) {
      case ACCEPTED ->
          withReport(job, event.getAccepted().getConsoleUrl()).toBuilder()
              .setIsolationValue(event.getAccepted().getIsolationValue())
              .build();
      case PHASE_STARTED -> job.toBuilder().setPhaseValue(event.getPhaseStartedValue()).build();
      case PHASE_ENDED -> job.toBuilder().addPhases(event.getPhaseEnded()).build();
      case COMMIT -> job.toBuilder().setCommit(event.getCommit()).build();
      case ARTIFACT ->
          indexOf(job, event.getArtifact()) < 0
              ? withoutLiveLog(job, event.getArtifact().getName())
                  .addArtifacts(event.getArtifact())
                  .build()
              : decided(job, event.getArtifact());
      case RESULT ->
          concluded(withReport(job, event.getResult().getConsoleUrl()), event.getResult(), now);
      case WAITING -> job.toBuilder().setWaitingValue(event.getWaitingValue()).build();
      case ABANDONED -> lost(job, begun, event.getAbandoned(), now);
      case OPENED -> job.toBuilder().setOpenedValue(event.getOpenedValue()).build();
      case PUSHED -> job.toBuilder().setPushed(event.getPushed()).build();
      case LOG ->
          withoutLiveLog(job, event.getLog().getName())
              .addLiveLogs(
                  LiveLog.newBuilder()
                      .setName(event.getLog().getName())
                      .setSize(
                          liveSize(job, event.getLog().getName())
                              + event.getLog().getData().size()))
              .build();
      case REPLY, KIND_NOT_SET -> job;
    };
  }

  static long liveSize(Job job, String name) {
    return job.getLiveLogsList().stream()
        .filter(log -> log.getName().equals(name))
        .mapToLong(LiveLog::getSize)
        .sum();
  }

  private static Job.Builder withoutLiveLog(Job job, String name) {
    return job.toBuilder()
        .clearLiveLogs()
        .addAllLiveLogs(
            job.getLiveLogsList().stream().filter(log -> !log.getName().equals(name)).toList());
  }

  /** For a job whose runner can never send what it holds. */
  static Job withHeldExpired(Job job) {
    Job.Builder expired = job.toBuilder();
    expired.getArtifactsBuilderList().stream()
        .filter(each -> each.getDecision() == Decision.DECISION_HELD)
        .forEach(each -> each.setDecision(Decision.DECISION_EXPIRED).clearAwaitsRequest());
    return expired.build();
  }

  /** It becomes a link, so anything but a plain URL is passed over. */
  private static Job withReport(Job job, String console) {
    return Addresses.tryParseUrl(console)
        .filter(_ -> console.length() <= LONGEST_URL)
        .map(url -> job.toBuilder().setReportUrl(url + "/jobs/" + job.getId()).build())
        .orElse(job);
  }

  static Job requested(Job job, Set<String> artifacts) {
    Job.Builder asked = job.toBuilder();
    asked.getArtifactsBuilderList().stream()
        .filter(each -> artifacts.contains(each.getId()))
        .forEach(Artifact.Builder::clearAwaitsRequest);
    return asked.build();
  }

  private static Job decided(Job job, Artifact artifact) {
    int index = indexOf(job, artifact);
    return index >= 0 && job.getArtifacts(index).getDecision() == Decision.DECISION_HELD
        // A runner that has lost an item no longer knows its kind.
        ? job.toBuilder()
            .setArtifacts(
                index, artifact.toBuilder().setKindValue(job.getArtifacts(index).getKindValue()))
            .build()
        : job;
  }

  /** Puts an approved excerpt where it would have stood, had it been released at once. */
  static Job withExcerpt(Job job, String id, String text) {
    Job.Builder whole = job.toBuilder();
    whole.getFindingsBuilderList().stream()
        .filter(finding -> finding.getExcerpt().equals(id))
        .forEach(finding -> finding.setDetail(text));
    whole.getChangesBuilderList().stream()
        .filter(change -> change.getExcerpt().equals(id))
        .forEach(change -> Changes.withExcerpt(change, text));
    if (job.getFailure().getExcerpt().equals(id)) {
      whole.getFailureBuilder().setMessage(text);
    }
    return whole.build();
  }

  private static int indexOf(Job job, Artifact artifact) {
    return job.getArtifactsList().stream().map(Artifact::getId).toList().indexOf(artifact.getId());
  }

  private static Job concluded(Job job, Result result, Instant now) {
    Job.Builder concluded =
        finished(job, result.getOutcome(), now)
            .addAllFindings(result.getFindingsList())
            .addAllChanges(result.getChangesList());
    if (result.hasCache()) {
      concluded.setCache(result.getCache());
    }
    if (result.hasFailure()) {
      concluded.setFailure(explained(job, result.getFailure()));
    }
    return concluded.build();
  }

  private static Job.Builder finished(Job job, Outcome outcome, Instant now) {
    return job.toBuilder()
        .setState(JobState.JOB_STATE_FINISHED)
        .clearWaiting()
        .clearLiveLogs()
        .clearPhase()
        .setOutcome(outcome)
        .setFinishedAt(Times.toProto(now.truncatedTo(ChronoUnit.MILLIS)));
  }
}
