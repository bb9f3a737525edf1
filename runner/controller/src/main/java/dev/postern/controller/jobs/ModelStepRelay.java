package dev.postern.controller.jobs;

import com.google.protobuf.ByteString;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.model.ModelRole;
import dev.postern.controller.model.ToolLoop;
import dev.postern.controller.release.Cleared;
import dev.postern.controller.release.Outbound.ToModel;
import dev.postern.controller.release.ReplyGate;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.proto.Action;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Nothing;
import dev.postern.proto.agent.ActRequest;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Claim;
import dev.postern.proto.agent.Desk;
import dev.postern.support.Ids;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.JobFailure;
import java.io.IOException;

/** Seats the model at an agent's desk. All that goes to it passes the gate. */
final class ModelStepRelay implements ToolLoop.ToolExecutor {
  private final AttemptDependencies services;
  private final AttemptRecorder progress;
  private final Profile profile;
  private final AgentLink link;
  private final Desk desk;
  private final ReplyGate gate;

  ModelStepRelay(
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

  void serve() throws JobFailure, IOException, InterruptedException {
    try {
      if (desk.hasRequirement()) {
        // A controller before this one may have begun, and its conversation is lost.
        var _ =
            link.act(
                request().setAction(Action.newBuilder().setReset(Nothing.getDefaultInstance())));
      }
      var _ = link.act(request().setClaim(claim()));
    } catch (AgentLink.DeskClosed _) {
      // The agent's next event says why.
    }
  }

  private Claim claim() throws JobFailure, IOException, InterruptedException {
    if (services.model().isEmpty()) {
      return ToolLoop.unverified("This runner no longer has a model.");
    }
    Cleared<ToModel> prompt =
        gate.forModel(
            "prompt",
            ActResponse.newBuilder()
                .setKind(ArtifactKind.ARTIFACT_KIND_PROMPT)
                .setContent(ByteString.copyFromUtf8(desk.getRequirement() + desk.getInstruction()))
                .build());
    try {
      return ToolLoop.run(
          services.model().get(),
          services.host(),
          desk.hasRequirement() ? ModelRole.REVIEWER : ModelRole.FIXER,
          prompt,
          this);
    } catch (JobFailure e) {
      return ToolLoop.unverified(e.getMessage());
    }
  }

  @Override
  public Cleared<ToModel> execute(Action action)
      throws JobFailure, IOException, InterruptedException {
    progress.requireRoom(profile, 1, 0);
    progress.charge(profile, 1, 0, _ -> {});
    ActResponse answer = link.act(request().setAction(action));
    return gate.forModel(ActionRules.name(action), answer);
  }

  @Override
  public long spend(long tokens) {
    services
        .meters()
        .counter("postern.model.tokens", "profile", profile.name())
        .increment((double) tokens);
    return progress.spend(tokens);
  }

  private ActRequest.Builder request() {
    return ActRequest.newBuilder().setDesk(desk.getNumber()).setKey(Ids.next());
  }
}
