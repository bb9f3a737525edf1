package dev.postern.e2e.bench;

import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Processes that keep the machine busy until they are closed. */
final class BusyLoops implements AutoCloseable {
  private final List<Shell.Running> loops = new ArrayList<>();

  private BusyLoops() {}

  static BusyLoops onEveryCore() throws IOException {
    BusyLoops load = new BusyLoops();
    try {
      while (load.count() < Runtime.getRuntime().availableProcessors()) {
        load.loops.add(Shell.start(Shell.CHECKOUT, Map.of(), "sh", "-c", "while :; do :; done"));
      }
    } catch (IOException e) {
      load.close();
      throw e;
    }
    return load;
  }

  int count() {
    return loops.size();
  }

  @Override
  public void close() throws IOException {
    for (Shell.Running loop : loops) {
      loop.close();
    }
  }
}
