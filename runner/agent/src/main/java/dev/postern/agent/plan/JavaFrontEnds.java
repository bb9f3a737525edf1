package dev.postern.agent.plan;

import com.google.common.base.Splitter;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The front ends that a Maven or Gradle build puts into the application.
 *
 * @param byDirectory for each package, the commands of frontend-maven-plugin that build it. That
 *     plugin would download a Node.js, so postern-maven turns it off and setup runs these.
 * @param builtWithin the packages that the build itself builds with the runtime's Node.js
 * @param profiles Maven's profiles without which the application would lack a front end
 */
record JavaFrontEnds(
    Map<String, List<Call>> byDirectory, Set<String> builtWithin, List<String> profiles) {
  private static final String PLUGIN = "frontend-maven-plugin";
  private static final Set<String> MANAGERS = Set.of("npm", "pnpm", "yarn", "bun", "corepack");
  private static final Set<String> TOOLS = Set.of("webpack", "gulp", "grunt", "ember");
  private static final List<String> USUAL_PLACES =
      List.of("", "frontend", "src/main/frontend", "src/frontend", "src/main/webapp");
  private static final Pattern PLAIN_WORDS = Pattern.compile("[\\w@:./=, -]{0,300}");
  private static final Pattern CHECKS =
      Pattern.compile(
          "(?i)(.*[:_-])?(tests?|e2e|(es|style)?lint|check|typecheck|prettier|format|audit|coverage|cypress|playwright)([:_-].*)?");
  private static final Pattern TOO_LATE =
      Pattern.compile("none|.*(test|clean|site).*|verify|install|deploy");
  private static final Pattern EXECUTES_NODE =
      Pattern.compile("<executable>\\s*(npm|npx|pnpm|yarn|ng)\\b");
  private static final Pattern GRADLE_NODE =
      Pattern.compile(
          "\\b(Npm|Npx|Pnpm|Yarn)Task\\b|\\b(npm|pnpm|yarn)_(run_)?build|assembleFrontend"
              + "|commandLine\\W{1,5}(npm|pnpm|yarn)\\b");

  /** A script of package.json, or a program that the package installs, with its arguments. */
  record Call(boolean isScript, String words) {}

  /** None for a project in another language. */
  static JavaFrontEnds of(Project project, ProjectFiles files) throws IOException {
    Optional<JavaBuild> build =
        project.runtime().family().equals("java")
            ? JavaBuild.at(project.directory(), files)
            : Optional.empty();
    return build.isPresent()
        ? of(build.get(), files)
        : new JavaFrontEnds(Map.of(), Set.of(), List.of());
  }

  static JavaFrontEnds of(JavaBuild build, ProjectFiles files) throws IOException {
    Map<String, List<Call>> calls = new LinkedHashMap<>();
    List<String> within = new ArrayList<>();
    List<String> profiles = new ArrayList<>();
    for (String module : build.neededModules(files)) {
      Optional<JavaBuild> its = JavaBuild.at(module, files);
      if (its.isEmpty()) {
        continue;
      }
      if (build.tool() == JavaBuild.Tool.GRADLE) {
        within.addAll(builtByGradle(its.get(), files));
        continue;
      }
      String active = active(its.get().own());
      Optional<String> profile = buildsFrontEnd(active) ? Optional.empty() : profile(its.get());
      profile.map(text -> Poms.first(text, "id")).ifPresent(profiles::add);
      active += profile.orElse("");
      for (String plugin : Poms.plugins(active, "exec-maven-plugin")) {
        if (EXECUTES_NODE.matcher(plugin).find()) {
          place(module, Poms.first(plugin, "workingDirectory"), files).ifPresent(within::add);
        }
      }
      if (hasPlugin(active)) {
        readPlugin(its.get(), active, calls, files);
      }
    }
    return new JavaFrontEnds(calls, Set.copyOf(within), profiles.stream().distinct().toList());
  }

  /** A pom without the profiles that have to be asked for. */
  private static String active(String pom) {
    return Poms.without(Poms.without(pom, "profiles"), "pluginManagement")
        + Poms.all(pom, "profile").stream()
            .filter(profile ->
                Poms.first(profile, "activation")
                    .matches("(?s).*(<activeByDefault>\\s*true|<name>\\s*!|<file>|<jdk>).*"))
            .collect(Collectors.joining());
  }

  private static boolean hasPlugin(String text) {
    return !Poms.plugins(text, PLUGIN).isEmpty();
  }

  private static boolean buildsFrontEnd(String text) {
    return hasPlugin(text) || EXECUTES_NODE.matcher(text).find();
  }

  /** One for production comes last, since it may also choose a database. */
  private static Optional<String> profile(JavaBuild build) {
    return Poms.all(build.own(), "profile").stream()
        .filter(JavaFrontEnds::buildsFrontEnd)
        .filter(profile -> Poms.first(profile, "id").matches("\\w[\\w.-]{0,60}"))
        .filter(profile -> !CHECKS.matcher(Poms.first(profile, "id")).matches())
        .min(
            Comparator.comparing(
                profile -> Poms.first(profile, "id").matches("(?i).*(prod|release|docker).*")));
  }

  private static void readPlugin(
      JavaBuild build, String active, Map<String, List<Call>> calls, ProjectFiles files)
      throws IOException {
    // A parent, or pluginManagement, may hold the settings and the executions.
    String declared = String.join("", Poms.plugins(active, PLUGIN));
    String managed =
        String.join("", Poms.plugins(Poms.without(build.inherited(), "profiles"), PLUGIN));
    String usual = Poms.first(Poms.without(declared + managed, "executions"), "workingDirectory");
    List<String> executions =
        Poms.all(declared.contains("<goal>") ? declared : managed, "execution");
    boolean any = false;
    for (String execution : executions) {
      String own = Poms.first(execution, "workingDirectory");
      Optional<String> place = place(build.directory(), own.isEmpty() ? usual : own, files);
      Optional<Call> call = call(execution);
      if (place.isPresent() && call.isPresent()) {
        any = true;
        calls.computeIfAbsent(place.get(), _ -> new ArrayList<>()).add(call.get());
      }
    }
    if (!any) {
      place(build.directory(), Poms.first(declared + managed, "workingDirectory"), files)
          .ifPresent(each -> calls.putIfAbsent(each, List.of()));
    }
  }

  /** Empty for an install, which setup does in its own way, and for a check. */
  private static Optional<Call> call(String execution) {
    String goal = Poms.first(execution, "goal");
    String arguments = Poms.first(execution, "arguments").replaceAll("\\s+", " ");
    if (TOO_LATE.matcher(Poms.first(execution, "phase")).matches()
        || !PLAIN_WORDS.matcher(arguments).matches()) {
      return Optional.empty();
    }
    if (TOOLS.contains(goal) || goal.equals("npx")) {
      String words = (goal.equals("npx") ? arguments : goal + " " + arguments).strip();
      return Optional.of(new Call(false, words))
          .filter(_ -> words.matches("\\w.*"))
          .filter(_ -> Splitter.on(' ').splitToStream(words).noneMatch(CHECKS.asMatchPredicate()));
    }
    String words = arguments.replaceFirst("^((npm|pnpm|yarn) )?(run(-script)? )?", "");
    String name = words.replaceFirst(" .*", "");
    return Optional.of(new Call(true, words))
        .filter(_ -> MANAGERS.contains(goal) && name.matches("(?!(ci|i|install)$)\\w.*"))
        .filter(_ -> !CHECKS.matcher(name).matches());
  }

  private static Optional<String> place(String module, String given, ProjectFiles files) {
    String path =
        given
            .replaceFirst("^\\$\\{(project\\.)?basedir}/?", "")
            .replaceFirst("^\\$\\{project\\.parent\\.basedir}", "..");
    return Stream.concat(
            Stream.of(path).filter(each -> each.matches("[\\w./-]{1,200}")), USUAL_PLACES.stream())
        .map(place -> Path.of(module).resolve(place).normalize().toString())
        .filter(place -> files.isPlainDirectory(place) && files.has(place, "package.json"))
        .findFirst();
  }

  /** The module's own package, and those below it that its scripts name. */
  private static List<String> builtByGradle(JavaBuild build, ProjectFiles files)
      throws IOException {
    StringBuilder scripts = new StringBuilder(build.own());
    for (String place : List.of("gradle", "buildSrc/src/main")) {
      for (String suffix : List.of(".gradle", ".gradle.kts")) {
        for (String script : files.find(ProjectFiles.join(build.directory(), place), suffix, 2)) {
          scripts.append(files.readText("", script));
        }
      }
    }
    if (!GRADLE_NODE.matcher(scripts).find()) {
      return List.of();
    }
    return files.find(build.directory(), "/package.json", 4).stream()
        .map(ProjectFiles::parent)
        .filter(place ->
            place.equals(build.directory())
                || Pattern.compile(
                        "[\"'/]"
                            + Pattern.quote(ProjectFiles.relative(build.directory(), place))
                            + "[\"'/]")
                    .matcher(scripts)
                    .find())
        .toList();
  }

  Set<String> directories() {
    return Stream.concat(byDirectory.keySet().stream(), builtWithin.stream())
        .collect(Collectors.toSet());
  }

  /** The commands that come before the build, for a shell in the directory {@code from}. */
  List<String> setup(String from, Workspaces workspaces, ProjectFiles files)
      throws JobFailure, IOException {
    List<String> all = new ArrayList<>();
    for (Map.Entry<String, List<Call>> each : byDirectory.entrySet()) {
      Optional<AssetPackage> found = AssetPackage.at(each.getKey(), workspaces, files);
      if (found.isPresent()) {
        String build = build(found.get(), each.getValue(), files);
        all.add(build.isEmpty() ? "" : Workspace.commandIn(each.getKey(), from, build));
      }
    }
    return all;
  }

  private static String build(AssetPackage where, List<Call> calls, ProjectFiles files) {
    Manifest manifest = where.manifest();
    Workspace workspace = where.workspace();
    List<String> commands = new ArrayList<>();
    for (Call call : calls) {
      String name = call.words().replaceFirst(" .*", "");
      if (!call.isScript()) {
        commands.add(where.runTool(call.words()));
      } else if (!manifest.script(name).isEmpty()) {
        commands.add(NodeBuilds.command(manifest, workspace.manager(), call.words()));
      }
    }
    // The pom may name its script in a way that was not read.
    if (commands.isEmpty()) {
      return where.installAndBuild(files);
    }
    return Stream.concat(Stream.of(workspace.setup(manifest, files)), commands.stream())
        .filter(command -> !command.isEmpty())
        .distinct()
        .collect(Collectors.joining(" && "));
  }
}
