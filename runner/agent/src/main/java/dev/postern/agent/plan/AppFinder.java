package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the application among a repository's directories, and the back end that it needs. */
final class AppFinder {
  static final List<String> FRONT_NAMES =
      List.of(
          "web", "frontend", "front-end", "client", "ui", "webapp", "www", "site", "app", "spa");
  private static final List<String> BACK_NAMES = List.of("api", "backend", "back-end", "server");
  private static final String SERVES_THE_PAGES = "(.*[_-])?(web|webapp|ui)";
  private static final Set<String> NEVER =
      Set.of("examples", "example", "test", "tests", "e2e", "fixtures", "vendor", "templates");
  private static final String NOT_THE_PRODUCT =
      "(.*[_-])?(docs?|documentation|website|landing|marketing|blog|demo|playground|storybook|mobile|desktop|extension|emails?)";

  /** What to run. */
  record Choice(Project application, Optional<Project> back) {}

  private final ProjectFiles files;
  private final Workspaces workspaces;
  private final ServerAssets assets;
  private final boolean makesDirectories;

  /** {@code prepare} is the command that the settings give. */
  AppFinder(ProjectFiles files, String prepare) {
    // Its own mkdir would fail on a directory that is there already.
    makesDirectories = !prepare.contains("mkdir ");
    this.files = files;
    this.workspaces = new Workspaces(files);
    this.assets = new ServerAssets(files, workspaces);
  }

  /** A directory can hold projects in several languages, as a server with its assets does. */
  List<Project> at(String directory) throws JobFailure, IOException {
    List<Project> found = new ArrayList<>();
    Optional<Manifest> manifest = Manifest.at(directory, files);
    if (manifest.isPresent()) {
      found.add(NodeProjects.read(manifest.get(), workspaces.of(manifest.get()), files));
    }
    PythonProjects.read(directory, files).ifPresent(found::add);
    // Beside another project, one that cannot be started is a tool or a library.
    Stream.concat(
            JavaProjects.read(directory, files).stream(),
            GoProjects.read(directory, files).stream())
        .filter(project -> project.canStart() || found.isEmpty())
        .forEachOrdered(found::add);
    return found;
  }

  /** Those that can be started. A server takes in the packages that only build its assets. */
  private List<Project> applicationsAt(String directory) throws JobFailure, IOException {
    List<Project> found = new ArrayList<>();
    List<Project> all = at(directory);
    for (Project project : all.stream().filter(Project::canStart).toList()) {
      found.add(withExamples(assets.builtFor(project, all)));
    }
    return found;
  }

  /** The configuration comes first, since a build may read it. */
  private Project withExamples(Project project) throws IOException {
    return project
        .withSetup(
            ExampleFiles.copyConfiguration(project, files), ExampleFiles.copyEnv(project, files))
        .withSetup(
            List.of(),
            List.of(makesDirectories ? ExampleFiles.makeDirectories(project, files) : ""));
  }

  private List<Project> withoutAssets(List<Project> projects) {
    return projects.stream()
        .filter(each -> !each.isJavaScript() || !assets.contains(each.directory()))
        .toList();
  }

