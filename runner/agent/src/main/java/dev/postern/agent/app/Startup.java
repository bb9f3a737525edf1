package dev.postern.agent.app;

import com.google.common.base.Ascii;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The wait for one server that has just been started. */
final class Startup {
  private static final Duration POLL = Duration.ofMillis(25);

  /** Between two reads of the ports, while no socket comes or goes. */
  private static final Duration QUIET_POLL = Duration.ofMillis(250);

  /** A start command that exits with 0 may have left its server running in the background. */
  private static final Duration BACKGROUND_GRACE = Duration.ofSeconds(2);

  /**
   * Another port that opens may not be the main one, so the expected one gets this long to open
   * first; longer if the settings fix it.
   */
  private static final Duration OTHER_PORT_GRACE = Duration.ofSeconds(3);

  private static final Duration FIXED_PORT_GRACE = Duration.ofSeconds(8);

  /** A server may open its port before its first build has ended, and answer 500 until then. */
  private static final Duration ERROR_GRACE = Duration.ofSeconds(5);

  private static final Set<Integer> USUAL_PORTS =
      Set.of(3000, 4173, 4200, 4321, 5000, 5173, 5174, 8000, 8080);

  /** The ports of debuggers and reloaders, which open before the server does. */
  private static final Set<Integer> TOOL_PORTS = Set.of(9229, 9230, 5678, 24678, 35729);

  /** Asks a port that has opened. */
  interface Probe {
    HealthProbe.Answer ask(int port, CompletableFuture<?> giveUp) throws InterruptedException;
  }

  private final String subject;
  private final Ports ports;
  private final Shim shim;
  private final PhaseLog log;
  private final InputPipe input;
  private final Map<String, Integer> before;

  /** 0 if no port is expected. */
  private final int expected;

