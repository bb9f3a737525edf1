package dev.postern.agent.tasks;

import dev.postern.agent.browser.Chromium;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.network.Network;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.JobFailure;
import io.grpc.Status;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * The network and the browser, launched once: ahead of the job in a warm sandbox, and otherwise
 * with it.
 */
public final class BrowserAndNetwork {
  record Kit(Network network, Chromium chromium) {}

  private final SandboxContext surroundings;
  private final Journal journal;
  private final CompletableFuture<Kit> kit = new CompletableFuture<>();

  public BrowserAndNetwork(SandboxContext surroundings, Journal journal) {
    this.surroundings = surroundings;
    this.journal = journal;
  }

  synchronized Kit launch(Assignment assignment) throws IOException {
    if (!kit.isDone()) {
      Network network = Network.prepare(surroundings, assignment, journal::note);
      kit.complete(
          new Kit(network, Chromium.launch(surroundings, network, assignment.getBrowserSandbox())));
    }
    return kit.join();
  }

  public void warm(Assignment assignment) throws IOException, InterruptedException {
    Kit launched = launch(assignment);
    Chromium chromium = launched.chromium();
    try {
      WarmUp.run(surroundings, launched.network(), chromium);
      chromium.warmSpare();
    } catch (JobFailure e) {
      throw Status.FAILED_PRECONDITION.withDescription(e.getMessage()).asRuntimeException();
    }
    // What the rehearsal left would otherwise be collected in the middle of the job.
    System.gc();
  }
}
