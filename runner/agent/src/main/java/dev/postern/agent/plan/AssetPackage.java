package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A JavaScript package that may build a server's pages, scripts or style sheets.
 *
 * @param settings the text of its scripts and of its bundler's configuration
 */
record AssetPackage(Manifest manifest, Workspace workspace, Project project, String settings) {
  private static final Pattern CANNOT_RUN =
      Pattern.compile("--watch(?![=\\w])|(?<!npm|run|build) -w\\b|\\b(curl|wget|docker) ");

  private static final List<String> SCRIPTS =
      List.of(
          "webapp:build",
          "build",
          "build:assets",
          "build:prod",
          "build:production",
          "production",
          "prod",
          "generate",
          "bundle",
          "dist");
  private static final Pattern PART =
      Pattern.compile(
          "(build|compile)[:_-](css|js|sass|scss|less|styles?|scripts?|tailwind|assets)([:_-]prod)?|(css|js|sass|scss|tailwind(css)?|styles?)([:_-](build|compile))?");
  private static final Pattern BUNDLES =
      Pattern.compile("\\b(vite|ng|next|vue-cli-service|react-scripts) build|\\bwebpack( |$)");
  private static final Pattern SETTINGS_FILE =
      Pattern.compile(
          "(.*/)?((vite|svelte|vue|webpack|next|nuxt|rollup|rsbuild|astro|quasar|tailwind)[\\w.]*\\.[cm]?[jt]s|angular\\.json|gulpfile\\.js)");
  private static final Pattern OUTPUT =
      Pattern.compile(
          "(?:\\b(?:outDir|outputDir|distDir|outputPath|pages)\"?: *+(?:[\\w.]++\\((?:[\\w.]++, *+)?)?['\"`]|BUILD_PATH=['\"]?)([\\w./-]++)");
  private static final Pattern WRITES_OUTSIDE =
      Pattern.compile(
          "(?i)(?:out\\w*|path|dest\\w*|pages|-o|\\bmv|\\bcp)\\b[^\\n;]{0,40}?(?<![\\w./])((?:\\.\\./){1,5}\\w[\\w./-]*+)");
  private static final Pattern NAMES_A_BACK_END =
      Pattern.compile("(?i)proxy|rewrites|//(localhost|127\\.0\\.0\\.1):");
  private static final Pattern NOT_THE_SERVERS =
      Pattern.compile(
          "(.*/)?(docs?|documentation|e2e|tests?|.*-tests|examples?|desktop|mobile|extension|vendor|sdk)(/.*)?");

  static Optional<AssetPackage> at(String directory, Workspaces workspaces, ProjectFiles files)
      throws JobFailure, IOException {
    Optional<Manifest> manifest =
        files.isPlainDirectory(directory) ? Manifest.at(directory, files) : Optional.empty();
    if (manifest.isEmpty()) {
      return Optional.empty();
    }
    StringBuilder settings = new StringBuilder();
    allScripts(manifest.get())
        .filter(name -> name.matches(".*(build|css).*"))
        .forEach(name -> settings.append(manifest.get().script(name)).append('\n'));
    for (String file : files.find(directory, "", 1)) {
      if (SETTINGS_FILE.matcher(file).matches()) {
        settings.append('\n').append(files.readText("", file).replaceAll("(?m)^\\s*+//.*", ""));
      }
    }
    Workspace workspace = workspaces.of(manifest.get());
    return Optional.of(
        new AssetPackage(
            manifest.get(),
            workspace,
            NodeProjects.read(manifest.get(), workspace, files),
            settings.toString()));
  }

  /** False for a directory of documents, tests or other programs. */
  static boolean maySupply(String server, String directory) {
    return !NOT_THE_SERVERS.matcher(ProjectFiles.relative(server, directory)).matches();
  }

  String directory() {
    return manifest.directory();
  }

  /** True if it has pages of its own, and is not just the scripts of another server's. */
  boolean hasPages(ProjectFiles files) {
    return project.stack().part == Stack.Part.FRONT && NodeProjects.servesPages(project, files);
  }

  /** True if it leaves a list of its scripts, for a server that writes the pages. */
  boolean writesAManifest(ProjectFiles files) {
    return !hasPages(files)
        && settings.matches("(?s).*(\\bmanifest: *(true|['\"])|BundleTracker).*");
  }