  /** To be made before the server is started. {@code subject} names it, as in "The application". */
  Startup(String subject, Ports ports, Shim shim, PhaseLog log, InputPipe input, int port)
      throws JobFailure, IOException {
    this.subject = subject;
    this.ports = ports;
    this.shim = shim;
    this.log = log;
    this.expected = port;
    this.input = input;
    before = ports.listening();
    if (before.containsValue(port) && ports.isTaken(port)) {
      String server = Ascii.toLowerCase(subject.substring(0, 1)) + subject.substring(1);
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_PORT_IN_USE,
          "Port " + port + " is already in use, before " + server + " has started.");
    }
  }

  /** {@code fixed} is true if the settings name the port. */
  Listeners await(CompletableFuture<Integer> exit, boolean fixed, Duration timeout, Probe probe)
      throws JobFailure, IOException, InterruptedException {
    StallDetector detector = new StallDetector(subject, log, input);
    CompletableFuture<Object> giveUp =
        CompletableFuture.anyOf(
            after(timeout),
            detector.stuck(),
            exit.exceptionally(_ -> -1)
                .thenCompose(code -> after(code == 0 ? BACKGROUND_GRACE : Duration.ZERO)));
    Duration grace =
        Collections.min(List.of(fixed ? FIXED_PORT_GRACE : OTHER_PORT_GRACE, timeout.dividedBy(2)));
    Map<Integer, CompletableFuture<Boolean>> graceByPort = new HashMap<>();
    // One with no home page may be a back end's, whose front end is about to open another.
    Map<Integer, CompletableFuture<Boolean>> pagelessByPort = new HashMap<>();
    String seen = "it opened no port";
    try (detector) {
      while (!giveUp.isDone()) {
        List<String> counts = Ports.socketCounts();
        NavigableSet<Integer> opened = ports.openedSince(before);
        opened.removeIf(port -> port != expected && TOOL_PORTS.contains(port));
        if (!opened.isEmpty()) {
          detector.sawPort();
        }
        for (int candidate : opened.contains(expected) ? Set.of(expected) : opened) {
          if (candidate == expected
              || expected == 0
              || (!fixed && USUAL_PORTS.contains(candidate))
              || graceByPort.computeIfAbsent(candidate, _ -> after(grace)).isDone()) {
            HealthProbe.Answer answer = askPastFirstErrors(probe, candidate, giveUp);
            Optional<Integer> secure = answer.securePort().filter(port -> port != candidate);
            if (secure.filter(opened::contains).isPresent()) {
              answer = probe.ask(secure.get(), giveUp);
              if (answer.healthy()) {
                return listeners(secure.get(), answer, Optional.of(candidate), opened);
              }
            } else if (answer.healthy()
                && (candidate == expected
                    || answer.status() != 404
                    || pagelessByPort
                        .computeIfAbsent(candidate, _ -> after(OTHER_PORT_GRACE))
                        .isDone())
                // The port that it redirects to may be about to open.
                && secure.stream()
                    .allMatch(
                        port -> graceByPort.computeIfAbsent(port, _ -> after(grace)).isDone())) {
              return listeners(candidate, answer, Optional.empty(), opened);
            }
            // The deadline may cut the last try short, and the one before it says more.
            seen = giveUp.isDone() && seen.contains(" answered ") ? seen : answer.description();
          }
        }
        Thread.sleep(POLL);
        if (opened.isEmpty()) {
          Ports.awaitChange(counts, QUIET_POLL);
        }
      }
    }
    if (exit.isDone()) {
      throw exitedEarly(exit, detector.diagnosis());
    }
    String late = subject + " was not healthy after " + Times.format(timeout) + ": " + seen + ".";
    throw detector.stuck().getNow(new JobFailure(FailureClass.FAILURE_CLASS_APP_UNHEALTHY, late));
  }

  private static HealthProbe.Answer askPastFirstErrors(
      Probe probe, int port, CompletableFuture<?> giveUp) throws InterruptedException {
    HealthProbe.Answer answer = probe.ask(port, giveUp);
    CompletableFuture<?> end = CompletableFuture.anyOf(after(ERROR_GRACE), giveUp);
    while (answer.healthy() && answer.status() == 500 && !end.isDone()) {
      Thread.sleep(QUIET_POLL);
      HealthProbe.Answer next = probe.ask(port, giveUp);
      answer = giveUp.isDone() ? answer : next;
    }
    return answer;
  }

  private Listeners listeners(
      int port, HealthProbe.Answer answer, Optional<Integer> redirecting, Set<Integer> opened) {
    return new Listeners(port, answer.https(), redirecting, opened.size() > 1, this::hasOpened);
  }

  private boolean hasOpened(int port) {
    try {
      return ports.openedSince(before).contains(port);
    } catch (IOException _) {
      return false;
    }
  }

  private JobFailure exitedEarly(CompletableFuture<Integer> exit, String diagnosis)
      throws JobFailure, IOException, InterruptedException {
    String ended =
        subject
            + "'s start command "
            + Commands.exited(Commands.codeOf(exit, FailureClass.FAILURE_CLASS_APP_EXITED));
    shim.drain();
    OutputTail output = OutputTail.of(log);
    if (!output.saysPortIsTaken()) {
      return new JobFailure(
          FailureClass.FAILURE_CLASS_APP_EXITED, ended + " before it was healthy." + diagnosis);
    }
    return anotherProgramHas(output.portsCalledTaken())
        ? new JobFailure(
            FailureClass.FAILURE_CLASS_PORT_IN_USE, ended + ", saying that its port is in use.")
        : new JobFailure(
            FailureClass.FAILURE_CLASS_APP_EXITED,
            ended
                + ", saying that its port is in use. No other program has it, so the application may open it twice.");
  }

  /** The branch writes the log, so the log alone must not put the fault on the platform. */
  private boolean anotherProgramHas(List<Integer> named) throws IOException {
    Set<Integer> others = new HashSet<>(ports.listening().values());
    others.removeAll(ports.openedSince(Map.of()));
    return named.isEmpty() ? others.contains(expected) : named.stream().anyMatch(others::contains);
  }

  private static CompletableFuture<Boolean> after(Duration delay) {
    return new CompletableFuture<Boolean>()
        .completeOnTimeout(true, delay.toMillis(), TimeUnit.MILLISECONDS);
  }
}
