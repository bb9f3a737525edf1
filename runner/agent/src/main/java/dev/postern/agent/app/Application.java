package dev.postern.agent.app;

import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.agent.network.Router;
import dev.postern.agent.network.Routes;
import dev.postern.agent.services.ServiceHosts;
import dev.postern.agent.services.VariableReferences;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Health;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ServerKind;
import dev.postern.support.job.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The setup and start phases, of the application and of the services beside it. */
public final class Application implements RunningApp {
  /** Where in the workspace Node.js keeps the bytecode of the modules that it has loaded. */
  public static final String NODE_COMPILE_CACHE = "home/.cache/node/compile";

  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

  private final Settings settings;
  private final Path source;
  private final Shim shim;
  private final Network network;
  private final Ports ports;
  private final SharedPorts sharedPorts;
  private final Map<String, String> variables;
  private final List<CompletableFuture<Integer>> exits = new CopyOnWriteArrayList<>();
  private final List<CommandService> services = new ArrayList<>();
  private Optional<Router> router = Optional.empty();
  private boolean prepared;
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
    this.network = network;
    ports = new Ports(sandbox);
    sharedPorts = new SharedPorts(sandbox);
    port = settings.hasPort() ? settings.getPort() : Ports.free();
    listeners = Listeners.plain(port);
    variables = AppEnvironment.prepare(sandbox, assignment, network, settings);
    if (assignment.getCache()) {
      variables.putIfAbsent(
          "NODE_COMPILE_CACHE", sandbox.mountedWorkspace().resolve(NODE_COMPILE_CACHE).toString());
    }
    var references = new VariableReferences(assignment, settings);
    var hosts = new ServiceHosts(sandbox, settings);
    for (Service service : Services.withCommands(settings)) {
      Map<String, String> own = new LinkedHashMap<>(variables);
      service
          .getEnvMap()
          .forEach(
              (name, value) -> own.put(name, hosts.resolvable(name, references.expand(value))));
      own.putAll(assignment.getSecretsMap());
      var commands = new Commands(shim, source, service.getDirectory(), own);
      services.add(new CommandService(service, services.size() + 1, commands));
    }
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

  /** Where the services that may serve pages listen, since the last start. */
  public List<Integer> servicePorts() {
    return Stream.concat(
            services.stream().flatMap(service -> service.port().stream()),
            settings.getServicesList().stream()
                .filter(service -> ServerKind.of(service.getImage()).isEmpty())
                .flatMap(service ->
                    Stream.concat(
                        service.getPublishedList().stream(),
                        ServerKind.portOf(service)
                            .filter(_ -> !service.getImage().isEmpty())
                            .stream())))
        .toList();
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

  /** Starts a command where the others run, with the variables of setup. */
  public CompletableFuture<Integer> runBeside(String command)
      throws JobFailure, IOException, InterruptedException {
    return shim.run(
        command,
        source.resolve(settings.getDirectory()),
        AppEnvironment.forInstalling(variables(), network));
  }

  /** Returns the exit code. */
  public int validate(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    shim.sendOutputTo(log);
    // Tests need the database's tables. No server is started, so what follows one cannot run.
    for (CommandService task : services.stream().takeWhile(CommandService::runsOnce).toList()) {
      task.start(ports, healthTimeout(), log, exits::add);
    }
    if (services.stream().allMatch(CommandService::runsOnce)) {
      prepare(log);
    }
    return Commands.codeOf(
        commands().start(settings.getValidate(), Optional.empty(), log),
        FailureClass.FAILURE_CLASS_APP_EXITED);
  }

  /** Stops all that runs and removes these directories, so that setup can start from nothing. */
  public void reset(List<Path> directories) throws JobFailure, IOException, InterruptedException {
    var quoted = directories.stream().map(path -> ShellWords.quote(path.toString())).toList();
    shim.stopAllThen(Duration.ofSeconds(1), "rm -rf " + String.join(" ", quoted), source);
    exits.clear();
  }

  public void setUp(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    if (settings.getSetup().isBlank()) {
      log.note("There is no setup command.");
    }
    Stream<String> ofServices = settings.getServicesList().stream().map(Service::getSetup);
    setUp(Stream.concat(Stream.of(settings.getSetup()), ofServices).toList(), log);
  }

  /** Runs a part of setup: the application's command, and then one for each service. */
  public void setUp(List<String> parts, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    shim.sendOutputTo(log);
    commands()
        .installing(network)
        .complete(
            "The setup command", parts.getFirst(), FailureClass.FAILURE_CLASS_SETUP_FAILED, log);
    Iterator<CommandService> next = services.iterator();
    for (int index = 0; index < settings.getServicesCount(); index++) {
      if (settings.getServices(index).getImage().isEmpty()) {
        next.next().setUp(parts.get(index + 1), port, network, log);
      }
    }
  }

  /** Once in a job, since seed data would be there twice after a restart. */
  private void prepare(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    if (!prepared) {
      commands()
          .complete(
              "The prepare command",
              settings.getPrepare(),
              FailureClass.FAILURE_CLASS_PREPARE_FAILED,
              log);
      prepared = true;
    }
  }

  public Duration healthTimeout() {
    return settings.getHealth().hasTimeout()
        ? Times.toDuration(settings.getHealth().getTimeout())
        : DEFAULT_TIMEOUT;
  }

  /** Returns the port on which the application is reviewed, once it is healthy. */
  public int start(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    Duration timeout = healthTimeout();
    sharedPorts.beforeStart(log);
    for (CommandService service : services) {
      service.start(ports, timeout, log, exits::add);
    }
    prepare(log);
    InputPipe input = shim.input(0);
    Startup startup = new Startup("The application", ports, shim, log, input, port);
    log.note("PORT=" + port);
    exits.add(commands().start(settings.getStart(), Optional.of(input), log));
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
      listeners = routed(listeners, log);
      return listeners.port();
    }
  }

  /** With routes, the browser goes to the router in place of the application. */
  private Listeners routed(Listeners own, PhaseLog log) throws JobFailure, IOException {
    if (settings.getRoutesCount() == 0) {
      return own;
    }
    Map<String, Integer> byName = new HashMap<>();
    for (Service image : Services.withImages(settings)) {
      ServerKind.portOf(image).ifPresent(open -> byName.put(image.getName(), open));
    }
    services.forEach(service -> service.port().ifPresent(open -> byName.put(service.name(), open)));
    for (var route : settings.getRoutesMap().entrySet()) {
      String name = Services.Target.parse(route.getValue()).service();
      if (!byName.containsKey(name) && !name.equals(Services.APPLICATION)) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_INVALID_CONFIG,
            "routes."
                + route.getKey()
                + " names "
                + name
                + ", which is not a service with a port.");
      }
    }
    var upstreams = new Router.Upstreams(own.port(), own.https(), byName);
    if (router.isEmpty()) {
      router = Optional.of(Router.start(new Routes(settings.getRoutesMap()), upstreams));
    }
    router.get().leadTo(upstreams);
    log.note("The routes are served on port " + router.get().port() + ".");
    return new Listeners(router.get().port(), false, Optional.of(own.port()), true, own.isOpen());
  }

  private Commands commands() {
    return new Commands(shim, source, settings.getDirectory(), variables());
  }
}
