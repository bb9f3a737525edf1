package dev.postern.agent.app;

import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Health;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.ErrorText;
import dev.postern.support.ShellWords;
import dev.postern.support.document.Times;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;

/** The setup and start phases, of the application and of the services beside it. */
public final class Application implements RunningApp {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

  /** This hint quotes no output, since the policy may withhold the log. */
  static final String ASKED =
      " It asked a question, which is in the log and which nobody is there to answer. Give the answer in the command, with an option such as --yes.";

  private final Settings settings;
  private final Path source;
  private final Shim shim;
  private final Ports ports;
  private final SharedPorts sharedPorts;
  private final Map<String, String> variables;
  private final List<CompletableFuture<Integer>> exits = new CopyOnWriteArrayList<>();
  private final List<Integer> servicePorts = new CopyOnWriteArrayList<>();
  private int port;
  private Listeners listeners;

  /** The settings are a plan's, with nothing left to detect. */
  public Application(
      SandboxContext sandbox,
      Assignment assignment,
      Network network,
      Settings settings,
      Path source,
      Shim shim)
      throws IOException {
    this.settings = settings;
    this.source = source;
    this.shim = shim;
    ports = new Ports(sandbox);
    sharedPorts = new SharedPorts(sandbox);
    port = settings.hasPort() ? settings.getPort() : Ports.free();
    listeners = Listeners.plain(port);
    variables = AppEnvironment.prepare(sandbox.layout(), assignment, network, settings, source);
  }

  /** Probes a server that is up already, so that a job finds this code loaded. */
  public static void warmUp(SandboxContext sandbox, int port)
      throws IOException, InterruptedException {
    var _ = new Ports(sandbox).openedSince(Map.of());
    try (HealthProbe probe = new HealthProbe(Health.getDefaultInstance())) {
      var _ = probe.ask(port, new CompletableFuture<>());
    }
  }

  /** False once its container has been killed, or memory has run out. */
  public boolean canRun() {
    return !shim.isGone() && !shim.ranOutOfMemory();
  }

  /** Where the services listen, since the last start. */
  public List<Integer> servicePorts() {
    return List.copyOf(servicePorts);
  }

  /** How the application listens, since the last start. */
  public Listeners listeners() {
    return listeners;
  }

  /** The application's environment, with PORT. */
  public Map<String, String> variables() {
    return with(Map.of("PORT", Integer.toString(port)));
  }

  private Map<String, String> with(Map<String, String> more) {
    Map<String, String> all = new LinkedHashMap<>(variables);
    all.putAll(more);
    return all;
  }

  @Override
  public Optional<Integer> exitCode() {
    return exits.stream()
        .map(exit -> exit.exceptionally(_ -> 137).getNow(0))
        .filter(code -> code != 0)
        .findFirst();
  }

  @Override
  public void requireOwnPorts() throws JobFailure, IOException {
    sharedPorts.requireOwn();
  }

  @Override
  public Shim.Printed capture(String command, String origin, Duration limit, int maxBytes)
      throws JobFailure, IOException, InterruptedException {
    return shim.capture(
        command,
        source.resolve(settings.getDirectory()),
        with(Map.of("PORT", Integer.toString(port), "POSTERN_ORIGIN", origin)),
        limit,
        maxBytes);
  }

  /** Starts a command where the others run, with their variables. */
  public CompletableFuture<Integer> runBeside(String command)
      throws JobFailure, IOException, InterruptedException {
    return shim.run(command, source.resolve(settings.getDirectory()), variables());
  }

  /** Returns the exit code. */
  public int validate(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    shim.sendOutputTo(log);
    return codeOf(
        run(settings.getValidate(), settings.getDirectory(), variables(), Optional.empty(), log),
        FailureClass.FAILURE_CLASS_APP_EXITED);
  }

  /** Stops all that runs and removes these directories, so that setup can start from nothing. */
  public void reset(List<Path> directories) throws JobFailure, IOException, InterruptedException {
    var quoted = directories.stream().map(path -> ShellWords.quote(path.toString())).toList();
    shim.stopAllThen(Duration.ofSeconds(1), "rm -rf " + String.join(" ", quoted), source);
    exits.clear();
  }

