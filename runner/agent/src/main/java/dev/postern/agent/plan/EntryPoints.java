package dev.postern.agent.plan;

import com.google.common.collect.Iterables;
import com.google.gson.JsonObject;
import dev.postern.agent.compose.Dockerfile;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the file that starts a Node.js server with no script for that. */
final class EntryPoints {
  private static final Pattern RUNS_NODE =
      Pattern.compile("(?m)(?:^web: *| )node (?:--\\S+ ){0,5}(\\w[\\w./-]*|\\./[\\w./-]+)");

  private EntryPoints() {}

  static Optional<String> of(Manifest manifest, Stack stack, ProjectFiles files)
      throws IOException {
    Optional<String> deployed = deployed(manifest.directory(), files);
    if (deployed.isPresent() || !stack.isBack()) {
      return deployed.or(() -> files.firstOf(manifest.directory(), "server.js"));
    }
    return files.firstOf(
        manifest.directory(),
        program(manifest, files)
            .orElse(
                manifest.text("main").matches("[\\w./-]+\\.[cm]?js")
                    ? manifest.text("main")
                    : "server.js"),
        "server.js",
        "server.mjs",
        "bin/www",
        "index.js",
        "app.js",
        "src/server.js",
        "src/index.js",
        "src/app.js");
  }

  /** The one that its Procfile or its image serves with. */
  private static Optional<String> deployed(String directory, ProjectFiles files)
      throws IOException {
    Dockerfile image = Dockerfile.parse(files.readText(directory, "Dockerfile"));
    String commands =
        files.readText(directory, "Procfile").replaceAll("(?m)^(?!web:).*", "")
            + (image.exposesAPort()
                ? "\n "
                    + String.join(" ", image.command("ENTRYPOINT"))
                    + " "
                    + String.join(" ", image.command("CMD"))
                : "");
    return RUNS_NODE
        .matcher(commands)
        .results()
        .map(found -> found.group(1))
        .filter(file -> !file.contains("..") && files.has(directory, file))
        .findFirst();
  }

  /** A package that installs one command keeps its server there, and its library in main. */
  private static Optional<String> program(Manifest manifest, ProjectFiles files) {
    String file =
        manifest.json().get("bin") instanceof JsonObject commands && commands.size() == 1
            ? manifest.text("bin", Iterables.getOnlyElement(commands.keySet()))
            : manifest.text("bin");
    return Optional.of(file)
        .filter(name -> name.matches("[\\w./-]+") && !files.has(manifest.directory(), "server.js"));
  }
}
