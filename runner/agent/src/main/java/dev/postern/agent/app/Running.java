package dev.postern.agent.app;

import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** What a review needs of an application that has started. */
public interface Running {
  /** Present once a start command has failed. */
  Optional<Integer> exitCode();

  /** Runs a command beside it, with its variables and with its origin in POSTERN_ORIGIN. */
  Shim.Printed capture(String command, String origin, Duration limit, int maxBytes)
      throws JobFailure, IOException, InterruptedException;
}
