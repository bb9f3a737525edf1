package dev.postern.agent.plan;

import dev.postern.agent.plan.ScriptProgram.Kind;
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
  private static final Pattern SERVES_A_BUILD =
      Pattern.compile(
          "(next|nuxt|vinxi) start.*|(vite|astro|nuxt) preview.*|(react-router-serve|serve|http-server|sirv) .*|node \\.output.*");
  private static final Pattern PORT_OPTION = Pattern.compile("(?:--port|-p)[ =](\\d{2,5})?");
  private static final Pattern NODEMON =
      Pattern.compile("nodemon((?: \\w[\\w./-]*| \\.[\\w./-]*)?)");
  private static final Set<String> OTHER_SERVERS =
      Set.of(
          "socket.io",
          "h3",
          "restana",
          "connect",
          "@tinyhttp/app",
          "apollo-server",
          "graphql-yoga",
          "@trpc/server",
          "@strapi/strapi",
          "@loopback/rest",
          "egg",
          "json-server");

  private NodeProjects() {}

  /** With its dependencies installed, and no start yet. */
  static Project installed(Manifest manifest, Workspace workspace, ProjectFiles files)
      throws IOException {
    String directory = manifest.directory();
    boolean bun = BunProjects.needsBun(manifest, files);
    Stack stack = stack(manifest, files);
    if (stack == Stack.NODE && bun && BunProjects.server(manifest, files).isPresent()) {
      stack = Stack.BUN;
    }
    String engines = manifest.text("engines", "node");
    String range = engines.isEmpty() ? workspace.root().text("engines", "node") : engines;
    RuntimeRequirement runtime =
        bun
            ? new RuntimeRequirement("bun", "")
            : RuntimeRequirement.of("node", directory, files, range);
    return new Project(
            directory, stack, workspace.setup(manifest, files), "", Optional.empty(), runtime)
        .withSetup(List.of(), List.of(NodeBuilds.generatePrismaClient(manifest, files)));
  }

  private static Stack stack(Manifest manifest, ProjectFiles files) throws IOException {
    String script = StartScripts.of(manifest, files).map(manifest::script).orElse("");
    Set<String> dependencies = manifest.dependencies();
    // Libraries have Vite too, for their builds and tests.
    boolean servedByVite =
        runs(Stack.VITE, script)
            || (dependencies.contains("vite")
                && (files.has(manifest.directory(), "index.html")
                    || (StartScripts.runsSeveral(manifest, files)
                        && !files.find(manifest.directory(), "/index.html", 3).isEmpty())));
    Optional<Stack> known =
        Stream.of(Stack.values())
            .filter(row -> row.part == Stack.Part.FRONT)
            .filter(row -> row == Stack.VITE ? servedByVite : dependencies.contains(row.dependency))
            .findFirst()
            .or(() -> framework(manifest));
    if (known.isPresent()) {
      return known.get();
    }
    return hasOwnPages(manifest, files) ? Stack.DEV_SERVER : Stack.NODE;
  }

  /** At the root, such a dev server may serve only the scripts of another language's server. */
  private static boolean hasOwnPages(Manifest manifest, ProjectFiles files) throws IOException {
    Optional<String> name =
        StartScripts.of(manifest, files).filter(_ -> !manifest.directory().isEmpty());
    for (ScriptProgram program : PackageScripts.ofScript(manifest, name.orElse(""), files)) {
      if (program.kind() == Kind.DEV_SERVER
          && program.directory().equals(manifest.directory())
          && DevServers.hasPages(program, files)) {
        return true;
      }
    }
    return false;
  }

  /** That of its server. */
  static Optional<Stack> framework(Manifest manifest) {
    Set<String> dependencies = manifest.dependencies();
    return Stream.of(Stack.values())
        .filter(row ->
            row == Stack.NODE_SERVER
                ? OTHER_SERVERS.stream()
                    .anyMatch(name -> !manifest.text("dependencies", name).isEmpty())
                : row.part == Stack.Part.NODE_BACK && dependencies.contains(row.dependency))
        .findFirst();
  }

  static Project read(Manifest manifest, Workspace workspace, ProjectFiles files)
      throws IOException {
    Project project =
        started(installed(manifest, workspace, files), manifest, workspace.manager(), files);
    return project.withSetup(List.of(), NodeBuilds.before(project, manifest, workspace, files));
  }

  private static Project started(
      Project project, Manifest manifest, Workspace.Manager manager, ProjectFiles files)
      throws IOException {
    Stack stack = project.stack();
    Optional<String> name = StartScripts.of(manifest, files);
    String script = name.map(manifest::script).orElse("");
    if (stack.part == Stack.Part.FRONT
        && !stack.program.isEmpty()
        && (name.isEmpty()
            || SERVES_A_BUILD.matcher(script).matches()
            || StartScripts.needsMore(manifest, name.get(), files))) {
      return project.withStart(
          (NodeBuilds.prefix(manifest) + ProjectTools.NPX + stack.program + " " + stack.portOption)
              .strip());
    }
    if (name.isEmpty()) {
      return project.withStart(
          project.runtime().family().equals("bun")
              ? BunProjects.server(manifest, files)
                  .map(file -> "bun " + ShellWords.quote("./" + file))
                  .orElse("")
              : EntryPoints.of(manifest, stack, files)
                  .map(file -> NodeBuilds.prefix(manifest) + "node " + ShellWords.quote(file))
                  .orElse(""));
    }
    Matcher nodemon = NODEMON.matcher(script);
    if (nodemon.matches() && !manifest.dependencies().contains("nodemon")) {
      // Its authors have nodemon installed globally.
      return project.withStart("node" + (nodemon.group(1).isEmpty() ? " ." : nodemon.group(1)));
    }
    Optional<String> afterItsBuilds =
        ParallelScript.of(manifest, name.get(), manager, files)
            .filter(parallel -> parallel.fronts().isEmpty())
            .flatMap(parallel -> parallel.server(manifest));
    if (afterItsBuilds.isPresent()) {
      return project.withStart(afterItsBuilds.get());
    }
    String run = NodeBuilds.command(manifest, manager, name.get());
    List<ScriptProgram> programs = PackageScripts.ofScript(manifest, name.get(), files);
    Optional<ScriptProgram> devServer =
        programs.stream().filter(program -> program.kind() == Kind.DEV_SERVER).findFirst();
    if ((StartScripts.runsSeveral(manifest, files) || stack == Stack.DEV_SERVER)
        && (stack.part == Stack.Part.FRONT
            || (devServer.isPresent() && DevServers.hasPages(devServer.get(), files)))) {
      // Its back end would take PORT, and the front end would not find it there.
      int port =
          devServer.isPresent()
              ? DevServers.port(devServer.get(), files)
              : usualPort(manifest.directory(), stack, files);
      return project.withStart("unset PORT; " + run, Optional.of(port));
    }
    Matcher given = PORT_OPTION.matcher(script);
    if (given.find()) {
      return project.withStart(run, Optional.ofNullable(given.group(1)).map(Integer::valueOf));
    }
    return project.withStart(
        run
            + Stream.of(Stack.values())
                .filter(row -> !row.portOption.isEmpty() && runs(row, script))
                .findFirst()
                .map(row -> manager.beforeArguments() + " " + row.portOption)
                .orElse(""));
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
    return DevServers.configuredPort(directory, files).orElse(stack.usualPort);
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
}
