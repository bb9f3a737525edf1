package dev.postern.agent.checkout;

import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Refusals;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/** Decides, for one checkout, which failures of a git host are worth another try. */
final class Retries {
  /** One run of git that talks to a server. */
  interface Transfer {
    Git.Answer run() throws JobFailure, IOException, InterruptedException;
  }

  /** A new pod's network can take some seconds to work. */
  private static final List<Integer> IN_A_POD = Collections.nCopies(7, 2);

  private static final List<Integer> ON_A_MACHINE = List.of(1, 2, 4);

  /** All transfers share these two lists of pauses, since the token and the push only age. */
  private final Iterator<Integer> forNewToken = List.of(1, 2, 4).iterator();

  private final Iterator<Integer> forLateRef = List.of(1, 2, 3, 4).iterator();

  private final Git git;
  private final SandboxKind sandbox;
  private final Refusals refusals;
  private final PhaseLog log;
  private final Sleeper sleeper;

  Retries(Git git, SandboxKind sandbox, Refusals refusals, PhaseLog log, Sleeper sleeper) {
    this.git = git;
    this.sandbox = sandbox;
    this.refusals = refusals;
    this.log = log;
    this.sleeper = sleeper;
  }

  /** Returns the last answer, which may be a failure. */
  Git.Answer run(String url, Transfer transfer)
      throws JobFailure, IOException, InterruptedException {
    Iterator<Integer> forOutage = (sandbox == SandboxKind.POD ? IN_A_POD : ON_A_MACHINE).iterator();
    while (true) {
      Git.Answer answer = transfer.run();
      if (answer.succeeded() || refusals.anyBlocked()) {
        return answer;
      }
      boolean again =
          switch (FetchErrors.diagnose(answer.errors()).cause()) {
            case LASTING -> false;
            case REFUSAL -> git.hasTokenFor(url) && pause(forNewToken);
            case NO_CONNECTION -> sandbox == SandboxKind.POD && pause(forOutage);
            case OUTAGE -> pause(forOutage);
          };
      if (!again) {
        return answer;
      }
    }
  }

  FailureClass classOf(Git.Answer failed) {
    return refusals.anyBlocked()
        ? FailureClass.FAILURE_CLASS_HOST_BLOCKED
        : FetchErrors.diagnose(failed.errors()).failureClass();
  }

  /** Waits for a ref to catch up with the event that named it. False once that time is used up. */
  boolean awaitRef() throws InterruptedException {
    return pause(forLateRef);
  }

  private boolean pause(Iterator<Integer> seconds) throws InterruptedException {
    if (!seconds.hasNext()) {
      return false;
    }
    Duration pause = Duration.ofSeconds(seconds.next());
    log.note("Trying again in " + Times.format(pause));
    sleeper.sleep(pause);
    return true;
  }
}
