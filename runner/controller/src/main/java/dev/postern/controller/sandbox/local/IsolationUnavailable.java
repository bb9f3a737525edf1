package dev.postern.controller.sandbox.local;

import dev.postern.proto.Check;
import dev.postern.support.job.Checks;
import java.io.IOException;

/** Bubblewrap is missing or does not work, so no branch may run. */
public final class IsolationUnavailable extends IOException {
  private static final long serialVersionUID = 1;

  private static final String REMEDY =
      "Install bubblewrap and allow it user namespaces, which containers and Ubuntu's AppArmor deny by default."
          + " To run the code with all the rights of this user, give --no-isolation, or set local.isolation = none in runner.conf.";

  private final String problem;

  IsolationUnavailable(String reason) {
    String problem = "The reviewed code cannot be isolated (" + reason + ").";
    super(problem + " " + REMEDY);
    this.problem = problem;
  }

  public Check asCheck() {
    return Checks.failed("isolation", problem, REMEDY);
  }
}
