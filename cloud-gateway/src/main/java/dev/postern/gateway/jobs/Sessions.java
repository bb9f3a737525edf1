package dev.postern.gateway.jobs;

import dev.postern.document.InvalidInputException;
import dev.postern.document.Labels;
import dev.postern.document.Violation;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.proto.Action;
import dev.postern.proto.Failure;
import dev.postern.proto.Reply;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobKind;
import dev.postern.proto.api.ListStepsResponse;
import dev.postern.proto.api.TakeStepRequest;
import dev.postern.support.Ids;
import dev.postern.support.Signal;
import dev.postern.support.Statuses;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.Failures;
import dev.postern.support.page.ReportText;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** What callers may do in a session. */
public record Sessions(JobStore store, ChangeNotifier notifier) {
  private static final int MAX_STEPS = 10_000;
  private static final int MAX_PENDING = 20;

  /** Shorter than the minute that proxies allow. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(45);

  public Reply take(Caller caller, TakeStepRequest asked) throws InterruptedException {
    TakeStepRequest request = SignedRequests.unpack(asked);
    String job = request.getJobId();
    String id = request.getId().isEmpty() ? Ids.next() : request.getId();
    if (!ActionRules.isStepId(id)) {
      throw new InvalidInputException(
          "id may have up to 64 letters, digits, dots, dashes and underscores");
    }
    ActionRules.check(request.getAction()).ifPresent(Violation::reject);
    Signal changed = notifier.ofJob(job);
    long seen = changed.count();
    Reply reply =
        store.transaction(() ->
            enqueue(caller, Jobs.owned(caller, Scope.SCOPE_SUBMIT, store.lock(job)), id, request));
    for (long start = System.nanoTime();
        reply.getPending() && System.nanoTime() - start < LONGEST_WAIT.toNanos(); ) {
      changed.await(
          seen, Collections.min(List.of(notifier.pollInterval(), LONGEST_WAIT.dividedBy(9))));
      seen = changed.count();
      // The job first: a reply is stored before its job ends.
      Job now = Jobs.owned(caller, Scope.SCOPE_SUBMIT, store.find(job)).job();
      reply =
          shown(
              caller,
              now,
              store.steps().find(job, id).orElseThrow(() -> ended(caller, now)).reply());
    }
    return reply;
  }

  private Reply enqueue(Caller caller, StoredJob stored, String id, TakeStepRequest request) {
    Job job = stored.job();
    Action action = request.getAction();
    caller.require(Scope.SCOPE_ARTIFACTS, job);
    caller.requireSession(job, stored.caller());
    StepStore steps = store.steps();
    Optional<StepStore.Stored> earlier = steps.find(job.getId(), id);
    if (earlier.isPresent()) {
      if (!earlier.get().action().orElse(action).equals(action)) {
        throw Statuses.alreadyExists("this id was used for another step");
      }
      return shown(caller, job, earlier.get().reply());
    }
    if (job.getKind() != JobKind.JOB_KIND_SESSION) {
      throw Statuses.failedPrecondition("the job is a " + ReportText.kind(job) + ", not a session");
    }
    if (job.hasFinishedAt()) {
      throw ended(caller, job);
    }
    int number = steps.count(job.getId()) + 1;
    if (number > MAX_STEPS + (action.hasClose() ? 1 : 0)) {
      throw Statuses.failedPrecondition("a session may have " + MAX_STEPS + " steps");
    }
    if (steps.countPending(job.getId()) >= MAX_PENDING) {
      throw Statuses.exhausted(
          "the session has " + MAX_PENDING + " steps waiting, which is the limit");
    }
    steps.insert(
        job.getId(),
        id,
        number,
        action,
        Optional.of(request.getSignature()).filter(_ -> request.hasSignature()));
    notifier.tenantChanged(stored.caller().tenant());
    return Reply.newBuilder().setId(id).setNumber(number).setPending(true).build();
  }

  private static Reply shown(Caller caller, Job job, Reply reply) {
    if (reply.getPending() && job.hasFinishedAt()) {
      throw ended(caller, job);
    }
    if (!reply.hasFailure()) {
      return reply;
    }
    Failure failure =
        caller.may(Scope.SCOPE_READ, job)
            ? reply.getFailure()
            : Failures.of(reply.getFailure().getPhase(), reply.getFailure().getFailureClass(), "");
    return reply.toBuilder().setFailure(Failures.explain(failure)).build();
  }

  private static StatusRuntimeException ended(Caller caller, Job job) {
    String how =
        job.hasFailure()
            ? Labels.of(job.getFailure().getFailureClass())
            : Labels.of(job.getOutcome());
    return Statuses.failedPrecondition(
        "the session has ended" + (caller.may(Scope.SCOPE_READ, job) ? ": " + how : ""));
  }

  public ListStepsResponse list(Caller caller, String job) {
    return ListStepsResponse.newBuilder()
        .addAllReplies(
            store
                .steps()
                .summaries(Jobs.owned(caller, Scope.SCOPE_READ, store.find(job)).job().getId()))
        .build();
  }
}
