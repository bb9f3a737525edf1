package dev.postern.support;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work that repeats. Each chore has its own thread, so a slow one delays no other. */
public final class Chores implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

  /** One round of it. */
  public interface Chore {
    void run() throws IOException, InterruptedException;
  }

  private final List<Thread> threads = new ArrayList<>();

  public void every(Duration interval, String name, Chore chore) {
    threads.add(
        Thread.ofVirtual()
            .name(name)
            .start(() -> {
              String lastProblem = "";
              try {
                while (true) {
                  try {
                    chore.run();
                    lastProblem = "";
                  } catch (IOException | RuntimeException e) {
                    if (!Causes.of(e).equals(lastProblem)
                        && !Thread.currentThread().isInterrupted()) {
                      LOG.warn("Could not {}, and will try again: {}", name, Causes.of(e));
                    }
                    lastProblem = Causes.of(e);
                  }
                  Thread.sleep(interval);
                }
              } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
              }
            }));
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
    threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(10)));
  }
}
