package dev.postern.agent.app;

import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.FailureClass;
import dev.postern.support.ErrorText;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * Runs the commands of the application or of one service, in its directory and with its variables.
 */
record Commands(Shim shim, Path source, String directory, Map<String, String> variables) {
  /** This hint quotes no output, since the policy may withhold the log. */
  static final String ASKED =
      " It asked a question, which is in the log and which nobody is there to answer. Give the answer in the command, with an option such as --yes.";

  Commands with(Map<String, String> more) {
    Map<String, String> all = new LinkedHashMap<>(variables);
    all.putAll(more);
    return new Commands(shim, source, directory, all);
  }

  Commands installing(Network network) {
    return new Commands(shim, source, directory, AppEnvironment.forInstalling(variables, network));
  }

  CompletableFuture<Integer> start(String command, Optional<InputPipe> input, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    shim.drain();
    log.note(directory + "$ " + command.strip());
    return shim.run(command, source.resolve(directory), variables, input);
  }

  /** Runs a command that must end well. {@code subject} names it, as in "The setup command". */
  void complete(String subject, String command, FailureClass ifFailed, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    if (command.isBlank()) {
      return;
    }
    CompletableFuture<Integer> exit = start(command, Optional.empty(), log);
    // A failure is reported when the exit code is read.
    while (Shim.codeWithin(exit, StallDetector.POLL).isEmpty() && !exit.isDone()) {
      if (OutputTail.repeatsQuestion(log)) {
        shim.stopAllThen(Duration.ofSeconds(1), ":", source);
        throw new JobFailure(ifFailed, subject + " was stopped." + ASKED);
      }
    }
    int code = codeOf(exit, ifFailed);
    if (code != 0) {
      shim.drain();
      throw new JobFailure(
          ifFailed,
          subject + " " + exited(code) + "." + (OutputTail.of(log).endsInPrompt() ? ASKED : ""));
    }
  }

  /** Whether a command exits with 0 in time. Its output goes to no log. */
  boolean succeeds(String command, Duration limit)
      throws JobFailure, IOException, InterruptedException {
    var exit = shim.run("exec >/dev/null 2>&1\n" + command, source.resolve(directory), variables);
    return Shim.codeWithin(exit, limit).equals(Optional.of(0));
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

  /** The generated form would print the variables. */
  @Override
  public String toString() {
    return "Commands[" + directory + "]";
  }
}
