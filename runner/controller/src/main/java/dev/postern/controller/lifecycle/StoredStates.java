package dev.postern.controller.lifecycle;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.lifecycle.State.Placement;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.AttemptStatus;
import dev.postern.proto.state.Conclusion;
import java.util.Optional;

/** Writes a state into the stored form of its attempt, and reads it back. */
public final class StoredStates {
  private StoredStates() {}

  @CanIgnoreReturnValue
  public static AttemptState.Builder write(State state, AttemptState.Builder stored) {
    return switch (state) {
      case State.Offered _ -> stored.setStatus(AttemptStatus.ATTEMPT_STATUS_OFFERED);
      case State.Provisioning(Placement placement) ->
          write(placement, stored)
              .setStatus(AttemptStatus.ATTEMPT_STATUS_PROVISIONING)
              .clearAgentPin();
      case State.Running(Placement placement, String pin) ->
          write(placement, stored).setStatus(AttemptStatus.ATTEMPT_STATUS_RUNNING).setAgentPin(pin);
      case State.BetweenStages(Placement passed) ->
          write(passed, stored).setStatus(AttemptStatus.ATTEMPT_STATUS_BETWEEN_STAGES);
      case State.Concluded(_, Conclusion conclusion) ->
          stored.setStatus(AttemptStatus.ATTEMPT_STATUS_CONCLUDED).setConclusion(conclusion);
      // A restarted controller stops the agent again, and a reported attempt is deleted.
      case State.Stopping _, State.Reported _ -> stored;
    };
  }

  private static AttemptState.Builder write(Placement placement, AttemptState.Builder stored) {
    return stored
        .setStage(placement.stage())
        .setSandbox(placement.sandbox())
        .setReplaced(placement.replaced());
  }

  public static State read(AttemptState stored) {
    var placement = new Placement(stored.getStage(), stored.getSandbox(), stored.getReplaced());
    return switch (stored.getStatus()) {
      case ATTEMPT_STATUS_OFFERED -> new State.Offered();
      case ATTEMPT_STATUS_PROVISIONING -> new State.Provisioning(placement);
      case ATTEMPT_STATUS_RUNNING -> new State.Running(placement, stored.getAgentPin());
      case ATTEMPT_STATUS_BETWEEN_STAGES -> new State.BetweenStages(placement);
      case ATTEMPT_STATUS_CONCLUDED ->
          new State.Concluded(
              Optional.of(stored.getSandbox()).filter(name -> !name.isEmpty()),
              stored.getConclusion());
      case ATTEMPT_STATUS_UNSPECIFIED -> readWithoutStatus(stored);
      case UNRECOGNIZED ->
          throw new IllegalStateException("an attempt was stored by a later release of Postern");
    };
  }

  /** The first release stored no status, and its only job with two stages was a fix. */
  private static State readWithoutStatus(AttemptState stored) {
    boolean pushing = stored.getAssignment().getRepair().getPush();
    AttemptStatus status;
    if (stored.hasConclusion()) {
      status = AttemptStatus.ATTEMPT_STATUS_CONCLUDED;
    } else if (!stored.hasAssignment()) {
      status = AttemptStatus.ATTEMPT_STATUS_OFFERED;
    } else if (!stored.getPatchItem().isEmpty() && !pushing) {
      status = AttemptStatus.ATTEMPT_STATUS_BETWEEN_STAGES;
    } else if (stored.getAgentPin().isEmpty()) {
      status = AttemptStatus.ATTEMPT_STATUS_PROVISIONING;
    } else {
      status = AttemptStatus.ATTEMPT_STATUS_RUNNING;
    }
    return read(
        stored.toBuilder()
            .setStatus(status)
            .setStage(pushing ? 1 : 0)
            .setReplaced(stored.getSandbox().endsWith(AttemptStateMachine.REPLACEMENT_SUFFIX))
            .build());
  }
}
