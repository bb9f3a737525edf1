package dev.postern.agent.plan;

import dev.postern.agent.compose.Dockerfile;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The front ends that a server's Dockerfile builds, and that the server then serves itself. */
final class BundledClients {
  private static final Pattern PLAIN_PATH = Pattern.compile("\\w[\\w./-]*");
  private static final Pattern OF_THE_SYSTEM = Pattern.compile("(usr|var|etc|opt|srv)/.*");
  private static final Pattern OTHER_SERVER = Pattern.compile("(?m)^[^#\\n]*(nginx|caddy|httpd)");
  private static final Pattern NAMES_A_BACK_END =
      Pattern.compile("(?i)proxy|rewrites|//(localhost|127\\.0\\.0\\.1):");

  private BundledClients() {}

  /**
   * By each one's directory, the command that puts its output in place, which may be empty. One
   * whose dev server can reach the server is left to that.
   */
  static Map<String, String> of(Project server, List<String> usualNames, ProjectFiles files)
      throws JobFailure, IOException {
    Map<String, String> clients = new LinkedHashMap<>();
    String text = server.stack().isBack() ? files.readText(server.directory(), "Dockerfile") : "";
    if (OTHER_SERVER.matcher(text).find()) {
      return clients;
    }
    for (Dockerfile.Copy copy : Dockerfile.parse(text).resultsInContext()) {
      String directory = ProjectFiles.join(server.directory(), ProjectFiles.parent(copy.source()));
      if (copy.source().matches(PLAIN_PATH + "/(dist|build|out)")
          && PLAIN_PATH.matcher(copy.target()).matches()
          && !OF_THE_SYSTEM.matcher(copy.target()).matches()
          // What is committed there is used as it is.
          && !files.has(server.directory(), copy.target() + "/index.html")
          && bundled(directory, files).isPresent()
          && !namesABackEnd(directory, files)) {
        clients.putIfAbsent(
            directory,
            copy.source().equals(copy.target())
                ? ""
                : "mkdir -p %2$s && cp -R %1$s/. %2$s".formatted(copy.source(), copy.target()));
      }
    }
    for (String name : usualNames) {
      String directory = ProjectFiles.join(server.directory(), name);
      boolean isBuilt =
          Pattern.compile(
                  "(?m)(\\bcd|--prefix|--cwd|^WORKDIR|^COPY|^ADD)[ =](\\S{0,80}/)?"
                      + name
                      + "[/\\s]")
              .matcher(text)
              .find();
      // Go and Java say in their own builds what they take in.
      if (isBuilt
          && (server.isJavaScript() || server.stack().part == Stack.Part.PYTHON_BACK)
          && bundled(directory, files).filter(Stack.NODE::equals).isPresent()) {
        clients.putIfAbsent(directory, "");
      }
    }
    return clients;
  }

  /** Its stack, if it is a package that has a build. */
  private static Optional<Stack> bundled(String directory, ProjectFiles files)
      throws JobFailure, IOException {
    Optional<Manifest> client =
        files.isPlainDirectory(directory) ? Manifest.at(directory, files) : Optional.empty();
    if (client.isEmpty() || client.get().script("build").isEmpty()) {
      return Optional.empty();
    }
    Stack stack = NodeProjects.read(client.get(), Workspace.of(client.get(), files), files).stack();
    return Optional.of(stack)
        .filter(_ -> stack.part == Stack.Part.FRONT || NodeBuilds.isBundled(client.get()));
  }

  private static boolean namesABackEnd(String directory, ProjectFiles files) throws IOException {
    for (String name : DetectedCommands.FRONT_SETTINGS) {
      if (NAMES_A_BACK_END.matcher(files.readText(directory, name)).find()) {
        return true;
      }
    }
    return files.has(directory, "src/setupProxy.js");
  }
}
