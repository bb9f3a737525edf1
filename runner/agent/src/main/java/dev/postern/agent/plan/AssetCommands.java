package dev.postern.agent.plan;

import dev.postern.agent.plan.AssetSteps.Action;
import dev.postern.agent.plan.AssetSteps.Build;
import dev.postern.agent.plan.AssetSteps.Compile;
import dev.postern.agent.plan.AssetSteps.Copy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes the steps that make a server's assets as shell commands, with each install once. */
final class AssetCommands {
  private AssetCommands() {}

  /** To run in the server's directory. Those in a row that share a directory share a subshell. */
  static List<String> of(List<Action> actions, String server, ProjectFiles files) {
    List<String> commands = new ArrayList<>();
    Set<String> installed = new HashSet<>();
    List<String> row = new ArrayList<>();
    String place = server;
    for (Action action : actions) {
      List<String> own = new ArrayList<>();
      String directory = server;
      switch (action) {
        case Build build -> {
          directory = build.directory();
          String install = build.where().install(installed, files);
          if (!install.isEmpty()) {
            own.add(Workspace.commandIn(build.where().directory(), directory, install));
          }
          own.add(build.command());
        }
        case Compile compile -> {
          directory = compile.directory();
          own.add(compile.command());
        }
        case Copy copy -> own.add(copy.command(directory));
      }
      own.remove("");
      if (!own.isEmpty() && !directory.equals(place)) {
        flush(row, place, server, commands);
        place = directory;
      }
      row.addAll(own);
    }
    flush(row, place, server, commands);
    return commands;
  }

  private static void flush(List<String> row, String place, String server, List<String> commands) {
    if (!row.isEmpty()) {
      commands.add(Workspace.commandIn(place, server, String.join(" && ", row)));
      row.clear();
    }
  }
}
