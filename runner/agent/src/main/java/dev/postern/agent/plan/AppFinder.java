package dev.postern.agent.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the application among a repository's directories, and the back end that it needs. */
final class AppFinder {
  private static final List<String> FRONT_NAMES =
      List.of("web", "frontend", "front-end", "client", "ui", "webapp", "www", "site", "app");
  private static final List<String> BACK_NAMES = List.of("api", "backend", "back-end", "server");
  private static final Set<String> NEVER =
      Set.of("examples", "example", "test", "tests", "e2e", "fixtures", "vendor", "templates");
  private static final List<String> STATIC_ROOTS =
      List.of("", "public", "www", "site", "dist", "docs", "src", "html");

  /** What to run. */
  record Choice(Project application, Optional<Project> back) {}

  private final ProjectFiles files;
  private final Map<String, Workspace> workspaces = new HashMap<>();

  AppFinder(ProjectFiles files) {
    this.files = files;
  }

  /** A directory can hold both a Node.js and a Python project, as Django with its assets does. */
  List<Project> at(String directory) throws JobFailure, IOException {
    List<Project> found = new ArrayList<>();
    Optional<Manifest> manifest = Manifest.at(directory, files);
    if (manifest.isPresent()) {
      found.add(NodeProjects.read(manifest.get(), workspaceOf(manifest.get()), files));
    }
    PythonProjects.read(directory, files).ifPresent(found::add);
    return found;
  }

  private Workspace workspaceOf(Manifest manifest) throws JobFailure, IOException {
    if (!workspaces.containsKey(manifest.directory())) {
      Workspace workspace = Workspace.of(manifest, files);
      workspaces.put(manifest.directory(), workspace);
      workspace.members().forEach(member -> workspaces.put(member.directory(), workspace));
    }
    return requireNonNull(workspaces.get(manifest.directory()));
  }

  Choice choose(String top) throws JobFailure, IOException {
    List<Project> own = at(top).stream().filter(Project::canStart).toList();
    Optional<Manifest> manifest = Manifest.at(top, files);
    boolean runsAll = manifest.filter(NodeProjects::runsSeveral).isPresent();
    Optional<Project> front =
        own.stream().filter(each -> each.stack().part == Stack.Part.FRONT).findFirst();
    Optional<Project> back = own.stream().filter(each -> each.stack().isBack()).findFirst();
    List<Project> below = below(top, manifest, !own.isEmpty() && !runsAll);
    List<Project> fronts =
        below.stream().filter(each -> each.stack().part == Stack.Part.FRONT).toList();
    List<Project> backs = below.stream().filter(each -> each.stack().isBack()).toList();
    if (front.isPresent()) {
      return new Choice(
          front.get(), runsAll ? Optional.empty() : back.or(() -> named(backs, BACK_NAMES)));
    }
    // A script of the project's own knows best, unless it only starts what can be started apart.
    Optional<Project> inner =
        fronts.size() == 1 && back.isEmpty()
            ? Optional.of(fronts.getFirst())
            : named(fronts, FRONT_NAMES);
    if (inner.isPresent() && !(runsAll && back.isPresent())) {
      return new Choice(
          inner.get(),
          back.or(
              () -> backs.size() == 1 ? Optional.of(backs.getFirst()) : named(backs, BACK_NAMES)));
    }
    if (!own.isEmpty()) {
      return new Choice(
          withInstalls(back.orElse(own.getFirst()), runsAll ? below : List.of()), Optional.empty());
    }
    Optional<String> site =
        STATIC_ROOTS.stream()
            .filter(name -> files.has(top, ProjectFiles.join(name, "index.html")))
            .findFirst();
    List<Project> others =
        Stream.of(fronts, backs, below)
            .filter(list -> !list.isEmpty())
            .findFirst()
            .orElse(List.of());
    if (site.isPresent() && fronts.isEmpty() && backs.isEmpty()) {
      String start = Stack.STATIC.program.formatted(site.get().isEmpty() ? "." : site.get());
      return new Choice(
          new Project(top, Stack.STATIC, "", start, Optional.empty(), RuntimeRequirement.ANY),
          Optional.empty());
    }
    if (others.size() == 1) {
      return new Choice(others.getFirst(), Optional.empty());
    }
    String names =
        others.stream().limit(10).map(Project::directory).collect(Collectors.joining(", "));
    String missing =
        manifest.isPresent()
            ? "package.json has no dev, start or serve script."
            : "there is no package.json, Python web application or index.html to detect one from.";
    throw new JobFailure(
        FailureClass.FAILURE_CLASS_START_UNKNOWN,
        others.isEmpty()
            ? "No start command is set, and " + missing
            : "There are several applications; set directory to one of: " + names + ".");
  }

  /**
   * With {@code onlyUsual}, just those in the directories where a front end or a back end is
   * usually kept.
   */
  private List<Project> below(String top, Optional<Manifest> manifest, boolean onlyUsual)
      throws JobFailure, IOException {
    Set<String> directories = new TreeSet<>(files.directoriesIn(top));
    for (String group : List.of("apps", "packages", "services")) {
      if (directories.contains(ProjectFiles.join(top, group))) {
        directories.addAll(files.directoriesIn(ProjectFiles.join(top, group)));
      }
    }
    if (manifest.isPresent() && workspaceOf(manifest.get()).root().equals(manifest.get())) {
      workspaceOf(manifest.get()).members().forEach(member -> directories.add(member.directory()));
    }
    List<Project> found = new ArrayList<>();
    for (String directory : directories) {
      if (Splitter.on('/')
              .splitToStream(directory.substring(top.length()))
              .noneMatch(NEVER::contains)
          && (!onlyUsual
              || FRONT_NAMES.contains(name(directory))
              || BACK_NAMES.contains(name(directory)))) {
        at(directory).stream().filter(Project::canStart).forEach(found::add);
      }
    }
    return found;
  }

  /** For a script that starts projects which its own install does not cover. */
  private Project withInstalls(Project project, List<Project> others) {
    Stream<String> more =
        others.stream()
            .filter(other ->
                !other.setup().isEmpty()
                    && !Objects.equals(
                        workspaces.get(other.directory()), workspaces.get(project.directory())))
            .map(other ->
                Workspace.commandIn(other.directory(), project.directory(), other.setup()));
    return new Project(
        project.directory(),
        project.stack(),
        Stream.concat(Stream.of(project.setup()), more)
            .filter(each -> !each.isEmpty())
            .collect(Collectors.joining(" && ")),
        project.start(),
        project.ownPort(),
        project.runtime());
  }

  private static Optional<Project> named(List<Project> projects, List<String> names) {
    return names.stream()
        .flatMap(wanted -> projects.stream().filter(each -> name(each.directory()).equals(wanted)))
        .findFirst();
  }

  private static String name(String directory) {
    return Ascii.toLowerCase(directory.substring(directory.lastIndexOf('/') + 1));
  }
}
