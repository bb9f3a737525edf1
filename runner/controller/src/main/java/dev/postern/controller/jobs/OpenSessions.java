package dev.postern.controller.jobs;

import dev.postern.controller.admission.Profile;
import dev.postern.controller.plan.StageContext;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The sessions that are taking steps, for a fix to find. */
public final class OpenSessions implements StageContext.SessionEdits {
  /** After a restart, a session takes a moment to be dialled again. */
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final Map<String, SessionStepRelay> open = new ConcurrentHashMap<>();

  void add(String job, SessionStepRelay relay) {
    open.put(job, relay);
  }

  void remove(String job) {
    open.remove(job);
  }

  @Override
  public Assignment withEdits(String session, Assignment fix, Profile profile)
      throws JobFailure, InterruptedException {
    for (long start = System.nanoTime();
        System.nanoTime() - start < TIMEOUT.toNanos();
        Thread.sleep(TIMEOUT.dividedBy(50))) {
      SessionStepRelay relay = open.get(session);
      try {
        if (relay != null) {
          return relay.withEdits(fix, profile);
        }
      } catch (IOException _) {
        // It is closing, or is being dialled again.
      }
    }
    throw new JobFailure(
        FailureClass.FAILURE_CLASS_NOT_ADMITTED,
        "The fix names a session that is not open on this runner.");
  }
}
