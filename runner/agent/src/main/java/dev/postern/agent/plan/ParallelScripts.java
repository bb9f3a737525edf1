package dev.postern.agent.plan;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Takes apart a script that starts a server and its front end side by side. */
final class ParallelScripts {
  private static final Pattern RUNNER =
      Pattern.compile("^(concurrently|run-p|npm-run-all (-p|--parallel)) ");
  private static final Pattern OPTION =
      Pattern.compile("(?<!\\S)(-[nc]|--names|--prefix-colors) +(\"[^\"]*\"|\\S+)");
  private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|'[^']*'|\\S+");

  private ParallelScripts() {}

  /**
   * The server by its own script. Empty unless the start script runs just that script and the dev
   * server in the directory, since anything more would be lost.
   */
  static Optional<Project> serverBeside(
      String directory, Manifest manifest, Workspace workspace, ProjectFiles files)
      throws IOException {
    String name = NodeProjects.startScript(manifest).orElseThrow();
    List<String> parts = parts(manifest, manifest.script(name));
    List<String> others =
        parts.stream()
            .filter(part -> {
              String command = manifest.script(part).isEmpty() ? part : manifest.script(part);
              return !command.contains(directory) || command.contains("build");
            })
            .toList();
    if (parts.size() != 2
        || others.size() != 1
        || !others.getFirst().matches("\\w[\\w:-]*")
        || manifest.script(others.getFirst()).isEmpty()
        || !manifest.script("pre" + name).isEmpty()) {
      return Optional.empty();
    }
    JsonObject json = manifest.json().deepCopy();
    json.getAsJsonObject("scripts").addProperty(name, manifest.script(others.getFirst()));
    Project read = NodeProjects.read(new Manifest(manifest.directory(), json), workspace, files);
    return Optional.of(
        new Project(
            read.directory(),
            read.stack(),
            read.setup(),
            workspace.manager().run() + others.getFirst(),
            read.ownPort(),
            read.runtime()));
  }

  /** Each is the name of a script, or else a command. */
  private static List<String> parts(Manifest manifest, String script) {
    List<String> parts = new ArrayList<>();
    if (!RUNNER.matcher(script).find()) {
      return parts;
    }
    String words = OPTION.matcher(RUNNER.matcher(script).replaceFirst("")).replaceAll("");
    for (String word : WORD.matcher(words).results().map(MatchResult::group).toList()) {
      String part =
          word.replaceAll("^[\"']|[\"']$", "")
              .replaceFirst("^(npm|yarn|pnpm)(:| run | )(?=[\\w:*-]+$)", "");
      if (part.endsWith("*")) {
        manifest.json().getAsJsonObject("scripts").keySet().stream()
            .filter(each -> each.startsWith(part.substring(0, part.length() - 1)))
            .forEach(parts::add);
      } else if (!part.startsWith("-")) {
        parts.add(part);
      }
    }
    return parts;
  }
}
