package dev.postern.agent.plan;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one directory holds.
 *
 * @param directory from the repository's root, which is ""
 * @param setup empty for none
 * @param start empty if no way to start it is known
 * @param ownPort set when the start command does not listen on PORT
 */
record Project(
    String directory,
    Stack stack,
    String setup,
    String start,
    Optional<Integer> ownPort,
    RuntimeRequirement runtime) {
  boolean canStart() {
    return !start.isEmpty();
  }

  boolean isJavaScript() {
    return runtime.family().equals("node") || runtime.family().equals("bun");
  }

  /** Every runtime has Node.js, so a back end in another language decides. */
  RuntimeRequirement runtime(Optional<Project> back) {
    return back.map(Project::runtime).filter(its -> !its.family().equals("node")).orElse(runtime);
  }

  /** With more commands before and after its setup. Empty ones are left out. */
  Project withSetup(List<String> before, List<String> after) {
    String all =
        Stream.of(before, List.of(setup), after)
            .flatMap(List::stream)
            .filter(command -> !command.isEmpty())
            .distinct()
            .collect(Collectors.joining(" && "));
    return new Project(directory, stack, all, start, ownPort, runtime);
  }

  Project withStart(String command) {
    return withStart(command, Optional.empty());
  }

  Project withStart(String command, Optional<Integer> port) {
    return new Project(directory, stack, setup, command, port, runtime);
  }

  Project withRuntime(RuntimeRequirement other) {
    return new Project(directory, stack, setup, start, ownPort, other);
  }

  String describe() {
    return stack.title + (directory.isEmpty() ? "" : " in " + directory);
  }
}
