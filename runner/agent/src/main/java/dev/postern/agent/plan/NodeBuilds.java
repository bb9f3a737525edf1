package dev.postern.agent.plan;

import dev.postern.agent.plan.ScriptProgram.Kind;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a JavaScript package has to build after it is installed. */
final class NodeBuilds {
  private static final Pattern WATCHES = Pattern.compile("--watch| -w\\b");
  private static final Pattern OUTPUT =
      Pattern.compile(
          "(?:\\./)?((?:(?:packages|apps)/[\\w.-]+/)?(?:dist|build|lib|out|\\.dist|built))(/.*)?");
  private static final Pattern NAMED_BUILD =
      Pattern.compile(
          "\\b(?:npm run|(?:yarn|pnpm|bun)(?: run)?) ([\\w:-]{0,40}(?:build|compile|bundle)[\\w:-]{0,40})");
  private static final List<String> USUAL_BUILDS =
      List.of(
          "build",
          "build:client",
          "build:frontend",
          "build:ui",
          "build:assets",
          "build:css",
          "build-css");
  private static final Pattern NOT_THE_APPLICATION =
      Pattern.compile(
          "(?i)doc|story|test|electron|desktop|mobile|android|ios\\b|release|analy|pkg|watch|site|demo|example");
  private static final Set<String> BUILD_AS_THEY_SERVE =
      Set.of(
          "webpack-dev-middleware",
          "vite-express",
          "koa-webpack",
          "@remix-run/dev",
          "next",
          "nuxt",
          "@fastify/vite",
          "@react-router/dev",
          "vike",
          "@hono/vite-dev-server");
  static final Set<String> BUNDLERS =
      Set.of("webpack", "vite", "rollup", "parcel", "esbuild", "browserify", "gulp", "grunt");

  private static final Map<String, Integer> LAST_WITH_WEBPACK_4 =
      Map.ofEntries(
          Map.entry("webpack", 4),
          Map.entry("react-scripts", 4),
          Map.entry("@vue/cli-service", 4),
          Map.entry("nuxt", 2),
          Map.entry("next", 11),
          Map.entry("@angular/cli", 12),
          Map.entry("laravel-mix", 5));
  private static final Pattern MAJOR = Pattern.compile("[~^=v]?(\\d{1,3})\\b");

  private NodeBuilds() {}

  static String command(Manifest manifest, Workspace.Manager manager, String script) {
    // Under CI, Create React App's build fails on a linter's warning.
    boolean strict = script.contains("build") && manifest.dependencies().contains("react-scripts");
    return (strict ? "CI=false " : "") + prefix(manifest) + manager.run() + script;
  }

  /** What goes before a command that may run the package's bundler. */
  static String prefix(Manifest manifest) {
    boolean hasWebpack4 =
        LAST_WITH_WEBPACK_4.entrySet().stream()
            .anyMatch(tool -> {
              Matcher major =
                  MAJOR.matcher(
                      manifest.text("dependencies", tool.getKey())
                          + manifest.text("devDependencies", tool.getKey()));
              return major.lookingAt() && Integer.parseInt(major.group(1)) <= tool.getValue();
            });
    return hasWebpack4 ? "postern-legacy-openssl " : "";
  }

  /** The builds that a server needs, and that its own start does not run. */
  static List<String> before(
      Project server, Manifest manifest, Workspace workspace, ProjectFiles files)
      throws IOException {
    List<ScriptProgram> programs =
        PackageScripts.ofCode(manifest, server.start().replaceFirst("^unset PORT; ", ""), files);
    List<ScriptProgram> earlier = new ArrayList<>(programs);
    earlier.addAll(PackageScripts.ofScript(manifest, "postinstall", files));
    boolean lacksOutput =
        programs.stream()
                .anyMatch(program ->
                    runsMissingOutput(program, files)
                        || loadsMissingOutput(program, manifest, files))
            && earlier.stream()
                .noneMatch(program ->
                    (program.builds() && !program.watches())
                        || program.text().matches("tsc-watch.*|(nest|remix) (build|dev).*"));
    boolean lacksPages =
        programs.stream().anyMatch(program -> program.kind() == Kind.SERVER)
            && earlier.stream()
                .noneMatch(
                    program -> program.kind() == Kind.BUNDLER || program.kind() == Kind.DEV_SERVER)
            && (!buildsAsItServes(manifest, programs, files)
                || programs.stream()
                    .anyMatch(program -> program.variables().contains("NODE_ENV=production")));
    List<String> names = new ArrayList<>();
    if (lacksOutput) {
      names.addAll(compilations(manifest, files));
    }
    if (lacksPages && (names.isEmpty() || !bundles(manifest, "build", files))) {
      pageBuild(manifest, files).filter(name -> !names.contains(name)).ifPresent(names::add);
    }
    List<String> commands = new ArrayList<>();
    for (String name : names) {
      commands.addAll(installsFor(manifest, name, workspace, files));
      commands.add(command(manifest, workspace.manager(), name));
    }
    return commands;
  }

