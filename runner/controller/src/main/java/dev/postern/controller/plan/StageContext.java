package dev.postern.controller.plan;

import dev.postern.controller.admission.HourlyQuotas;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.job.JobFailure;

/** What a stage may read while it makes its assignment. */
public record StageContext(
    AttemptState attempt,
    Profile profile,
    HourlyQuotas quotas,
    ReleaseGate gate,
    SessionEdits sessions,
    ProcessContext process) {

  /** The edits of the sessions that are open on this runner. */
  public interface SessionEdits {
    /** Returns the fix with the session's edits as its patch. */
    Assignment withEdits(String session, Assignment fix, Profile profile)
        throws JobFailure, InterruptedException;
  }

  AttemptId id() {
    return attempt.getOffer().getAttempt();
  }

  @Override
  public String toString() {
    return "StageContext[" + id().getJobId() + "]";
  }
}
