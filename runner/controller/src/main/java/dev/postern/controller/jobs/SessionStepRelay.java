package dev.postern.controller.jobs;

import dev.postern.controller.admission.Admission;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.release.ReplyGate;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.document.Times;
import dev.postern.proto.Action;
import dev.postern.proto.FailureClass;
import dev.postern.proto.GitSource;
import dev.postern.proto.Nothing;
import dev.postern.proto.Phase;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActRequest;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Claim;
import dev.postern.proto.agent.Desk;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.Order;
import dev.postern.support.Ids;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Relays the steps of a session's caller to the agent, one at a time. */
final class SessionStepRelay {
  private static final Duration POLL = Duration.ofSeconds(1);

  private final AttemptDependencies dependencies;
  private final AttemptRecorder recorder;
  private final Profile profile;
  private final AgentLink link;
  private final Desk request;
  private final StepQueue steps;
  private final ReplyGate gate;

  SessionStepRelay(
      AttemptDependencies dependencies,
      AttemptRecorder recorder,
      AgentLink link,
      Desk request,
      StepQueue steps)
      throws JobFailure {
    this.dependencies = dependencies;
    this.recorder = recorder;
    profile = recorder.profile();
    this.steps = steps;
    this.link = link;
    this.request = request;
    gate = dependencies.gate().replies(recorder.progress());
  }

  /** Returns when the session is closed. */
  void serve() throws JobFailure, IOException, InterruptedException {
    if (!recorder.progress().hasActiveAt()) {
      record(0, _ -> gate.opened(request.getSession()));
    }
    Duration idle = profile.sessions().idleFor(recorder.progress().getAssignment().getSession());
    String job = recorder.progress().getOffer().getAttempt().getJobId();
    dependencies.sessions().add(job, this);
    try {
      while (!recorder.progress().getClosed()) {
        Optional<Order> order = steps.after(recorder.progress().getLastStep(), POLL);
        if (order.isPresent()) {
          take(order.get());
        } else if (dependencies
            .now()
            .isAfter(Times.toInstant(recorder.progress().getActiveAt()).plus(idle))) {
          throw new JobFailure(
              FailureClass.FAILURE_CLASS_SESSION_IDLE,
              "No step came for " + Times.format(idle) + ".");
        }
      }
      var _ = link.act(actRequest("close").setClaim(Claim.getDefaultInstance()));
    } catch (AgentLink.ActionsClosed _) {
      // The agent's next event says why.
    } finally {
      dependencies.sessions().remove(job);
    }
  }

  private void take(Order order) throws IOException, InterruptedException {
    Action action = order.getAction();
    if (action.hasClose()) {
      record(
          order.getNumber(),
          next -> {
            next.setClosed(true);
            gate.closed(order);
          });
      return;
    }
    try {
      dependencies.signedJobs().admit(order, profile);
      Admission.admit(action, profile);
      recorder.checkQuota(profile, 1);
      // After a restart the same key gives the same answer, and the step is not taken again.
      var decided =
          gate.forGateway(
              ActionRules.name(action),
              link.act(actRequest("step " + order.getNumber()).setAction(action)));
      // A verdict tells something only where its content is withheld.
      recorder.charge(
          profile,
          decided.isWithheld() ? 1 : 0,
          next -> {
            markActive(next, order.getNumber());
            gate.reply(order, decided);
          });
    } catch (JobFailure e) {
      record(order.getNumber(), _ -> gate.refuse(order, e.in(Phase.PHASE_REVIEW)));
    }
  }

  /**
   * Records a step, or with 0 the opening, in one transaction with what the gateway is told of it.
   */
  private void record(int step, Consumer<AttemptState.Builder> update) {
    recorder.change(update.andThen(next -> markActive(next, step)));
  }

  private void markActive(AttemptState.Builder next, int step) {
    next.setLastStep(step).setActiveAt(Times.toProto(dependencies.now()));
  }

  /**
   * For a fix of the same repository under the same profile. The patch does not leave the runner.
   */
  Assignment withEdits(Assignment fix, Profile ofFix)
      throws JobFailure, IOException, InterruptedException {
    AttemptState state = recorder.progress();
    GitSource own = state.getAssignment().getGit();
    if (!ofFix.name().equals(profile.name())
        || own.getUrl().isEmpty()
        || !RepositoryUrl.parse(own.getUrl()).equals(RepositoryUrl.parse(fix.getGit().getUrl()))) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_NOT_ADMITTED,
          "The session is not of the repository that the fix is for.");
    }
    ActResponse diff =
        link.act(
            actRequest(Ids.next())
                .setAction(Action.newBuilder().setDiff(Nothing.getDefaultInstance())));
    if (diff.getVerdict() != Verdict.VERDICT_MET || diff.getContent().isEmpty()) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_INVALID_PATCH,
          diff.getContent().isEmpty()
              ? "The session has changed nothing."
              : "The session's diff could not be made; its own diff step says why.");
    }
    if (gate.addsASecret(diff)) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_FIX_REFUSED, "The session's edits add a secret.");
    }
    Assignment.Builder whole = fix.toBuilder();
    whole.getRepairBuilder().setPatch(diff.getContent());
    whole
        .getGitBuilder()
        .setCommit(
            fix.getGit().getCommit().isEmpty() ? state.getCommit() : fix.getGit().getCommit());
    return whole.build();
  }

  private ActRequest.Builder actRequest(String key) {
    return ActRequest.newBuilder().setDesk(request.getNumber()).setKey(key);
  }
}
