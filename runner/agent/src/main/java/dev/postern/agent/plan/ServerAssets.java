package dev.postern.agent.plan;

import com.google.common.collect.Maps;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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
    List<String> before = new ArrayList<>();
    Map<String, String> builds = new LinkedHashMap<>();
    assetsOf(project, beside).forEach(assets -> builds.put(assets, ""));
    builds.putAll(BundledClients.of(project, AppFinder.FRONT_NAMES, files));
    for (String assets : builds.keySet()) {
      Optional<Manifest> manifest = Manifest.at(assets, files);
      if (manifest.isPresent()) {
        directories.add(assets);
        String build = NodeBuilds.buildAssets(manifest.get(), workspaces.of(manifest.get()), files);
        before.add(build.isEmpty() ? "" : Workspace.commandIn(assets, project.directory(), build));
        before.add(builds.getOrDefault(assets, ""));
      }
    }
    return project.withSetup(before, List.of());
  }

  private Set<String> assetsOf(Project server, List<Project> beside) throws IOException {
    String directory = server.directory();
    Set<String> assets = new LinkedHashSet<>();
    if (server.isJavaScript()) {
      return assets;
    }
    if (server.stack().part == Stack.Part.JAVA_BACK) {
      assets.addAll(JavaProjects.bundledFrontEnds(directory, files));
    } else if (server.stack().part == Stack.Part.GO_BACK) {
      Map<String, Boolean> embedded =
          GoProjects.embeddedFrontEnds(directory, AppFinder.FRONT_NAMES, files);
      directories.addAll(embedded.keySet());
      assets.addAll(Maps.filterValues(embedded, missing -> missing).keySet());
    }
    if (server.stack().isBack()
        && beside.stream()
            .anyMatch(each -> each.isJavaScript() && !NodeProjects.servesPages(each, files))) {
      assets.add(directory);
    }
    return assets;
  }
}
