package dev.postern.cli.local;

import dev.postern.controller.sandbox.local.LocalConfig;
import dev.postern.egress.StoreConfig;
import java.util.List;
import picocli.CommandLine.Option;

/** For each command that may run a branch on this machine. */
public final class IsolationOption {
  @Option(
      names = "--no-isolation",
      description = "On this machine, run the code without bubblewrap, with all your rights.")
  private boolean off;

  private boolean publicPorts;

  /** For an application that a person is to visit, from outside its sandbox. */
  public void usePublicPorts() {
    publicPorts = true;
  }

  public boolean isOff() {
    return off;
  }

  LocalConfig driver(StoreConfig packages) {
    return new LocalConfig(
        off ? LocalConfig.Confinement.NONE : LocalConfig.Confinement.AUTO,
        List.of(),
        List.of(),
        publicPorts,
        packages);
  }
}
