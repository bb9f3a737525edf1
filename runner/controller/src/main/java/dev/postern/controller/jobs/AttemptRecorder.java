package dev.postern.controller.jobs;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.release.AttemptGate;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.proto.Phase;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.agent.Workload;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.Conclusion;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.job.Artifacts;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * An attempt's stored state. Each step forward is one transaction with the events that it releases,
 * so after a crash nothing is missing and nothing is said twice.
 */
final class AttemptRecorder {
  private final AttemptDependencies services;
  private volatile AttemptState state;
  private AttemptGate gate;
  private Waiting waiting = Waiting.WAITING_UNSPECIFIED;

  AttemptRecorder(AttemptDependencies services, AttemptState state) {
    this.services = services;
    this.state = state;
    this.gate = services.gate().of(state);
  }

  AttemptState state() {
    return state;
  }

  void admitted(Profile profile, Assignment assignment, Instant deadline, String sandbox) {
    advance(next -> {
      next.setProfile(profile.name())
          .setAssignment(assignment)
          .setDeadline(Times.toProto(deadline))
          .setSandbox(sandbox);
      gate = services.gate().of(next.build());
      gate.accepted(services.driver().isolation());
      gate.phaseStarted(Phase.PHASE_PROVISION);
    });
  }

  /** Tells the gateway when the reason changes. */
  void waitingFor(Waiting reason) {
    if (reason != waiting) {
      waiting = reason;
      gate.waiting(reason);
    }
  }

  void provisioned(String agentPin) {
    advance(next -> {
      next.setAgentPin(agentPin);
      ended(
          next,
          Phase.PHASE_PROVISION,
          Duration.between(
                  Times.toInstant(state.getReceivedAt()), services.host().clock().instant())
              .toMillis());
    });
  }

  /** Starts over in another sandbox. */
  void moved(String sandbox, Assignment assignment) {
    advance(next -> {
      next.setSandbox(sandbox)
          .clearAgentPin()
          .clearAgentSequence()
          .setPhase(Phase.PHASE_PROVISION)
          .setReceivedAt(Times.toProto(services.host().clock().instant()));
      gate = services.gate().of(next.setAssignment(assignment).build());
      gate.phaseStarted(Phase.PHASE_PROVISION);
    });
  }

  /** Takes events that are not the last, as one step forward. */
  void take(List<FollowResponse> events, AgentLink link) throws IOException {
    if (events.isEmpty()) {
      return;
    }
    Map<String, AttemptGate.Staged> staged =
        stage(
            events.stream().filter(FollowResponse::hasFile).map(FollowResponse::getFile).toList(),
            link);
    advance(next -> events.forEach(event -> take(event, staged, next)));
  }

  private void take(
      FollowResponse event, Map<String, AttemptGate.Staged> staged, AttemptState.Builder next) {
    next.setAgentSequence(event.getSequence());
    switch (event.getEventCase()) {
      case PHASE_STARTED -> {
        next.setPhase(event.getPhaseStarted());
        gate.phaseStarted(event.getPhaseStarted());
      }
      case PHASE_ENDED ->
          ended(next, event.getPhaseEnded().getName(), event.getPhaseEnded().getMillis());
      case COMMIT -> gate.commit(next.setCommit(event.getCommit()).getCommit());
      case FILE -> decide(Maps.filterKeys(staged, event.getFile().getName()::equals), next);
      case PLANNED -> next.setUsed(event.getPlanned());
      case PUSHED -> gate.pushed(next.setPushed(event.getPushed()).getPushed());
      case FINISHED, RUNTIME_NEEDED, DESK, SERVING, CACHE_QUERY, EVENT_NOT_SET -> {}
    }
  }

  /** The upload phase: the remaining files go through the gate before the sandbox goes. */
  void upload(List<File> files, AgentLink link, Conclusion conclusion) throws IOException {
    long start = System.nanoTime();
    // The conclusion has the secrets that the browser saw, which all that is left must be cleaned
    // of.
    gate = services.gate().of(state.toBuilder().setConclusion(conclusion).build());
    gate.phaseStarted(Phase.PHASE_UPLOAD);
    Map<String, AttemptGate.Staged> staged = stage(files, link);
    advance(next -> {
      decide(staged, next);
      next.setConclusion(conclusion);
      ended(next, Phase.PHASE_UPLOAD, millisSince(start));
    });
  }