  Choice choose(String top) throws JobFailure, IOException {
    List<Project> own = withoutAssets(applicationsAt(top));
    Optional<Manifest> manifest = Manifest.at(top, files);
    boolean runsAll =
        !assets.contains(top)
            && manifest.isPresent()
            && StartScripts.runsSeveral(manifest.get(), files);
    Optional<Project> front =
        own.stream().filter(each -> each.stack().part == Stack.Part.FRONT).findFirst();
    Optional<Project> back = own.stream().filter(each -> each.stack().isBack()).findFirst();
    List<Project> below = withoutAssets(below(top, manifest, !own.isEmpty() && !runsAll));
    List<Project> fronts =
        ofTheProduct(
            below.stream()
                .filter(each -> each.stack().part == Stack.Part.FRONT)
                .filter(each ->
                    own.isEmpty()
                        || back.isPresent()
                        || runsAll
                        || NodeProjects.servesPages(each, files))
                .toList(),
            below);
    List<Project> backs = below.stream().filter(each -> each.stack().isBack()).toList();
    if (manifest.isPresent()
        && !assets.contains(top)
        && own.stream().allMatch(Project::isJavaScript)) {
      Optional<Choice> apart =
          new FullStackPackages(manifest.get(), workspaces.of(manifest.get()), files).choice(below);
      if (apart.isPresent()) {
        Project server = apart.get().back().orElseThrow();
        return new Choice(
            apart.get().application(),
            Optional.of(server.directory().equals(top) ? withExamples(server) : server));
      }
    }
    if (front.isPresent()) {
      Optional<Project> its = back.or(() -> named(backs, BACK_NAMES));
      return runsAll
          ? new Choice(
              withInstalls(front.get(), its.filter(each -> !each.isJavaScript()).stream().toList()),
              Optional.empty())
          : new Choice(front.get(), its);
    }
    // A script of the project's own knows best, unless it only starts what can be started apart.
    Optional<Project> inner =
        fronts.size() == 1 && back.isEmpty()
            ? Optional.of(fronts.getFirst())
            : named(fronts, FRONT_NAMES);
    if (inner.isPresent() && !(runsAll && back.isPresent())) {
      return new Choice(inner.get(), back.isPresent() ? back : backOf(inner.get(), backs));
    }
    if (!own.isEmpty()) {
      return new Choice(
          withInstalls(back.orElse(own.getFirst()), runsAll ? below : List.of()), Optional.empty());
    }
    List<Project> others =
        Stream.of(fronts, backs, below)
            .filter(list -> !list.isEmpty())
            .findFirst()
            .orElse(List.of());
    Optional<Project> site =
        fronts.isEmpty() && backs.isEmpty()
            ? StaticSites.at(top, workspaces, files)
            : Optional.empty();
    if (site.isPresent()) {
      return new Choice(site.get(), Optional.empty());
    }
    if (others.size() == 1) {
      return new Choice(others.getFirst(), Optional.empty());
    }
    List<Project> usual =
        backs.stream().filter(each -> name(each.directory()).matches(SERVES_THE_PAGES)).toList();
    if (fronts.isEmpty() && usual.size() == 1) {
      return new Choice(usual.getFirst(), Optional.empty());
    }
    String names =
        others.stream().limit(10).map(Project::directory).collect(Collectors.joining(", "));
    String missing =
        manifest.isPresent()
            ? "package.json has no dev, start or serve script."
            : "there is no package.json, index.html, or web application in Python, Java or Go to detect one from.";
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
    for (String group : List.of("app", "src")) {
      Stream.concat(FRONT_NAMES.stream(), BACK_NAMES.stream())
          .map(name -> ProjectFiles.join(top, group + "/" + name))
          .filter(each ->
              files.isPlainDirectory(each)
                  && files
                      .firstOf(each, "package.json", "requirements.txt", "pyproject.toml", "go.mod")
                      .isPresent())
          .forEach(directories::add);
    }
    if (manifest.isPresent() && workspaces.of(manifest.get()).root().equals(manifest.get())) {
      workspaces
          .of(manifest.get())
          .members()
          .forEach(member -> directories.add(member.directory()));
    }
    for (String directory : Stream.concat(Stream.of(top), directories.stream()).toList()) {
      directories.addAll(JavaBuild.modules(directory, files));
      directories.addAll(GoProjects.modules(directory, files));
    }
    // A build may list a module that is not below it.
    directories.removeIf(each -> !top.isEmpty() && !each.startsWith(top + "/"));
    directories.remove(top);
    List<Project> found = new ArrayList<>();
    for (String directory : directories) {
      if (Splitter.on('/')
              .splitToStream(directory.substring(top.length()))
              .noneMatch(name -> NEVER.contains(name) || name.matches(".*-(samples|examples)"))
          && (!onlyUsual
              || FRONT_NAMES.contains(name(directory))
              || (ProjectFiles.parent(directory).equals(top)
                  && !name(directory).contains("admin")
                  && FRONT_NAMES.contains(lastWord(directory)))
              || BACK_NAMES.contains(name(directory)))) {
        found.addAll(applicationsAt(directory));
      }
    }
    return found;
  }

  /** Of several with no usual name, the one that listens where the front end looks for it. */
  private Optional<Project> backOf(Project front, List<Project> backs) throws IOException {
    String settings =
        DevServers.withoutComments(
            new ReviewedFiles(files, _ -> true)
                .texts(front.directory(), DetectedCommands.FRONT_SETTINGS));
    return backs.size() == 1
        ? Optional.of(backs.getFirst())
        : named(backs, BACK_NAMES)
            .or(() ->
                backs.stream()
                    .filter(each ->
                        each.ownPort().filter(port -> settings.contains(":" + port)).isPresent())
                    .findFirst())
            .or(() ->
                backs.stream()
                    .filter(each -> name(each.directory()).matches(SERVES_THE_PAGES))
                    .findFirst());
  }

  /** For a script that starts projects which its own install does not cover. */
  private Project withInstalls(Project project, List<Project> others) {
    List<String> more =
        others.stream()
            .filter(other ->
                !other.setup().isEmpty()
                    && !(other.isJavaScript() && workspaces.shareAnInstall(other, project)))
            .map(
                other -> Workspace.commandIn(other.directory(), project.directory(), other.setup()))
            .toList();
    Optional<Project> back =
        others.stream()
            .filter(
                other -> project.isJavaScript() && !other.isJavaScript() && other.stack().isBack())
            .findFirst();
    return project.withSetup(List.of(), more).withRuntime(project.runtime(back));
  }

  /** A product's manual or home page is the application only if nothing else could be. */
  private static List<Project> ofTheProduct(List<Project> fronts, List<Project> all) {
    List<Project> own =
        fronts.stream().filter(each -> !name(each.directory()).matches(NOT_THE_PRODUCT)).toList();
    return own.isEmpty() && all.stream().noneMatch(each -> each.stack().isBack()) ? fronts : own;
  }

  /** By its whole name, or else the only one whose name ends so, as shop-client does. */
  private static Optional<Project> named(List<Project> projects, List<String> names) {
    List<Project> ending =
        projects.stream().filter(each -> names.contains(lastWord(each.directory()))).toList();
    return names.stream()
        .flatMap(wanted -> projects.stream().filter(each -> name(each.directory()).equals(wanted)))
        .findFirst()
        .or(() -> ending.stream().findFirst().filter(_ -> ending.size() == 1));
  }

  private static String lastWord(String directory) {
    return name(directory).replaceFirst(".*[_.-](?!(app|site|end)$)", "");
  }

  private static String name(String directory) {
    return Ascii.toLowerCase(directory.substring(directory.lastIndexOf('/') + 1));
  }
}
