package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The cluster of e2e/testbed. One that is already up is used, and left up. */
final class Testbed implements Cluster {
  private static final Path SCRIPT = Shell.CHECKOUT.resolve("e2e/testbed/cluster");

  private final boolean wasUp;
  private final List<String> settings;

  Testbed() throws Exception {
    wasUp = Shell.start(Shell.CHECKOUT, Map.of(), SCRIPT, "status").await().exitCode() == 0;
    if (!wasUp) {
      Shell.run(Shell.CHECKOUT, SCRIPT, "down");
      Shell.run(Shell.CHECKOUT, SCRIPT, "up");
    }
    settings =
        Shell.run(
                Shell.CHECKOUT,
                "bash",
                "-c",
                "eval \"$($0 env)\"; echo \"$KUBECONFIG\"; echo \"$TESTBED_HOST_IP\"",
                SCRIPT)
            .lines()
            .toList();
  }

  @Override
  public Path kubeconfig() {
    return Path.of(settings.getFirst());
  }

  @Override
  public String hostAddress() {
    return settings.getLast();
  }

  @Override
  public void load(Path image) throws Exception {
    Shell.run(Shell.CHECKOUT, SCRIPT, "load-image", image);
  }

  @Override
  public void close() throws IOException {
    if (!wasUp) {
      assertThat(new ProcessBuilder(SCRIPT.toString(), "down").start().onExit().join().exitValue())
          .isZero();
    }
  }
}
