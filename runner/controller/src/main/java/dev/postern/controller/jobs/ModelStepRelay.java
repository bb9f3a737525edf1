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

/** Relays the model's steps to the agent. All that goes to the model passes the gate. */
final class ModelStepRelay implements ToolLoop.ToolExecutor {
  private final AttemptDependencies dependencies;
  private final AttemptRecorder recorder;
  private final Profile profile;
  private final AgentLink link;
  private final Desk request;
  private final ReplyGate gate;

  ModelStepRelay(
      AttemptDependencies dependencies, AttemptRecorder recorder, AgentLink link, Desk request)
      throws JobFailure {
    this.dependencies = dependencies;
    this.recorder = recorder;
    profile = recorder.profile();
    this.link = link;
    this.request = request;
    gate = dependencies.gate().replies(recorder.progress());
  }

  void serve() throws JobFailure, IOException, InterruptedException {
    try {
      if (request.hasRequirement()) {
        // A controller before this one may have begun, and its conversation is lost.
        var _ =
            link.act(
                actRequest().setAction(Action.newBuilder().setReset(Nothing.getDefaultInstance())));
      }
      var _ = link.act(actRequest().setClaim(claim()));
    } catch (AgentLink.ActionsClosed _) {
      // The agent's next event says why.
    }
  }

  private Claim claim() throws JobFailure, IOException, InterruptedException {
    if (dependencies.model().isEmpty()) {
      return ToolLoop.unverified("This runner no longer has a model.");
    }
    Cleared<ToModel> prompt =
        gate.forModel(
            "prompt",
            ActResponse.newBuilder()
                .setKind(ArtifactKind.ARTIFACT_KIND_PROMPT)
                .setContent(
                    ByteString.copyFromUtf8(request.getRequirement() + request.getInstruction()))
                .build());
    try {
      return ToolLoop.run(
          dependencies.model().get(),
          dependencies.process(),
          request.hasRequirement() ? ModelRole.REVIEWER : ModelRole.FIXER,
          prompt,
          this);
    } catch (JobFailure e) {
      return ToolLoop.unverified(e.getMessage());
    }
  }

  @Override
  public Cleared<ToModel> execute(Action action)
      throws JobFailure, IOException, InterruptedException {
    recorder.checkQuota(profile, 0);
    recorder.charge(profile, 0, _ -> {});
    ActResponse answer = link.act(actRequest().setAction(action));
    return gate.forModel(ActionRules.name(action), answer);
  }

  @Override
  public long spend(long tokens) {
    dependencies
        .meters()
        .counter("postern.model.tokens", "profile", profile.name())
        .increment((double) tokens);
    recorder.change(next -> next.setModelTokens(next.getModelTokens() + tokens));
    return recorder.progress().getModelTokens();
  }

  private ActRequest.Builder actRequest() {
    return ActRequest.newBuilder().setDesk(request.getNumber()).setKey(Ids.next());
  }
}
