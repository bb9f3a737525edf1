package dev.postern.controller.plan;

import dev.postern.controller.admission.Admission;
import dev.postern.controller.admission.Profile;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Session;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.JobFailure;
import java.time.Duration;
import java.util.Optional;

/** Starts the application and takes a caller's steps, one at a time. */
final class SessionStage implements Stage {
  private final Session session;

  SessionStage(JobSpec spec) {
    session = spec.getSession();
  }

  @Override
  public void checkAllowed(Profile profile) throws JobFailure {
    if (!profile.allow().sessions()) {
      throw Admission.refusal(
          "The job asks for a session, and the repository's profile does not set allow.sessions.");
    }
  }

  @Override
  public Optional<Assignment> assign(Assignment before, StageContext context) {
    return Optional.of(before.toBuilder().setSession(session).build());
  }

  @Override
  public Duration lifetime(Profile profile) {
    return profile.sessions().lifetime();
  }
}
