package dev.postern.agent.plan;

import dev.postern.agent.compose.Words;
import dev.postern.agent.plan.ScriptProgram.Kind;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A script that runs several things side by side. Run as it is, its first open port would be
 * reviewed, before the other server is up or the first build has ended.
 *
 * @param before the commands that end before the parts start
 */
record ParallelScript(List<String> before, List<Part> parts) {
  /** {@code command} runs it by itself, from the script's package. */
  record Part(String command, List<ScriptProgram> programs) {
    boolean has(Kind kind) {
      return programs.stream().anyMatch(program -> program.kind() == kind);
    }

    boolean isFront() {
      return has(Kind.DEV_SERVER);
    }

    boolean isWatcher() {
      return !isFront() && !programs.isEmpty() && programs.getLast().builds();
    }

    boolean isBack() {
      return !isFront() && !programs.isEmpty() && programs.getLast().kind() == Kind.SERVER;
    }

    /** The package whose script runs its last program. */
    String directory() {
      return programs.getLast().directory();
    }

    /** For a watcher: a command that builds and ends. */
    Optional<String> once(Manifest from) {
      if (programs.stream().noneMatch(ScriptProgram::watches)) {
        // Its settings may tell it to watch, and it would then never end.
        return Optional.empty();
      }
      List<String> commands = new ArrayList<>();
      for (ScriptProgram program : programs) {
        program
            .once(NodeBuilds.prefix(from))
            .ifPresent(once ->
                commands.add(Workspace.commandIn(program.directory(), from.directory(), once)));
      }
      return Optional.of(String.join(" && ", commands))
          .filter(_ -> commands.size() == programs.size());
    }
  }

  /** Empty for a script that runs one thing, or whose parts cannot be told apart. */
  static Optional<ParallelScript> of(
      Manifest manifest, String name, Workspace.Manager manager, ProjectFiles files)
      throws IOException {
    List<Words.Command> commands = PackageScripts.commands(manifest.script(name));
    if (commands.isEmpty() || manifest.script(name).matches("(?s).*[$`(].*")) {
      return Optional.empty();
    }
    List<String> before = new ArrayList<>();
    if (!manifest.script("pre" + name).isEmpty()) {
      before.add(manager.run() + "pre" + name);
    }
    List<String> last = commands.getLast().words();
    List<String> codes = PackageScripts.runnerParts(manifest, PackageScripts.unwrapped(last));
    String variables = "";
    if (codes.isEmpty()) {
      codes = List.of(manifest.script(name).split(" & "));
    } else if (isSequence(PackageScripts.unwrapped(last))) {
      return Optional.empty();
    } else {
      variables = ScriptProgram.assignments(PackageScripts.variables(last));
      for (Words.Command command : commands.subList(0, commands.size() - 1)) {
        if (!command.end().equals("&&")
            || command.words().getFirst().matches("cd|export|set|source|\\.")) {
          return Optional.empty();
        }
        before.add(inPackage(ScriptProgram.code(command.words()), manifest, manager));
      }
    }
    List<Part> parts = new ArrayList<>();
    for (String written : codes) {
      // Postern orders the parts itself.
      String code =
          written.strip().replaceFirst("^(npx )?(wait-on|wait-port|sleep) [^&;|]*&& *", "");
      List<ScriptProgram> programs = PackageScripts.ofCode(manifest, variables + code, files);
      if (programs.size() != 1 || !programs.getFirst().words().contains("--noEmit")) {
        parts.add(new Part(variables + inPackage(code, manifest, manager), programs));
      }
    }
    return Optional.of(new ParallelScript(before, parts)).filter(_ -> parts.size() > 1);
  }

  /** npm-run-all runs in turn whatever stands before its --parallel. */
  private static boolean isSequence(List<String> runner) {
    return runner.getFirst().equals("run-s")
        || (runner.getFirst().startsWith("npm-run-all")
            && (runner.stream()
                    .skip(1)
                    .takeWhile(word -> word.startsWith("-"))
                    .noneMatch(word -> word.matches("--parallel|-\\w*p\\w*"))
                || runner.stream().anyMatch(word -> word.matches("-s|--serial|--sequential"))));
  }

  /** A command that runs shell code as one of the package's scripts would. */
  private static String inPackage(String code, Manifest manifest, Workspace.Manager manager) {
    String name = code.replaceFirst("^(npm|yarn|pnpm|bun) (run )?", "");
    return !name.equals(code) && name.matches("\\w[\\w:.-]*") && !manifest.script(name).isEmpty()
        ? NodeBuilds.command(manifest, manager, name)
        : "PATH=\"$PWD/node_modules/.bin:$PATH\" "
            + NodeBuilds.prefix(manifest)
            + "sh -c "
            + ShellWords.quote(code);
  }

  /**
   * What starts the one server with all but the front end: each build once, and then the server.
   * Empty if there is not just one, or if something else would be lost.
   */
  Optional<String> server(Manifest manifest) {
    List<Part> backs = parts.stream().filter(Part::isBack).toList();
    List<String> builds =
        parts.stream()
            .filter(Part::isWatcher)
            .flatMap(part -> part.once(manifest).stream())
            .toList();
    long fronts = parts.stream().filter(Part::isFront).count();
    return backs.size() == 1 && 1 + builds.size() + fronts == parts.size()
        ? Optional.of(
            Stream.of(before, builds, List.of(backs.getFirst().command()))
                .flatMap(List::stream)
                .collect(Collectors.joining(" && ")))
        : Optional.empty();
  }

  List<Part> fronts() {
    return parts.stream().filter(Part::isFront).toList();
  }
}