  boolean namesABackEnd(ProjectFiles files) throws IOException {
    for (String name : DetectedCommands.FRONT_SETTINGS) {
      if (NAMES_A_BACK_END.matcher(files.readText(directory(), name)).find()) {
        return true;
      }
    }
    return files.has(directory(), "src/setupProxy.js");
  }

  /** Where its build writes, from the repository's root. */
  String output() {
    Matcher set = OUTPUT.matcher(settings);
    Set<String> has = manifest.dependencies();
    String usual =
        has.contains("next")
            ? "out"
            : has.contains("nuxt")
                ? ".output/public"
                : Collections.disjoint(has, Set.of("react-scripts", "@sveltejs/kit"))
                    ? has.contains("@react-router/dev") ? "build/client" : "dist"
                    : "build";
    return RecipeShell.absolute(directory(), set.find() ? "./" + set.group(1) : usual).substring(1);
  }

  /** The paths outside of it to which its build seems to write. */
  List<String> outputsElsewhere() {
    return WRITES_OUTSIDE
        .matcher(settings)
        .results()
        .limit(10)
        .map(found -> RecipeShell.absolute(directory(), found.group(1)).substring(1))
        .filter(path ->
            path.matches("(.*/)?" + BuiltFiles.OUTPUT + "(/.*)?") && !path.contains("node_modules"))
        .toList();
  }

  /** Leaves out what has been done for the directories in {@code installed}, and adds to them. */
  String install(Set<String> installed, ProjectFiles files) {
    String root = workspace.root().directory();
    String setup = installed.add(directory()) ? workspace.setup(manifest, files) : "";
    String shared = Workspace.commandIn(root, directory(), workspace.manager().install());
    return root.equals(directory()) || installed.add(root)
        ? setup
        : setup.replace(shared + " && ", "").replace(shared, "");
  }

  String installAndBuild(ProjectFiles files) {
    return Stream.concat(Stream.of(workspace.setup(manifest, files)), usualBuild(files).stream())
        .filter(command -> !command.isEmpty())
        .collect(Collectors.joining(" && "));
  }

  String run(String script) {
    return NodeBuilds.command(manifest, workspace.manager(), ShellWords.quote(script));
  }

  String runTool(String command) {
    return NodeBuilds.prefix(manifest) + ProjectTools.NPX + command;
  }

  /** The script that names this path, which is then the one that fills it. */
  Optional<String> scriptFor(String path) {
    String way = ProjectFiles.relative(directory(), path);
    return scripts()
        .filter(name -> way.startsWith("../") && manifest.script(name).contains(way))
        .findFirst();
  }

  /** How it is built where no recipe says so. Empty if it builds nothing. */
  List<String> usualBuild(ProjectFiles files) {
    Optional<String> whole =
        SCRIPTS.stream().filter(name -> scripts().anyMatch(name::equals)).findFirst();
    List<String> names =
        whole.map(List::of).orElse(scripts().filter(PART.asMatchPredicate()).toList());
    if (!names.isEmpty()) {
      return names.stream().map(this::run).toList();
    }
    // Of several editions, the first is the usual one.
    Optional<String> edition =
        scripts()
            .filter(name ->
                name.matches("build[:_-].*") && BUNDLES.matcher(manifest.script(name)).find())
            .findFirst();
    if (edition.isPresent()) {
      return List.of(run(edition.get()));
    }
    Set<String> has = manifest.dependencies();
    if (has.contains("webpack-cli") && files.has(directory(), "webpack.config.js")) {
      return List.of(runTool("webpack"));
    }
    return allScripts(manifest)
        .map(manifest::script)
        .filter(script ->
            has.contains("tailwindcss")
                && script.matches("(npx )?(@tailwindcss/cli|tailwindcss) [\\w ./=-]+"))
        .limit(1)
        .map(script ->
            runTool(
                "tailwindcss"
                    + script
                        .replaceFirst("^(npx )?\\S+", "")
                        .replaceAll(" (--watch\\S*|-w\\b)", "")))
        .toList();
  }

  /** False for a script that never ends, or that needs another host or a container. */
  static boolean canRun(String script) {
    return !CANNOT_RUN.matcher(script).find();
  }

  private Stream<String> scripts() {
    return allScripts(manifest).filter(name -> canRun(manifest.script(name)));
  }

  private static Stream<String> allScripts(Manifest manifest) {
    return manifest.scriptNames().stream().filter(name -> !manifest.script(name).isEmpty());
  }
}
