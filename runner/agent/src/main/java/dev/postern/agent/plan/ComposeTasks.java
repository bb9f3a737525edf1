package dev.postern.agent.plan;

import dev.postern.agent.compose.ComposeProject;
import dev.postern.agent.compose.ComposeService;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides whether a Compose service that does its work and exits is run. Without one that another
 * service awaits, a review could pass an application that Compose would never have started.
 */
final class ComposeTasks {
  private final Planning planning;
  private final ComposeProject compose;
  private final List<String> warnings = new ArrayList<>();

  ComposeTasks(Planning planning, ComposeProject compose) {
    this.planning = planning;
    this.compose = compose;
  }

  /** A sentence for each task that is left out with nothing in its place. */
  List<String> warnings() {
    return warnings;
  }

  /** The task, with its commands as its project's start. Empty if it is left out. */
  Optional<BuiltService> inCheckout(BuiltService task) throws JobFailure, IOException {
    Optional<String> command = task.commands(planning).whole();
    if (planning.given().hasPrepare() || command.isEmpty()) {
      leaveOut(task.service(), "its command needs its image");
      return Optional.empty();
    }
    return Optional.of(new BuiltService(task.source(), task.project().withStart(command.get())));
  }

  /** False, once it has been left out, if it could write to a database that others use. */
  boolean mayRun(BuiltService task, MigrationGuard guard, Map<String, String> variables)
      throws IOException {
    String directory = task.project().directory();
    String command = task.project().start();
    Optional<String> doubt =
        guard.doubt(directory, task.commands(planning).tools(), command, variables);
    doubt.ifPresent(why ->
        leaveOut(
            task.service(),
            why,
            "If it is safe to run, set prepare: "
                + DetectedCommands.changeInto(planning.top(), directory)
                + command));
    return doubt.isEmpty();
  }

  /** Throws InvalidInputException if another service awaits it, and prepare does not replace it. */
  void leaveOut(ComposeService task, String why) {
    leaveOut(task, why, "Put what it does in prepare");
  }

  void leaveOut(ComposeService task, String why, String remedy) {
    if (planning.given().hasPrepare()) {
      compose.note(task.describe(task.name() + " is left out: prepare takes its place."));
    } else if (compose.mustComplete(task) && !planning.given().hasStart()) {
      throw task.problem(
          "%s must complete, but %s. %s. With prepare: \"\", the application starts without it"
              .formatted(task.name(), why, remedy));
    } else {
      warnings.add(task.describe("%s is left out: %s. %s.".formatted(task.name(), why, remedy)));
    }
  }
}
