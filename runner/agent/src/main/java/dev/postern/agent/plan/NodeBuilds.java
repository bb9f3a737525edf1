package dev.postern.agent.plan;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a JavaScript package has to build after it is installed. */
final class NodeBuilds {
  private static final List<String> ASSET_SCRIPTS =
      List.of(
          "webapp:build",
          "build",
          "build:assets",
          "build:css",
          "build-css",
          "css:build",
          "tailwind:build");
  private static final Pattern WATCHES = Pattern.compile("--watch| -w\\b");
  private static final Pattern RUNS_OUTPUT =
      Pattern.compile("\\b(?:node|bun) (?:\\S+ ){0,6}?(?:\\./)?(dist|build|lib|out)\\b");
  private static final Pattern BUILDS =
      Pattern.compile("(run|yarn|pnpm|nest) build|\\b(tsc|tsup|babel|esbuild|webpack)\\b");
  private static final Pattern RUNS_A_FILE =
      Pattern.compile("^(cross-env +)?(\\w+=\\S* +){0,20}(node|nodemon) [^&|;]*$");
  private static final Pattern RUNS_BUILD =
      Pattern.compile("\\b(npm run|(yarn|pnpm)( run)?) build(?![\\w:-])");
  private static final Set<String> BUNDLERS =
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

  private static final Pattern RUNS_BUNDLER =
      Pattern.compile(
          "(?m)(?:^RUN |&& )(?:\\w+=\\S+ ){0,5}(?:npx |\\S{0,80}/)?(gulp|grunt|webpack)(?:\\.js)?((?: [\\w:=-]+){0,5}) *(?:&&|\\\\?\\r?$)");

  private NodeBuilds() {}

  static String command(Manifest manifest, Workspace.Manager manager, String script) {
    return prefix(manifest) + manager.run() + script;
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

  /**
   * True if the script runs a compiler's output, or a server whose pages a bundler makes, and
   * nothing has made those yet.
   */
  static boolean isNeeded(Manifest manifest, String name, Stack stack, ProjectFiles files)
      throws IOException {
    String script = manifest.script(name);
    Matcher output = RUNS_OUTPUT.matcher(script);
    boolean servesABundle =
        stack.part != Stack.Part.FRONT
            && RUNS_A_FILE.matcher(script).find()
            && RUNS_BUILD
                .matcher(
                    files.readText(manifest.directory(), "Dockerfile")
                        + files.readText(manifest.directory(), "README.md"))
                .find()
            && isBundled(manifest);
    return (servesABundle || (output.find() && !files.has(manifest.directory(), output.group(1))))
        && !manifest.script("build").isEmpty()
        && !BUILDS
            .matcher(
                manifest.script("pre" + name) + " " + manifest.script("postinstall") + " " + script)
            .find();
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

  /** For a package that only supplies another server's assets. Empty if it supplies none. */
  static String buildAssets(Manifest manifest, Workspace workspace, ProjectFiles files)
      throws IOException {
    Optional<String> script =
        ASSET_SCRIPTS.stream()
            .filter(name -> !manifest.script(name).isEmpty())
            .filter(name -> !WATCHES.matcher(manifest.script(name)).find())
            .findFirst();
    Optional<String> build =
        script.isPresent()
            ? Optional.of(command(manifest, workspace.manager(), script.get()))
            : bundlerOfImage(manifest, files);
    if (build.isEmpty() && !manifest.json().has("dependencies")) {
      return "";
    }
    return Stream.concat(Stream.of(workspace.setup(manifest, files)), build.stream())
        .filter(command -> !command.isEmpty())
        .collect(Collectors.joining(" && "));
  }

  private static Optional<String> bundlerOfImage(Manifest manifest, ProjectFiles files)
      throws IOException {
    return RUNS_BUNDLER
        .matcher(files.readText(manifest.directory(), "Dockerfile"))
        .results()
        .filter(run -> manifest.dependencies().contains(run.group(1)))
        .findFirst()
        .map(run -> prefix(manifest) + ProjectTools.NPX + run.group(1) + run.group(2));
  }
}
