package dev.postern.agent.app;

import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Service;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A service that is the branch's own code, and runs beside the application. */
final class CommandService {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(200);
  private static final Duration CHECK_LIMIT = Duration.ofSeconds(30);

  private final Service service;
  private final int number;
  private final Commands commands;
  private boolean prepared;
  private Optional<Integer> port = Optional.empty();

  /** {@code number} counts from 1. */
  CommandService(Service service, int number, Commands commands) {
    this.service = service;
    this.number = number;
    this.commands = commands;
  }

  String name() {
    return service.getName();
  }

  boolean runsOnce() {
    return service.getOnce();
  }

  /** Where it listens, since its last start. */
  Optional<Integer> port() {
    return port;
  }

  private String subject() {
    if (!service.getName().isEmpty()) {
      return "The service " + service.getName();
    }
    return service.getDirectory().isEmpty()
        ? "Service " + number
        : "The service in " + service.getDirectory();
  }

  /** A build that reads PORT gets the application's, as the application's own setup does. */
  void setUp(String command, int applicationPort, Network network, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    commands
        .with(Map.of("PORT", Integer.toString(applicationPort)))
        .installing(network)
        .complete(
            subject() + "'s setup command", command, FailureClass.FAILURE_CLASS_SETUP_FAILED, log);
  }

  /** Returns once it is ready. {@code started} is given its exit code to watch. */
  void start(
      Ports ports, Duration timeout, PhaseLog log, Consumer<CompletableFuture<Integer>> started)
      throws JobFailure, IOException, InterruptedException {
    Commands own =
        commands.with(service.hasPort() ? Map.of("PORT", "" + service.getPort()) : Map.of());
    if (!prepared) {
      FailureClass failed = FailureClass.FAILURE_CLASS_PREPARE_FAILED;
      own.complete(subject() + "'s prepare command", service.getPrepare(), failed, log);
      own.complete(subject(), service.getOnce() ? service.getStart() : "", failed, log);
      prepared = true;
    }
    if (service.getOnce()) {
      return;
    }
    InputPipe input = commands.shim().input(number);
    Startup startup = new Startup(subject(), ports, commands.shim(), log, input, service.getPort());
    CompletableFuture<Integer> exit = own.start(service.getStart(), Optional.of(input), log);
    started.accept(exit);
    if (service.hasPort() || service.getHealthcheckCount() == 0) {
      Startup.Probe anyOpenPort = (_, _) -> new HealthProbe.Answer(true, "");
      port = Optional.of(startup.await(exit, true, timeout, anyOpenPort).port());
      log.note(subject() + " listens on port " + port.get() + ".");
    }
    if (service.getHealthcheckCount() > 0) {
      awaitHealthcheck(own, exit, timeout);
    }
  }

  private void awaitHealthcheck(Commands own, CompletableFuture<Integer> exit, Duration timeout)
      throws JobFailure, IOException, InterruptedException {
    String check =
        service.getHealthcheckList().stream()
            .map(ShellWords::quote)
            .collect(Collectors.joining(" "));
    for (long start = System.nanoTime();
        !own.succeeds(check, CHECK_LIMIT);
        Thread.sleep(CHECK_INTERVAL)) {
      int code = exit.isDone() ? Commands.codeOf(exit, FailureClass.FAILURE_CLASS_APP_EXITED) : 0;
      if (code != 0) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_APP_EXITED,
            subject() + "'s start command " + Commands.exited(code) + " before it was healthy.");
      }
      if (System.nanoTime() - start > timeout.toNanos()) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_APP_UNHEALTHY,
            subject() + "'s healthcheck had not passed after " + Times.format(timeout) + ".");
      }
    }
  }
}
