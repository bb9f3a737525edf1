package dev.postern.agent.plan;

import com.google.common.collect.Iterables;
import com.google.gson.JsonObject;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a directory with a package.json. */
final class NodeProjects {
  private static final List<String> SCRIPTS =
      List.of("dev", "start:dev", "develop", "start", "serve", "server");
  private static final Pattern SERVES_A_BUILD =
      Pattern.compile(
          "(next|nuxt|vinxi) start.*|(vite|astro|nuxt) preview.*|react-router-serve .*|node \\.output.*");
  private static final Pattern RUNS_SEVERAL =
      Pattern.compile(
          "\\b(concurrently|npm-run-all|run-p|turbo|nx|lerna)\\b|--parallel|pnpm (run )?-r|(?<![&>])&(?![&>])");
  private static final Pattern OFTEN_GLOBAL =
      Pattern.compile("(?:^|[ ;&])(nodemon|docker|docker-compose|supervisor)(?= |$)");
  private static final Pattern PORT_OPTION = Pattern.compile("(?:--port|-p)[ =](\\d{2,5})?");
  private static final Pattern CONFIGURED_PORT = Pattern.compile("\\bport: *(\\d{2,5})\\b");

  private NodeProjects() {}

  static Project read(Manifest manifest, Workspace workspace, ProjectFiles files)
      throws IOException {
    String directory = manifest.directory();
    Optional<String> name = startScript(manifest);
    String script = name.map(manifest::script).orElse("");
    Set<String> dependencies = manifest.dependencies();
    Stack stack =
        Stream.of(Stack.values())
            .filter(row ->
                (row.part == Stack.Part.FRONT || row.part == Stack.Part.NODE_BACK)
                    && (dependencies.contains(row.dependency)
                        || (row == Stack.VITE && runs(row, script))))
            // Libraries have Vite too, for their builds and tests.
            .filter(row ->
                row != Stack.VITE
                    || files.has(directory, "index.html")
                    || runs(row, script)
                    || runsSeveral(manifest))
            .findFirst()
            .orElse(Stack.NODE);
    boolean bun = BunProjects.needsBun(manifest, files);
    if (stack == Stack.NODE && bun && BunProjects.server(manifest, files).isPresent()) {
      stack = Stack.BUN;
    }
    Workspace.Manager manager = workspace.manager();
    Optional<Integer> ownPort = Optional.empty();
    String start;
    if (stack.part == Stack.Part.FRONT
        && (script.isEmpty() || SERVES_A_BUILD.matcher(script).matches())) {
      start = ("npx --no -- " + stack.program + " " + stack.portOption).strip();
    } else if (name.isEmpty() && bun) {
      start =
          BunProjects.server(manifest, files)
              .map(file -> "bun " + ShellWords.quote("./" + file))
              .orElse("");
    } else if (name.isEmpty()) {
      start =
          entryPoint(manifest, stack, files)
              .map(file -> "node " + ShellWords.quote(file))
              .orElse("");
    } else if (stack.part == Stack.Part.FRONT && runsSeveral(manifest)) {
      // Its back end would take PORT, and the front end would not find it there.
      start = "unset PORT; " + manager.run() + name.get();
      ownPort = Optional.of(usualPort(directory, stack, files));
    } else {
      Matcher given = PORT_OPTION.matcher(script);
      boolean hasPort = given.find();
      ownPort =
          hasPort ? Optional.ofNullable(given.group(1)).map(Integer::valueOf) : Optional.empty();
      start =
          manager.run()
              + name.get()
              + Stream.of(Stack.values())
                  .filter(row -> !hasPort && !row.portOption.isEmpty() && runs(row, script))
                  .findFirst()
                  .map(row -> manager.beforeArguments() + " " + row.portOption)
                  .orElse("");
    }
    if (!start.isEmpty()) {
      start = start.replaceFirst("^(unset PORT; )?", "$1" + NodeBuilds.prefix(manifest));
    }
    boolean builds = name.isPresent() && NodeBuilds.isNeeded(manifest, name.get(), stack, files);
    String engines = manifest.text("engines", "node");
    String range = engines.isEmpty() ? workspace.root().text("engines", "node") : engines;
    RuntimeRequirement runtime =
        bun
            ? new RuntimeRequirement("bun", "")
            : RuntimeRequirement.of("node", directory, files, range);
    return new Project(directory, stack, workspace.setup(manifest, files), start, ownPort, runtime)
        .withSetup(
            List.of(),
            List.of(
                NodeBuilds.generatePrismaClient(manifest, files),
                builds ? NodeBuilds.command(manifest, manager, "build") : ""));
  }

  /** The first of the usual names, passing over a script that could not run in a sandbox. */
  static Optional<String> startScript(Manifest manifest) {
    List<String> names = SCRIPTS.stream().filter(each -> !manifest.script(each).isEmpty()).toList();
    return names.stream()
        .filter(name ->
            OFTEN_GLOBAL
                .matcher(manifest.script(name))
                .results()
                .allMatch(program -> manifest.dependencies().contains(program.group(1))))
        .findFirst()
        .or(() -> names.stream().findFirst());
  }

  /** True if the script that starts it starts several servers. */
  static boolean runsSeveral(Manifest manifest) {
    return startScript(manifest)
        .map(manifest::script)
        .filter(RUNS_SEVERAL.asPredicate())
        .isPresent();
  }

  /** Without an index.html, Vite serves only the scripts of another server's pages. */
  static boolean servesPages(Project project, ProjectFiles files) {
    return project.stack() == Stack.VITE
        ? files
            .firstOf(project.directory(), "index.html", "src/index.html", "client/index.html")
            .isPresent()
        : project.stack().part != Stack.Part.OTHER;
  }

  /** Where it listens when it is told nothing. */
  static int usualPort(String directory, Stack stack, ProjectFiles files) throws IOException {
    Matcher port =
        CONFIGURED_PORT.matcher(
            files.readText(directory, "vite.config.ts")
                + files.readText(directory, "vite.config.js"));
    return port.find() ? Integer.parseInt(port.group(1)) : stack.usualPort;
  }

  /** True if arguments added to the script would reach this stack's dev server. */
  private static boolean runs(Stack stack, String script) {
    String last =
        script
            .substring(Math.max(script.lastIndexOf('&'), script.lastIndexOf(';')) + 1)
            .strip()
            .replaceFirst("^(cross-env +)?(\\w+=\\S* +){0,20}", "")
            .replaceFirst("^bunx? +(--bun +)?(run +)?", "")
            .replaceFirst("^nuxi ", "nuxt ");
    return stack.part == Stack.Part.FRONT
        && last.matches(Pattern.quote(stack.program) + "( (?!build|optimize)[^|]*)?");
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

  private static Optional<String> entryPoint(Manifest manifest, Stack stack, ProjectFiles files) {
    return stack.isBack()
        ? files.firstOf(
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
            "src/app.js")
        : files.firstOf(manifest.directory(), "server.js");
  }
}