  /** The build script, unless that too needs the output. Then one that compiles each package. */
  private static List<String> compilations(Manifest manifest, ProjectFiles files)
      throws IOException {
    List<ScriptProgram> build = PackageScripts.ofScript(manifest, "build", files);
    if (!manifest.script("build").isEmpty()
        && (build.isEmpty() || !runsMissingOutput(build.getFirst(), files))) {
      return List.of("build");
    }
    Map<String, String> byPackage = new LinkedHashMap<>();
    for (String name :
        manifest.scriptNames().stream()
            .filter(each -> each.matches("(compile|transpile|tsc|build)(:[\\w-]+)?"))
            .limit(20)
            .toList()) {
      PackageScripts.ofScript(manifest, name, files).stream()
          .filter(program -> program.kind() == Kind.COMPILER && !program.watches())
          .forEach(program -> byPackage.putIfAbsent(program.directory(), name));
    }
    return byPackage.values().stream().distinct().toList();
  }

  private static boolean buildsAsItServes(
      Manifest manifest, List<ScriptProgram> programs, ProjectFiles files) throws IOException {
    List<String> sources = new ArrayList<>(List.of("server/vite.ts", "server/vite.js"));
    programs.stream()
        .flatMap(program -> program.words().stream())
        .filter(word -> word.matches("\\w[\\w./-]*\\.[cm]?[jt]s"))
        .limit(10)
        .forEach(sources::add);
    for (String source : sources) {
      if (files.readText(manifest.directory(), source).contains("middlewareMode")) {
        return true;
      }
    }
    return !Collections.disjoint(manifest.dependencies(), BUILD_AS_THEY_SERVE);
  }

  /** A program in bin loads the package's main file, which a compiler may have to make. */
  private static boolean loadsMissingOutput(
      ScriptProgram program, Manifest manifest, ProjectFiles files) {
    return program.text().matches("(node|nodemon) (\\.|(\\./)?bin/\\S+)( .*)?")
        && isMissingOutput(manifest.text("main"), manifest.directory(), files);
  }

  private static boolean isMissingOutput(String path, String directory, ProjectFiles files) {
    Matcher output = OUTPUT.matcher(path);
    return output.matches() && !files.has(directory, output.group(1));
  }

  static boolean runsMissingOutput(ScriptProgram program, ProjectFiles files) {
    return program.kind() == Kind.SERVER
        && program.words().stream()
            .anyMatch(word -> isMissingOutput(word, program.directory(), files));
  }

  /**
   * The script that bundles its pages: the one that its image or its README runs, or a usual one.
   */
  static Optional<String> pageBuild(Manifest manifest, ProjectFiles files) throws IOException {
    String instructions =
        files.readText(manifest.directory(), "Dockerfile")
            + files.readText(manifest.directory(), "README.md");
    for (String name :
        NAMED_BUILD
            .matcher(instructions)
            .results()
            .limit(20)
            .map(found -> found.group(1))
            .toList()) {
      if (!NOT_THE_APPLICATION.matcher(name).find() && bundles(manifest, name, files)) {
        return Optional.of(name);
      }
    }
    for (String name : USUAL_BUILDS) {
      // With no word on it, a program of the project's own may only package a release.
      if (bundles(manifest, name, files)
          && PackageScripts.ofScript(manifest, name, files).stream()
              .noneMatch(program ->
                  program.name().equals("node")
                      || program.output().filter(path -> files.has("", path)).isPresent())) {
        return Optional.of(name);
      }
    }
    return Optional.empty();
  }

  /** True of a script that builds what a browser loads, and then ends. */
  static boolean bundles(Manifest manifest, String name, ProjectFiles files) throws IOException {
    List<ScriptProgram> programs = PackageScripts.ofScript(manifest, name, files);
    return programs.stream()
            .anyMatch(program -> program.kind() == Kind.BUNDLER && !program.bundlesAServer())
        && programs.stream()
            .noneMatch(program ->
                program.watches()
                    || program.kind() == Kind.DEV_SERVER
                    || program.name().startsWith("docker"));
  }

  /** For the other packages whose scripts this script runs, and that its own install leaves out. */
  private static List<String> installsFor(
      Manifest manifest, String name, Workspace workspace, ProjectFiles files) throws IOException {
    List<String> installs = new ArrayList<>();
    for (String directory :
        PackageScripts.ofScript(manifest, name, files).stream()
            .map(ScriptProgram::directory)
            .distinct()
            .toList()) {
      try {
        Manifest other = Manifest.at(directory, files).orElseThrow();
        if (!other.equals(manifest)
            && !other.equals(workspace.root())
            && !workspace.members().contains(other)
            && other.needsInstall()) {
          installs.add(
              Workspace.commandIn(
                  directory, manifest.directory(), Workspace.of(other, files).manager().install()));
        }
      } catch (JobFailure _) {
        // The build will say what is wrong with it.
      }
    }
    return installs;
  }

  /** True if it has a bundler, and a build script that can run in a sandbox. */
  static boolean isBundled(Manifest manifest) {
    String build = manifest.script("build");
    return !build.isEmpty()
        && !build.contains("docker")
        && !WATCHES.matcher(build).find()
        && !Collections.disjoint(manifest.dependencies(), BUNDLERS);
  }

  /** Prisma 7 no longer does this as it is installed, and no earlier one does under pnpm 10. */
  static String generatePrismaClient(Manifest manifest, ProjectFiles files) {
    boolean needed =
        manifest.dependencies().containsAll(List.of("prisma", "@prisma/client"))
            && files
                .firstOf(
                    manifest.directory(),
                    "prisma/schema.prisma",
                    "prisma/schema",
                    "prisma.config.ts")
                .isPresent()
            && !manifest.script("postinstall").contains("prisma generate");
    return needed ? "npx --no -- prisma generate" : "";
  }
}