  /** In place of {@link #upload}, for a fix that passed: its patch goes to the gate for git too. */
  void validated(Finished finished, File patch, AgentLink link) throws IOException {
    Map<String, AttemptGate.Staged> staged = stage(finished.getFilesList(), link);
    try (InputStream bytes = link.open(patch.getName())) {
      AttemptGate.Staged forGit = gate.stageForGit(ByteString.readFrom(bytes));
      advance(next -> {
        decide(staged, next);
        next.setPatchItem(gate.decide(forGit))
            .addAllValidated(finished.getFindingsList())
            .setPhase(Phase.PHASE_PUSH);
      });
    }
  }

  /** Records a session's step, or with 0 its opening, together with what is told of it. */
  void used(int step, Runnable tell) {
    advance(next -> {
      touch(next, step);
      tell.run();
    });
  }

  void closed(int step, Runnable tell) {
    advance(next -> {
      touch(next.setClosed(true), step);
      tell.run();
    });
  }

  void touch(AttemptState.Builder next, int step) {
    next.setLastStep(step).setActiveAt(Times.toProto(services.host().clock().instant()));
  }

  void requireRoom(Profile profile, int steps, int verdicts) throws JobFailure {
    services.allowances().check(profile, state.getOffer().getAttempt(), usedWith(steps, verdicts));
  }

  /** Counts work that {@link #requireRoom} has let in, together with another change. */
  void charge(Profile profile, int steps, int verdicts, Consumer<AttemptState.Builder> more) {
    advance(next -> {
      services
          .allowances()
          .record(
              profile,
              state.getOffer().getAttempt(),
              next.setUsed(usedWith(steps, verdicts)).getUsed());
      more.accept(next);
    });
  }

  private Workload usedWith(int steps, int verdicts) {
    return Workload.newBuilder()
        .setSteps(state.getUsed().getSteps() + steps)
        .setVerdicts(state.getUsed().getVerdicts() + verdicts)
        .build();
  }

  /** Returns the attempt's tokens so far. */
  long spend(long tokens) {
    advance(next -> next.setModelTokens(next.getModelTokens() + tokens));
    return state.getModelTokens();
  }

  void concluded(Conclusion conclusion) {
    advance(next -> next.setConclusion(conclusion));
  }

  /**
   * The cleanup phase and then the result, so that whoever has the result has nothing left over.
   */
  void report(Runnable cleanUp) {
    boolean hadSandbox = !state.getSandbox().isEmpty();
    long start = System.nanoTime();
    if (hadSandbox) {
      gate.phaseStarted(Phase.PHASE_CLEANUP);
      cleanUp.run();
    }
    AttemptGate.Ending ending = gate.end(state);
    services
        .store()
        .together(() -> {
          AttemptState.Builder last = state.toBuilder();
          if (hadSandbox) {
            ended(last, Phase.PHASE_CLEANUP, millisSince(start));
          }
          gate.conclude(last.build(), ending);
          services.store().delete(state.getOffer().getAttempt());
        });
  }

  private Map<String, AttemptGate.Staged> stage(List<File> files, AgentLink link)
      throws IOException {
    if (state.getArtifactIdsCount() + files.size() > Artifacts.MAX_PER_JOB) {
      throw new IOException("the job has more than " + Artifacts.MAX_PER_JOB + " artifacts");
    }
    Map<String, AttemptGate.Staged> staged = new LinkedHashMap<>();
    for (File file : files) {
      staged.put(file.getName(), gate.stage(file, name -> () -> link.open(name)));
    }
    return staged;
  }

  private void decide(Map<String, AttemptGate.Staged> staged, AttemptState.Builder next) {
    staged.forEach((name, artifact) -> next.putArtifactIds(name, gate.decide(artifact)));
  }

  private void ended(AttemptState.Builder next, Phase phase, long millis) {
    PhaseTime time = PhaseTime.newBuilder().setName(phase).setMillis(millis).build();
    next.addPhases(time);
    services
        .meters()
        .timer("postern.phase", "phase", Labels.of(phase))
        .record(Duration.ofMillis(millis));
    gate.phaseEnded(time);
  }

  private void advance(Consumer<AttemptState.Builder> step) {
    AttemptState.Builder next = state.toBuilder();
    services
        .store()
        .together(() -> {
          step.accept(next);
          services.store().save(next.build());
        });
    state = next.build();
  }

  private static long millisSince(long nanos) {
    return Duration.ofNanos(System.nanoTime() - nanos).toMillis();
  }

  Profile profile() throws JobFailure {
    return services.admission().named(state().getProfile());
  }
}
