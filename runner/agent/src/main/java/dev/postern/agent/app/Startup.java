package dev.postern.agent.app;

import com.google.common.base.Ascii;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.support.document.Times;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** The wait for one server that has just been started. */
final class Startup {
  private static final Duration POLL = Duration.ofMillis(25);

  /** Between two looks at the ports, while no socket comes or goes. */
  private static final Duration QUIET_POLL = Duration.ofMillis(250);

  /** A start command that exits with 0 may have left its server running in the background. */
  private static final Duration BACKGROUND_GRACE = Duration.ofSeconds(2);

  /**
   * Another port may be a side door, so the expected one gets this long to open first; longer if
   * the settings fix it.
   */
  private static final Duration SIDE_DOOR_GRACE = Duration.ofSeconds(3);

  private static final Duration FIXED_PORT_GRACE = Duration.ofSeconds(8);

  /** How long a log must end on a fatal error before it is believed. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(3);

  private static final Set<Integer> USUAL_PORTS =
      Set.of(3000, 4173, 4200, 4321, 5000, 5173, 5174, 8000, 8080);
  private static final Pattern PORT_TAKEN =
      Pattern.compile(
          "(?i)EADDRINUSE|(address|port \\d+ is) already in use|port is already in use");
  private static final Pattern NOT_COMPILED =
      Pattern.compile("Application bundle generation failed|Failed to compile");

  /** What is left when a server dies under a watcher, which goes on running. */
  private static final Pattern CRASHED =
      Pattern.compile(
          "(?:\\[nodemon] app crashed|\\nFailed running |\\nNode\\.js v\\d|\\n\\w+Error: )[^\\n]*\\s*\\z");

  /** Asks a port that has opened. */
  interface Probe {
    HealthProbe.Answer ask(int port, CompletableFuture<?> giveUp) throws InterruptedException;
  }

  private final String subject;
  private final Ports ports;
  private final Shim shim;
  private final PhaseLog log;
  private final Map<String, Integer> before;

  /** To be made before the server is started. {@code subject} names it, as in "The application". */
  Startup(String subject, Ports ports, Shim shim, PhaseLog log, int port)
      throws JobFailure, IOException {
    this.subject = subject;
    this.ports = ports;
    this.shim = shim;
    this.log = log;
    before = ports.listening();
    if (before.containsValue(port)) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_PORT_IN_USE,
          "Port "
              + port
              + " is already in use, before "
              + Ascii.toLowerCase(subject.substring(0, 1))
              + subject.substring(1)
              + " has started.");
    }
  }

  /** Returns the port that answered. {@code expected} is 0 if none is. */
  int await(
      CompletableFuture<Integer> exit, int expected, boolean fixed, Duration timeout, Probe probe)
      throws JobFailure, IOException, InterruptedException {
    CompletableFuture<JobFailure> stuck = new CompletableFuture<>();
    CompletableFuture<Object> giveUp =
        CompletableFuture.anyOf(
            after(timeout),
            stuck,
            exit.exceptionally(_ -> -1)
                .thenCompose(code -> after(code == 0 ? BACKGROUND_GRACE : Duration.ZERO)));
    Thread reader = Thread.startVirtualThread(() -> readLastWords(stuck));
    Duration grace =
        Collections.min(List.of(fixed ? FIXED_PORT_GRACE : SIDE_DOOR_GRACE, timeout.dividedBy(2)));
    Map<Integer, CompletableFuture<Boolean>> mayTry = new HashMap<>();
    String seen = "it opened no port";
    try {
      while (!giveUp.isDone()) {
        List<String> counts = Ports.socketCounts();
        NavigableSet<Integer> opened = ports.openedSince(before);
        for (int candidate : opened.contains(expected) ? Set.of(expected) : opened) {
          if (candidate == expected
              || expected == 0
              || (!fixed && USUAL_PORTS.contains(candidate))
              || mayTry.computeIfAbsent(candidate, _ -> after(grace)).isDone()) {
            HealthProbe.Answer answer = probe.ask(candidate, giveUp);
            if (answer.healthy()) {
              return candidate;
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
    } finally {
      reader.interrupt();
    }
    throw exit.isDone()
        ? exitedEarly(exit)
        : stuck.getNow(
            new JobFailure(
                FailureClass.FAILURE_CLASS_APP_UNHEALTHY,
                subject + " was not healthy after " + Times.format(timeout) + ": " + seen + "."));
  }

  private void readLastWords(CompletableFuture<JobFailure> stuck) {
    try {
      String last = "";
      for (long since = System.nanoTime();
          !stuck.isDone();
          Thread.sleep(LAST_WORDS.dividedBy(10))) {
        String tail = log.tail().replaceAll("\\x1b\\[[0-9;?]*[A-Za-z]|\\r", "");
        since = tail.equals(last) ? since : System.nanoTime();
        last = tail;
        if (System.nanoTime() - since > LAST_WORDS.toNanos()) {
          if (NOT_COMPILED.matcher(tail).find()) {
            stuck.complete(
                new JobFailure(
                    FailureClass.FAILURE_CLASS_BUILD_FAILED,
                    subject + " did not compile, and its dev server only waits for a change."));
          } else if (CRASHED.matcher(tail).find()) {
            stuck.complete(
                new JobFailure(
                    FailureClass.FAILURE_CLASS_APP_EXITED,
                    subject
                        + " crashed before it was healthy, and its watcher only waits for a change."));
          }
        }
      }
    } catch (IOException | InterruptedException _) {
      // The wait is over, or ends at its own limit.
    }
  }

  private JobFailure exitedEarly(CompletableFuture<Integer> exit)
      throws JobFailure, IOException, InterruptedException {
    String ended =
        subject
            + "'s start command "
            + Application.exited(Application.codeOf(exit, FailureClass.FAILURE_CLASS_APP_EXITED));
    shim.drain();
    return PORT_TAKEN.matcher(log.tail()).find()
        ? new JobFailure(
            FailureClass.FAILURE_CLASS_PORT_IN_USE, ended + ", saying that its port is in use.")
        : new JobFailure(FailureClass.FAILURE_CLASS_APP_EXITED, ended + " before it was healthy.");
  }

  private static CompletableFuture<Boolean> after(Duration delay) {
    return new CompletableFuture<Boolean>()
        .completeOnTimeout(true, delay.toMillis(), TimeUnit.MILLISECONDS);
  }
}
