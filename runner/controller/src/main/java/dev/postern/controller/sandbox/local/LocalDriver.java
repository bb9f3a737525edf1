package dev.postern.controller.sandbox.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.egress.StoreConfig;
import dev.postern.proto.Check;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Isolation;
import dev.postern.proto.Request;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.ErrorText;
import dev.postern.support.Signal;
import dev.postern.support.job.Checks;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.sandbox.SandboxProcesses;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the agent, which starts the application's shim. Both carry the sandbox's mark. */
public final class LocalDriver implements SandboxDriver {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDriver.class);

  private final Path root;
  private final String authority;
  private final ProcessContext process;
  private final Map<String, String> cleanEnvironment;
  private final Optional<Bubblewrap> bubblewrap;
  private final boolean privatePorts;
  private final LocalPackages packages;
  private final Map<String, State> states = new ConcurrentHashMap<>();

  /**
   * Held so that an agent's standard input stays open: its end tells the agent that we have died.
   */
  private final Map<String, Process> agents = new ConcurrentHashMap<>();

  private final Signal changes = new Signal();

  LocalDriver(LocalConfig config, Path data, String authority, ProcessContext process)
      throws IOException {
    if (!Files.exists(Path.of("/proc/self/environ"))) {
      throw new IOException("the local driver needs Linux; use --gateway with a runner elsewhere");
    }
    this.root = PrivateFiles.directory(sandboxes(data));
    this.authority = authority;
    this.process = process;
    cleanEnvironment = config.cleanEnvironment(process.environment());
    bubblewrap = confine(config, data);
    // They need no_new_privs, under which code that is to have all the user's rights cannot sudo.
    privatePorts = bubblewrap.isPresent() && !config.publicPorts();
    StoreConfig store = config.packages();
    packages =
        new LocalPackages(new StoreConfig(data.resolve(store.directory()), store.size()), process);
  }

  /** Removes what a local runner with this data directory left when it was killed. */
  public static void removeAll(Path data) throws IOException {
    for (Path sandbox : Directories.list(sandboxes(data))) {
      destroy(sandbox);
    }
  }

  private static Path sandboxes(Path data) {
    return data.resolve("sandboxes");
  }

  private Optional<Bubblewrap> confine(LocalConfig config, Path data) throws IsolationUnavailable {
    if (!config.isolates(process.environment())) {
      LOG.warn(
          "There is no isolation, as was asked: the reviewed code runs with all the rights of this user.");
      return Optional.empty();
    }
    try {
      return Optional.of(
          Bubblewrap.prepare(process.environment(), cleanEnvironment, config.expose(), data));
    } catch (IOException e) {
      throw new IsolationUnavailable(ErrorText.of(e));
    }
  }

  @Override
  public Isolation isolation() {
    return bubblewrap.isPresent() ? Isolation.ISOLATION_BUBBLEWRAP : Isolation.ISOLATION_NONE;
  }

  @Override
  public void reportTo(MeterRegistry meters) {
    packages.reportTo(meters);
  }

  @Override
  public Assignment equip(Assignment assignment, Request request) {
    return packages.equip(assignment, request);
  }

  @Override
  public List<Check> check(boolean runsImages) {
    return List.of(
        bubblewrap.isPresent()
            ? Checks.ok("isolation", "Applications run under bubblewrap.")
            : Checks.failed(
                "isolation",
                "Applications run with all the rights of this user.",
                "Turn isolation on again. It needs bubblewrap and user namespaces."));
  }

  @Override
  public Optional<Waiting> create(Request request) throws JobFailure {
    if (states.putIfAbsent(request.name(), new State.Starting(Waiting.WAITING_UNSPECIFIED))
        == null) {
      start(request.name());
    }
    return Optional.empty();
  }

  private void start(String name) throws JobFailure {
    SandboxLayout layout = new SandboxLayout(root.resolve(name));
    try {
      destroy(layout.root());
      Files.createDirectories(layout.app());
      Files.createDirectories(layout.agent().resolve("tmp"));
      Files.createDirectories(layout.workspace().resolve("tmp"));

      new Launchers(name, layout, bubblewrap, cleanEnvironment).write();

      Path errors = layout.agent().resolve("errors");
      // In a session of its own, so that Ctrl-C reaches only the controller, which ends it in
      // order.
      ProcessBuilder builder =
          new ProcessBuilder("setsid", process.agentProgram().toString(), "process")
              .directory(layout.agent().toFile())
              .redirectError(errors.toFile());
      builder.environment().clear();
      builder.environment().putAll(agentEnvironment(name, layout));
      Process agent = builder.start();
      agents.put(name, agent);
      Thread.ofPlatform().daemon().name(name).start(() -> follow(name, agent, errors));
    } catch (IOException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
          "The sandbox could not be started: " + e.getMessage());
    }
  }

  private Map<String, String> agentEnvironment(String name, SandboxLayout layout) {
    Map<String, String> variables = new HashMap<>(process.environment());
    variables
        .keySet()
        .removeAll(Set.of("POSTERN_TOKEN", "POSTERN_ENROL_TOKEN", RunnerFiles.DATA_KEY));
    variables.put(SandboxLayout.NAME_VARIABLE, name);
    variables.put(SandboxLayout.ROOT_VARIABLE, layout.root().toString());
    variables.put(SandboxLayout.AUTHORITY_VARIABLE, authority);
    variables.put(SandboxLayout.PRIVATE_PORTS_VARIABLE, Boolean.toString(privatePorts));
    variables.put(
        SandboxLayout.MOUNT_VARIABLE,
        bubblewrap.map(_ -> Bubblewrap.WORKSPACE).orElse(layout.workspace()).toString());
    variables.put("TMPDIR", layout.agent().resolve("tmp").toString());
    return variables;
  }

  /** The agent prints its port and its key. The JVM may print lines of its own first. */
  private void follow(String name, Process agent, Path errors) {
    Pattern greeting = Pattern.compile("(\\d+) ([0-9a-f]{64})");
    boolean started = false;
    String errorOutput = "";
    try (BufferedReader lines = agent.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher parts = greeting.matcher(line);
        if (!started && parts.matches()) {
          started = true;
          String loopback = InetAddress.getLoopbackAddress().getHostAddress();
          var address = HostAndPort.fromParts(loopback, Integer.parseInt(parts.group(1)));
          change(name, new State.Ready(address, Optional.of(parts.group(2))));
        }
      }
      errorOutput =
          started ? "" : Files.readString(errors).lines().limit(3).collect(Collectors.joining(" "));
    } catch (IOException e) {
      errorOutput = ErrorText.of(e);
    }
    change(
        name,
        started
            ? new State.Lost("The agent's process ended.")
            : new State.Failed(
                FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
                "The agent did not start: " + errorOutput));
  }

  private void change(String name, State state) {
    states.replace(name, state);
    changes.raise();
  }

  @Override
  public State observe(String name) {
    return states.getOrDefault(name, new State.Lost("The sandbox ended when its runner did."));
  }

  @Override
  public Signal changes() {
    return changes;
  }

  @Override
  public void remove(String name) throws IOException {
    states.remove(name);
    Process agent = agents.remove(name);
    destroy(root.resolve(name));
    if (agent != null) {
      agent.destroyForcibly();
    }
  }

  /** A freeze and the attempt itself may both come here at once. */
  private static synchronized void destroy(Path sandbox) throws IOException {
    if (Files.exists(sandbox)) {
      SandboxProcesses.kill(String.valueOf(sandbox.getFileName()));
      Directories.delete(sandbox);
    }
  }

  @Override
  public List<String> names() throws IOException {
    return Directories.list(root).stream().map(path -> String.valueOf(path.getFileName())).toList();
  }

  @Override
  public void close() throws IOException {
    try (packages) {
      for (String name : names()) {
        remove(name);
      }
    }
  }
}
