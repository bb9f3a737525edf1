package dev.postern.agent.app;

import dev.postern.agent.Surroundings;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.agent.plan.Plan;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.Causes;
import dev.postern.support.document.Times;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The setup and start phases. */
public final class Application {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration POLL = Duration.ofMillis(25);

  /** A start command that exits with 0 may have left its server running in the background. */
  private static final Duration BACKGROUND_GRACE = Duration.ofSeconds(2);

  /**
   * An unusual port may be a side door, so PORT gets this long to open before that one is tried.
   */
  private static final Duration SIDE_DOOR_GRACE = Duration.ofSeconds(3);

  private static final Set<Integer> USUAL_PORTS =
      Set.of(3000, 4173, 4200, 4321, 5000, 5173, 5174, 8000, 8080);
  private static final Pattern PORT_TAKEN =
      Pattern.compile("(?i)EADDRINUSE|(address|port \\d+ is) already in use");

  private final Plan plan;
  private final Shim shim;
  private final Ports ports;
  private final int port;
  private final Map<String, String> variables;

  private volatile CompletableFuture<Integer> exit = new CompletableFuture<>();

  private Application(Plan plan, Shim shim, Ports ports, int port, Map<String, String> variables) {
    this.plan = plan;
    this.shim = shim;
    this.ports = ports;
    this.port = port;
    this.variables = variables;
  }

  public static Application prepare(
      Surroundings surroundings, Assignment assignment, Network network, Plan plan, Shim shim)
      throws IOException {
    int port = plan.port().isPresent() ? plan.port().get() : Ports.free();
    return new Application(
        plan,
        shim,
        new Ports(surroundings),
        port,
        AppEnvironment.prepare(surroundings.layout(), assignment, network, plan, port));
  }

  public Map<String, String> variables() {
    return variables;
  }

  /** Present once the start command has failed. */
  public Optional<Integer> exitCode() {
    return Optional.of(exit.exceptionally(_ -> 137).getNow(0)).filter(code -> code != 0);
  }

  public void setUp(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    if (plan.setup().isEmpty()) {
      log.note("There is no setup command.");
      return;
    }
    shim.sendOutputTo(log);
    log.note("$ " + plan.setup());
    int code =
        codeOf(
            shim.run(plan.setup(), plan.directory(), variables),
            FailureClass.FAILURE_CLASS_SETUP_FAILED);
    if (code != 0) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_SETUP_FAILED, "The setup command " + exited(code) + ".");
    }
  }

  /** Returns the port on which the application became healthy. */
  public int start(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    Map<String, Integer> before = ports.listening();
    if (before.containsValue(port)) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_PORT_IN_USE,
          "Port " + port + " is already in use, before the application has started.");
    }
    log.note("PORT=" + port);
    log.note("$ " + plan.start());
    exit = shim.run(plan.start(), plan.directory(), variables);

    Duration timeout =
        plan.health().hasTimeout() ? Times.toDuration(plan.health().getTimeout()) : DEFAULT_TIMEOUT;
    CompletableFuture<Boolean> timedOut = after(timeout);
    CompletableFuture<Boolean> exited =
        exit.exceptionally(_ -> -1)
            .thenCompose(code -> after(code == 0 ? BACKGROUND_GRACE : Duration.ZERO));
    CompletableFuture<Object> giveUp = CompletableFuture.anyOf(timedOut, exited);
    Map<Integer, CompletableFuture<Boolean>> mayTry = new HashMap<>();
    String seen = "it opened no port";
    try (HealthProbe probe = new HealthProbe(plan.health())) {
      while (!giveUp.isDone()) {
        NavigableSet<Integer> opened = ports.openedSince(before);
        if (!opened.isEmpty() && !opened.contains(port) && plan.port().isPresent()) {
          seen =
              "it listens on "
                  + opened.stream().map(String::valueOf).collect(Collectors.joining(", "))
                  + ", not on port "
                  + port;
        }
        for (int candidate :
            opened.contains(port)
                ? Set.of(port)
                : plan.port().isPresent() ? Set.<Integer>of() : opened) {
          if (candidate == port
              || USUAL_PORTS.contains(candidate)
              || mayTry.computeIfAbsent(candidate, _ -> after(SIDE_DOOR_GRACE)).isDone()) {
            HealthProbe.Answer answer = probe.ask(candidate, giveUp);
            if (answer.healthy()) {
              return candidate;
            }
            // The deadline may cut the last try short, and the one before it says more.
            seen = giveUp.isDone() && seen.contains(" answered ") ? seen : answer.description();
          }
        }
        Thread.sleep(POLL);
      }
    }
    throw exit.isDone()
        ? exitedEarly(log)
        : new JobFailure(
            FailureClass.FAILURE_CLASS_APP_UNHEALTHY,
            "The application was not healthy after " + Times.format(timeout) + ": " + seen + ".");
  }

  private JobFailure exitedEarly(PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    int code = codeOf(exit, FailureClass.FAILURE_CLASS_APP_EXITED);
    shim.drain();
    return PORT_TAKEN.matcher(log.tail()).find()
        ? new JobFailure(
            FailureClass.FAILURE_CLASS_PORT_IN_USE,
            "The start command " + exited(code) + ", saying that its port is in use.")
        : new JobFailure(
            FailureClass.FAILURE_CLASS_APP_EXITED,
            "The start command " + exited(code) + " before the application was healthy.");
  }

  private static CompletableFuture<Boolean> after(Duration delay) {
    return new CompletableFuture<Boolean>()
        .completeOnTimeout(true, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static int codeOf(CompletableFuture<Integer> command, FailureClass ifKilled)
      throws JobFailure, InterruptedException {
    try {
      return command.get();
    } catch (ExecutionException e) {
      throw new JobFailure(
          ifKilled, "The command was killed with all that ran beside it (" + Causes.of(e) + ").");
    }
  }

  private static String exited(int code) {
    return "exited with code " + code + (code == 127 ? " (a command was not found)" : "");
  }
}
