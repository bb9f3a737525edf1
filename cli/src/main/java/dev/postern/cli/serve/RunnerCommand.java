package dev.postern.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.context.Installation;
import dev.postern.cli.context.Interruption;
import dev.postern.cli.options.RunnerOptions;
import dev.postern.controller.Controller;
import dev.postern.controller.RunnerConfig;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.operations.Freeze;
import dev.postern.controller.operations.RunnerBackup;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.proto.console.RunnerStatus;
import dev.postern.support.config.Section;
import dev.postern.support.pki.EnrolmentToken;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs and administers a controller. */
@Command(
    name = "runner",
    footer = {
      "  postern runner serve --config runner.conf",
      "  postern runner drain --namespace postern",
      "  postern runner freeze --namespace postern"
    },
    description =
        "Runs the controller that takes jobs from a gateway, and takes it out of service.")
public final class RunnerCommand {
  static final class Reason {
    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the ledger.")
    String text = "";
  }

  static final class DrainTimeout {
    @Option(
        names = "--timeout",
        paramLabel = "DURATION",
        description = "How long to wait for running jobs; 1h if not given.")
    Duration timeout = Duration.ofHours(1);
  }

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
    ProcessContext context = Installation.processContext(System.out::println);
    try (Interruption interruption = new Interruption();
        Controller controller = Controller.start(config, token, context)) {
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
  void freeze(@Mixin Reason reason, @Mixin RunnerOptions runner) throws IOException {
    setFrozen(true, reason.text, runner);
    System.out.println(
        "The runner is frozen. It takes no jobs and sends nothing until: postern runner thaw");
  }

  @Command(
      name = "thaw",
      description = "Ends a freeze. What was released or approved meanwhile is then sent.")
  void thaw(@Mixin Reason reason, @Mixin RunnerOptions runner) throws IOException {
    setFrozen(false, reason.text, runner);
    System.out.println("The runner is thawed.");
  }

  @Command(
      name = "status",
      description = "Shows whether the runner is connected, and what it is doing.")
  void status(
      @Option(names = "--json", description = "Print it as JSON.") boolean json,
      @Mixin RunnerOptions runner)
      throws IOException {
    try (ConsoleClient console = runner.console()) {
      RunnerStatus status = console.status();
      System.out.print(
          json
              ? Json.pretty(status)
              : "The runner is %s%s.%n%d of %d jobs running, %d with results unsent, %d items held for approval.%n"
                  .formatted(
                      status.getDecommissioned()
                          ? "decommissioned"
                          : status.getFrozen()
                              ? "frozen"
                              : status.getConnected() ? "connected" : "not connected",
                      (status.getDraining() ? ", and draining" : "")
                          + (status.getDiskFull() ? ". Its disk is full, so it takes no jobs" : "")
                          + (status.getLedgerBehind()
                              ? ". Its ledger has lost entries; see: postern audit verify"
                              : ""),
                      status.getRunning(),
                      status.getCapacity(),
                      status.getUnsent(),
                      status.getHeld()));
    }
  }

  @Command(
      name = "drain",
      description =
          "Takes no new jobs, and waits until the running ones have ended and been sent. It outlasts restarts.")
  void drain(@Mixin DrainTimeout limit, @Mixin RunnerOptions runner)
      throws IOException, InterruptedException {
    try (ConsoleClient console = runner.console()) {
      drain(console, limit.timeout);
    }
    System.out.println("The runner is drained. It takes no jobs until: postern runner resume");
  }

  @Command(name = "resume", description = "Ends a drain.")
  void resume(@Mixin RunnerOptions runner) throws IOException {
    try (ConsoleClient console = runner.console()) {
      console.change("resume", "");
    }
    System.out.println("The runner takes jobs again.");
  }

  @Command(
      name = "decommission",
      description =
          "Drains the runner, then has the gateway revoke its key for good. Its ledger stays readable.")
  void decommission(@Mixin Reason reason, @Mixin DrainTimeout limit, @Mixin RunnerOptions runner)
      throws IOException, InterruptedException {
    try (ConsoleClient console = runner.console()) {
      if (!console.status().getDecommissioned()) {
        drain(console, limit.timeout);
        console.change("decommission", reason.text);
      }
    }
    System.out.println(
        "The runner is decommissioned. Export its ledger, then uninstall it and delete its volume and its data key.");
  }

  static final class Data {
    @Option(
        names = "--data",
        paramLabel = "DIR",
        description = "The runner's data directory. In its pod, that is the default.")
    private Optional<Path> directory = Optional.empty();

    RunnerBackup backup() {
      return RunnerBackup.of(
          directory.orElse(Installation.runnerData()), System.getenv(), InstantSource.system());
    }
  }

  @Command(
      name = "backup",
      description =
          "Writes the runner's identity, ledger, reports and held items to one encrypted file. The runner may be running.")
  void backup(@Mixin BackupFiles.Target target, @Mixin Data data) throws IOException {
    target.write(data.backup());
  }

  @Command(
      name = "restore",
      description = "Puts a backup into a runner's data directory, and records that in its ledger.")
  void restore(
      @Mixin BackupFiles.Source source,
      @Option(
              names = "--ledger",
              paramLabel = "FILE",
              description =
                  "The runner's captured output, or an export. Its entries from after the backup are added.")
          Optional<Path> later,
      @Mixin Data data)
      throws IOException {
    try (InputStream in = source.open();
        var lines =
            new BufferedReader(
                new InputStreamReader(
                    later.isPresent()
                        ? Files.newInputStream(later.get())
                        : InputStream.nullInputStream(),
                    UTF_8))) {
      BackupFiles.print(
          data.backup().restore(in, source.replace, later.map(_ -> lines.lines())),
          "If the runner was frozen after that time, freeze it anew. Then start it, and drain it anew if it was drained. If its ledger had grown since, it records that loss when it connects.");
    }
  }

  private static void drain(ConsoleClient console, Duration timeout)
      throws IOException, InterruptedException {
    console.change("drain", "");
    String said = "";
    for (long start = System.nanoTime(); ; Thread.sleep(500)) {
      RunnerStatus status = console.status();
      if (status.getRunning() + status.getUnsent() == 0) {
        return;
      }
      String left =
          status.getRunning() > 0
              ? "jobs still running: " + status.getRunning()
              : "jobs with results unsent: " + status.getUnsent();
      if (System.nanoTime() - start > timeout.toNanos()) {
        throw new IOException(
            "the runner is still draining after " + Times.format(timeout) + "; " + left);
      }
      if (!left.equals(said)) {
        said = left;
        System.err.println("Draining; " + left);
      }
    }
  }

  private static void setFrozen(boolean frozen, String reason, RunnerOptions runner)
      throws IOException {
    Optional<RunnerFiles> local = runner.local();
    Optional<Closeable> stopped = local.isPresent() ? local.get().lock() : Optional.empty();
    if (stopped.isEmpty()) {
      try (ConsoleClient console = runner.console()) {
        console.change(frozen ? "freeze" : "thaw", reason);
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
