package dev.postern.controller.jobs;

import dev.postern.controller.admission.Admission;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.release.ReplyGate;
import dev.postern.controller.sandbox.AgentLink;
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
import dev.postern.support.document.Times;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Takes the gateway's orders to a session's desk, one at a time. */
final class SessionStepRelay {
  private static final Duration POLL = Duration.ofSeconds(1);

  private final AttemptDependencies services;
  private final AttemptRecorder progress;
  private final Profile profile;
  private final AgentLink link;
  private final Desk desk;
  private final ReplyGate gate;

  SessionStepRelay(
      AttemptDependencies services,
      AttemptRecorder progress,
      Profile profile,
      AgentLink link,
      Desk desk) {
    this.services = services;
    this.progress = progress;
    this.profile = profile;
    this.link = link;
    this.desk = desk;
    gate = services.gate().replies(progress.state());
  }

  /** Returns when the session is closed. */
  void serve(StepQueue orders) throws JobFailure, IOException, InterruptedException {
    if (!progress.state().hasActiveAt()) {
      progress.used(0, () -> gate.opened(desk.getSession()));
    }
    Duration idle = profile.sessions().idleFor(progress.state().getAssignment().getSession());
    String job = progress.state().getOffer().getAttempt().getJobId();
    services.sessions().add(job, this);
    try {
      while (!progress.state().getClosed()) {
        Optional<Order> order = orders.after(progress.state().getLastStep(), POLL);
        if (order.isPresent()) {
          take(order.get());
        } else if (services
            .host()
            .clock()
            .instant()
            .isAfter(Times.toInstant(progress.state().getActiveAt()).plus(idle))) {
          throw new JobFailure(
              FailureClass.FAILURE_CLASS_SESSION_IDLE,
              "No step came for " + Times.format(idle) + ".");
        }
      }
      var _ = link.act(request("close").setClaim(Claim.getDefaultInstance()));
    } catch (AgentLink.DeskClosed _) {
      // The agent's next event says why.
    } finally {
      services.sessions().remove(job);
    }
  }

  private void take(Order order) throws IOException, InterruptedException {
    Action action = order.getAction();
    if (action.hasClose()) {
      progress.closed(order.getNumber(), () -> gate.closed(order));
      return;
    }
    try {
      Admission.admit(action, profile);
      progress.requireRoom(profile, 1, 1);
      // After a restart the same key gives the same answer, and the step is not taken again.
      var decided =
          gate.forGateway(
              ActionRules.name(action),
              link.act(request("step " + order.getNumber()).setAction(action)));
      // A verdict tells something only where its content is withheld.
      progress.charge(
          profile,
          1,
          decided.isWithheld() ? 1 : 0,
          next -> {
            progress.touch(next, order.getNumber());
            gate.reply(order, decided);
          });
    } catch (JobFailure e) {
      progress.used(order.getNumber(), () -> gate.refuse(order, e.in(Phase.PHASE_REVIEW)));
    }
  }

  /**
   * For a fix of the same repository under the same profile. The patch does not leave the runner.
   */
  Assignment withEdits(Assignment fix, Profile ofFix)
      throws JobFailure, IOException, InterruptedException {
    AttemptState state = progress.state();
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
            request(Ids.next())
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

  private ActRequest.Builder request(String key) {
    return ActRequest.newBuilder().setDesk(desk.getNumber()).setKey(key);
  }
}
