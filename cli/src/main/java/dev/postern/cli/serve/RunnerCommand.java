package dev.postern.cli.serve;

import dev.postern.cli.Installation;
import dev.postern.cli.Interruption;
import dev.postern.controller.Controller;
import dev.postern.controller.RunnerConfig;
import dev.postern.support.config.Section;
import dev.postern.support.pki.EnrolmentToken;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a controller. */
@Command(name = "runner", description = "Runs the controller that takes jobs from a gateway.")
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
    RunnerConfig config =
        RunnerConfig.from(Section.read(file), data, Installation.state().resolve("runner"));
    Optional<EnrolmentToken> token =
        Installation.variable("POSTERN_ENROL_TOKEN").map(EnrolmentToken::parse);
    try (Interruption interruption = new Interruption();
        Controller controller = Controller.start(config, token, Installation.host())) {
      interruption.then(Thread.currentThread()::interrupt);
      throw new IOException(controller.awaitRefusal());
    } catch (InterruptedException _) {
      return 0;
    }
  }
}
