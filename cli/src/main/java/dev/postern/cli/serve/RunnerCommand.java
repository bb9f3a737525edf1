package dev.postern.cli.serve;

import dev.postern.cli.Installation;
import dev.postern.cli.Interruption;
import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.client.RunnerOptions;
import dev.postern.controller.Controller;
import dev.postern.controller.Host;
import dev.postern.controller.RunnerConfig;
import dev.postern.controller.RunnerFiles;
import dev.postern.controller.freeze.Freeze;
import dev.postern.support.config.Section;
import dev.postern.support.pki.EnrolmentToken;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs and administers a controller. */
@Command(
    name = "runner",
    description =
        "Runs the controller that takes jobs from a gateway, and stops it in an emergency.")
public final class RunnerCommand {
  @Command(
      name = "serve",
      description =
          "Connects to the gateway and runs its jobs. The first start needs POSTERN_ENROL_TOKEN.")
  int serve(
      @Option(
              names = "--config",
              paramLabel = "FILE",
              required = true,
              description = "A runner.conf.")
          Path file,
      @Option(
              names = "--data",
              paramLabel = "DIR",
              description = "Where the runner's key and state are kept.")
          Optional<Path> data)
      throws IOException {
    RunnerConfig config = RunnerConfig.from(Section.read(file), data, Installation.runnerData());
    Optional<EnrolmentToken> token =
        Installation.variable("POSTERN_ENROL_TOKEN").map(EnrolmentToken::parse);
    Host host = Installation.host(System.out::println);
    try (Interruption interruption = new Interruption();
        Controller controller = Controller.start(config, token, host)) {
      interruption.then(Thread.currentThread()::interrupt);
      throw new IOException(controller.awaitRefusal());
    } catch (InterruptedException _) {
      return 0;
    }
  }

  @Command(
      name = "freeze",
      description =
          "Cuts the tunnel, ends every sandbox, and sends nothing more until thaw. It outlasts restarts.")
  int freeze(
      @Option(
              names = "--reason",
              paramLabel = "TEXT",
              defaultValue = "",
              description = "Why, for the ledger.")
          String reason,
      @Mixin RunnerOptions runner)
      throws IOException {
    setFrozen(true, reason, runner);
    System.out.println(
        "The runner is frozen. It takes no jobs and sends nothing until: postern runner thaw");
    return 0;
  }

  @Command(
      name = "thaw",
      description = "Ends a freeze. What was released or approved meanwhile is then sent.")
  int thaw(
      @Option(
              names = "--reason",
              paramLabel = "TEXT",
              defaultValue = "",
              description = "Why, for the ledger.")
          String reason,
      @Mixin RunnerOptions runner)
      throws IOException {
    setFrozen(false, reason, runner);
    System.out.println("The runner is thawed.");
    return 0;
  }

  private static void setFrozen(boolean frozen, String reason, RunnerOptions runner)
      throws IOException {
    Optional<RunnerFiles> local = runner.local();
    Optional<Closeable> stopped = local.isPresent() ? local.get().lock() : Optional.empty();
    if (stopped.isEmpty()) {
      try (ConsoleClient console = runner.console()) {
        console.freeze(frozen, reason);
      }
      return;
    }
    // No controller is running, and the lock keeps one from starting before the change is made.
    try (Closeable _ = stopped.get()) {
      if (frozen) {
        Freeze.mark(local.orElseThrow().frozen());
      } else {
        Files.deleteIfExists(local.orElseThrow().frozen());
      }
    }
  }
}
