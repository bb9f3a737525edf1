package dev.postern.controller.lifecycle;

import dev.postern.controller.changes.BaseComparisons;
import dev.postern.proto.Service;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Finished;
import dev.postern.support.job.JobFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Something that has happened to an attempt. */
public sealed interface Input {
  /** A controller has taken up the attempt, perhaps after a restart. */
  record Resumed() implements Input {}

  /** Time has passed, and someone may have asked the attempt to stop. */
  record Tick() implements Input {}

  /** The work of the present state is held up. The reason is unspecified while nothing is amiss. */
  record Delayed(Waiting reason, Duration pause) implements Input {
    /** An approver, the gateway or the cluster has to be asked again. */
    public static Delayed askAgain(Waiting reason) {
      return new Delayed(reason, Duration.ofSeconds(1));
    }

    /** The sandbox is watched, and that has been waited for already. */
    public static Delayed lookAgain(Waiting reason) {
      return new Delayed(reason, Duration.ZERO);
    }
  }

  /** The next stage has its assignment. */
  record Prepared(String profile, Instant deadline, String sandbox, Assignment assignment)
      implements Input {
    @Override
    public String toString() {
      return "Prepared[" + sandbox + "]";
    }
  }

  /** The sandbox's agent has answered with this key, and has the job's snapshots. */
  record AgentReached(String pin) implements Input {}

  /** The agent has sent nothing for a moment. */
  record AgentQuiet() implements Input {}

  /** The link to the agent has broken, which says nothing yet about the sandbox. */
  record LinkBroken() implements Input {}

  /** The checkout asks for another runtime or for services, and none of its code has run. */
  record SandboxNeeded(String runtime, List<Service> services) implements Input {
    @Override
    public String toString() {
      return "SandboxNeeded[" + runtime + "]";
    }
  }

  /** A session has had no step for too long. */
  record SessionIdle(JobFailure reason) implements Input {}

  /** The agent's last event, with its true cause where the platform knows more than the agent. */
  record StageFinished(Finished finished, Optional<JobFailure> cause) implements Input {
    @Override
    public String toString() {
      return "StageFinished[" + finished.getFailure().getFailureClass() + "]";
    }
  }

  /** The review has been compared with its base. */
  record Compared(BaseComparisons.Result result) implements Input {}

  /** The attempt cannot go on. */
  record Failed(JobFailure failure) implements Input {}

  /** The effects of the conclusion have run. */
  record CleanedUp() implements Input {}
}
