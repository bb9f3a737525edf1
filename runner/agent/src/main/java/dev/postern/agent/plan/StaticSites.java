package dev.postern.agent.plan;

import dev.postern.agent.compose.SourcePaths;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a site that has no server of its own, and the build that it needs first. */
final class StaticSites {
  private static final List<String> ROOTS =
      List.of("", "public", "www", "site", "dist", "docs", "src", "html");
  private static final List<String> OUTPUTS =
      List.of("dist", "_site", "build", "out", "www", "public");
  private static final Pattern LOADED =
      Pattern.compile(
          "(?i)(?:<(?:script|link)\\b[^>]{0,300}?(?:src|href)=[\"']?/?|(?:import|from) [\"'](?=\\.))([\\w.][\\w./@-]*\\.(?:m?js|css))[\"'? >]");

  private StaticSites() {}

  static Optional<Project> at(String top, Workspaces workspaces, ProjectFiles files)
      throws JobFailure, IOException {
    Optional<String> root =
        ROOTS.stream()
            .filter(name -> files.has(top, ProjectFiles.join(name, "index.html")))
            .findFirst();
    Optional<Manifest> manifest = Manifest.at(top, files);
    if (root.isEmpty() || manifest.isEmpty()) {
      return root.map(found -> served(top, "", found));
    }
    Workspace workspace = workspaces.of(manifest.get());
    boolean builds = NodeBuilds.bundles(manifest.get(), "build", files);
    String setup =
        Stream.of(
                workspace.setup(manifest.get(), files),
                builds ? NodeBuilds.command(manifest.get(), workspace.manager(), "build") : "")
            .filter(command -> !command.isEmpty())
            .reduce((first, second) -> first + " && " + second)
            .orElse("");
    List<String> ignored =
        files
            .readText(top, ".gitignore")
            .lines()
            .map(line -> line.replaceAll("[/*\\s]", ""))
            .toList();
    Optional<String> output =
        OUTPUTS.stream()
            .filter(name -> ignored.contains(name) && !files.has(top, name))
            .findFirst();
    boolean isSource =
        root.get().equals("src")
            || (!root.get().isEmpty()
                && manifest.get().dependencies().contains("html-webpack-plugin"));
    if (builds && isSource && output.isPresent()) {
      return Optional.of(served(top, setup, output.get()));
    }
    return Optional.of(
        served(top, lacksAFile(SourcePaths.join(top, root.get()), files) ? setup : "", root.get()));
  }

  /** True if its page loads a script or a style sheet that git lacks. */
  private static boolean lacksAFile(String directory, ProjectFiles files) throws IOException {
    return LOADED
        .matcher(files.readText(directory, "index.html"))
        .results()
        .limit(100)
        .flatMap(found -> SourcePaths.resolve(directory, found.group(1)).stream())
        .anyMatch(path -> !files.has("", path));
  }

  private static Project served(String top, String setup, String root) {
    return new Project(
        top,
        Stack.STATIC,
        setup,
        Stack.STATIC.program.formatted(root.isEmpty() ? "." : root),
        Optional.empty(),
        setup.isEmpty() ? RuntimeRequirement.ANY : new RuntimeRequirement("node", ""));
  }
}
