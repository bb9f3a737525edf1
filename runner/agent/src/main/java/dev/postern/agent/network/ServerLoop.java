package dev.postern.agent.network;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Serves each client on a virtual thread of its own, for as long as the agent lives. */
final class ServerLoop {
  /** Waits for a client, and returns the work of serving it. */
  interface Acceptor {
    Work next() throws IOException;
  }

  interface Work {
    void run() throws IOException;
  }

  private ServerLoop() {}

  static void start(int maxAtOnce, Acceptor acceptor) {
    Semaphore permits = new Semaphore(maxAtOnce);
    Thread.startVirtualThread(() -> {
      while (true) {
        permits.acquireUninterruptibly();
        try {
          Work work = acceptor.next();
          Thread.startVirtualThread(() -> serve(work, permits));
        } catch (IOException _) {
          permits.release();
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
        }
      }
    });
  }

  private static void serve(Work work, Semaphore permits) {
    try {
      work.run();
    } catch (IOException | IllegalArgumentException _) {
      // One end went away or speaks another protocol, which the client reports in its own words.
    } finally {
      permits.release();
    }
  }
}
