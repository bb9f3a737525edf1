package dev.postern.agent.plan;

import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The JavaScript packages that only build a server's assets, and are not started. */
final class ServerAssets {
  private final ProjectFiles files;
  private final Workspaces workspaces;
  private final Set<String> directories = new HashSet<>();

  ServerAssets(ProjectFiles files, Workspaces workspaces) {
    this.files = files;
    this.workspaces = workspaces;
  }

  /** True if a server that has been read took in the package in this directory. */
  boolean contains(String directory) {
    return directories.contains(directory);
  }

  /** The project, with its assets built first. {@code beside} are those of its directory. */
  Project builtFor(Project project, List<Project> beside) throws JobFailure, IOException {
    if (project.isJavaScript()) {
      readServersBelow(project.directory());
    }
    JavaFrontEnds java = JavaFrontEnds.of(project, files);
    if (!java.directories().isEmpty()) {
      directories.addAll(java.directories());
      return project.withSetup(java.setup(project.directory(), workspaces, files), List.of());
    }
    if (!project.stack().isBack()) {
      return project;
    }
    AssetPlan plan = new AssetPlan(project, workspaces, files);
    plan.followRecipes();
    if (!project.isJavaScript()) {
      if (beside.stream()
          .anyMatch(each -> each.isJavaScript() && !NodeProjects.servesPages(each, files))) {
        Optional<AssetPackage> own = AssetPackage.at(project.directory(), workspaces, files);
        if (own.isPresent()) {
          plan.build(own.get());
        }
      }
      plan.addUnlisted();
    }
    plan.taken().stream()
        .filter(directory -> !project.isJavaScript() || !directory.equals(project.directory()))
        .forEach(directories::add);
    return project.withSetup(plan.commands(), List.of());
  }

  /** A package may only build the pages of a Go server that is further down. */
  private void readServersBelow(String directory) throws JobFailure, IOException {
    for (String below : files.directoriesIn(directory)) {
      Optional<Project> server =
          below.matches("(.*/)?(backend|server|api)")
              ? GoProjects.read(below, files)
              : Optional.empty();
      if (server.filter(Project::canStart).isPresent()) {
        var _ = builtFor(server.get(), List.of());
      }
    }
  }
}