  public void setUp(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    shim.sendOutputTo(log);
    if (settings.getSetup().isBlank()) {
      log.note("There is no setup command.");
    }
    setUp("The setup command", settings.getSetup(), settings.getDirectory(), log);
    for (Service service : settings.getServicesList()) {
      setUp(name(service) + "'s setup command", service.getSetup(), service.getDirectory(), log);
    }
  }

  private void setUp(String subject, String command, String directory, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    if (command.isBlank()) {
      return;
    }
    CompletableFuture<Integer> exit = run(command, directory, variables(), Optional.empty(), log);
    // A failure is reported when the exit code is read.
    while (Shim.codeWithin(exit, StallDetector.POLL).isEmpty() && !exit.isDone()) {
      if (OutputTail.repeatsQuestion(log)) {
        reset(List.of());
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_SETUP_FAILED, subject + " was stopped." + ASKED);
      }
    }
    int code = codeOf(exit, FailureClass.FAILURE_CLASS_SETUP_FAILED);
    if (code != 0) {
      shim.drain();
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_SETUP_FAILED,
          subject + " " + exited(code) + "." + (OutputTail.of(log).endsInPrompt() ? ASKED : ""));
    }
  }

  /** Returns the port on which the application became healthy. */
  public int start(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    Duration timeout =
        settings.getHealth().hasTimeout()
            ? Times.toDuration(settings.getHealth().getTimeout())
            : DEFAULT_TIMEOUT;
    servicePorts.clear();
    sharedPorts.beforeStart(log);
    for (Service service : settings.getServicesList()) {
      InputPipe input = shim.input(servicePorts.size() + 1);
      Startup startup = new Startup(name(service), ports, shim, log, input, service.getPort());
      var environment = with(service.hasPort() ? Map.of("PORT", "" + service.getPort()) : Map.of());
      exits.add(
          run(service.getStart(), service.getDirectory(), environment, Optional.of(input), log));
      Startup.Probe anyOpenPort = (_, _) -> new HealthProbe.Answer(true, "");
      servicePorts.add(startup.await(exits.getLast(), true, timeout, anyOpenPort).port());
      log.note(name(service) + " listens on port " + servicePorts.getLast() + ".");
    }
    InputPipe input = shim.input(0);
    Startup startup = new Startup("The application", ports, shim, log, input, port);
    log.note("PORT=" + port);
    exits.add(
        run(settings.getStart(), settings.getDirectory(), variables(), Optional.of(input), log));
    try (HealthProbe probe = new HealthProbe(settings.getHealth())) {
      listeners = startup.await(exits.getLast(), settings.hasPort(), timeout, probe::ask);
      // PORT stays the redirecting one, for the next start.
      int opened = listeners.redirecting().orElse(listeners.port());
      if (opened != port) {
        log.note("The application listens on port " + opened + ", not on " + port + ".");
      }
      if (listeners.https()) {
        log.note(
            "The application serves HTTPS on port "
                + listeners.port()
                + ". Its certificate is not verified.");
      }
      port = opened;
      requireOwnPorts();
      return listeners.port();
    }
  }

  private CompletableFuture<Integer> run(
      String command,
      String directory,
      Map<String, String> environment,
      Optional<InputPipe> input,
      PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    shim.drain();
    log.note(directory + "$ " + command.strip());
    return shim.run(command, source.resolve(directory), environment, input);
  }

  private String name(Service service) {
    return service.getDirectory().isEmpty()
        ? "Service " + (settings.getServicesList().indexOf(service) + 1)
        : "The service in " + service.getDirectory();
  }

  static int codeOf(CompletableFuture<Integer> command, FailureClass ifKilled)
      throws JobFailure, InterruptedException {
    try {
      return command.get();
    } catch (ExecutionException e) {
      throw new JobFailure(
          ifKilled,
          "The command was killed with all that ran beside it (" + ErrorText.of(e) + ").");
    }
  }

  static String exited(int code) {
    return "exited with code " + code + (code == 127 ? " (a command was not found)" : "");
  }
}
