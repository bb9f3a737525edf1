package dev.postern.controller.jobs;

import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.GitCredentials;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** What attempts ask of the gateway, which they can while the tunnel is open. */
public final class GatewayLink {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Duration RETRY = Duration.ofSeconds(2);

  /** The gateway cannot answer just now. */
  public static final class Unavailable extends IOException {
    private static final long serialVersionUID = 1;

    public Unavailable(String reason) {
      super(reason);
    }
  }

  /** The tunnel's end. */
  public interface Caller {
    InputStream snapshot(AttemptId attempt, String id) throws Unavailable;

    String gitToken(AttemptId attempt, boolean toWrite) throws Unavailable, JobFailure;
  }

  private volatile Optional<Caller> caller = Optional.empty();

  public void callThrough(Caller calls) {
    caller = Optional.of(calls);
  }

  InputStream snapshot(AttemptId attempt, String id) throws Unavailable {
    return current().snapshot(attempt, id);
  }

  /**
   * Adds the gateway's token, unless the assignment has credentials of its own. It waits out a
   * restart of the gateway.
   */
  Assignment withGitToken(
      Assignment assignment, AttemptId attempt, boolean toWrite, BooleanSupplier stopped)
      throws JobFailure, InterruptedException {
    GitCredentials own = assignment.getGitCredentials();
    if (assignment.getGit().getUrl().isEmpty() || !(own.getToken() + own.getSshKey()).isEmpty()) {
      return assignment;
    }
    for (long start = System.nanoTime(); ; Thread.sleep(RETRY)) {
      try {
        return assignment.toBuilder()
            .setGitCredentials(own.toBuilder().setToken(current().gitToken(attempt, toWrite)))
            .build();
      } catch (Unavailable e) {
        if (stopped.getAsBoolean()) {
          throw new JobFailure(FailureClass.FAILURE_CLASS_CANCELLED, "The job was cancelled.");
        }
        if (System.nanoTime() - start > TIMEOUT.toNanos()) {
          throw noToken(String.valueOf(e.getMessage()));
        }
      }
    }
  }

  public static JobFailure noToken(String reason) {
    return new JobFailure(
        FailureClass.FAILURE_CLASS_GIT_ACCESS_DENIED,
        "The profile sets git.fromGateway, and the gateway gave no token: " + reason + ".");
  }

  private Caller current() throws Unavailable {
    return caller.orElseThrow(() -> new Unavailable("the tunnel has not opened yet"));
  }
}
