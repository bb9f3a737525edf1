package dev.postern.agent.plan;

import dev.postern.agent.plan.ParallelScript.Part;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the two servers of a package that has scripts for a front end and for its back end. */
record FullStackPackages(Manifest manifest, Workspace workspace, ProjectFiles files) {
  private static final Pattern FRONT_SCRIPT = partScript("client|frontend|front|ui|web");
  private static final Pattern BACK_SCRIPT = partScript("server|backend|back|api");
  private static final Pattern SURELY_A_BACK_END =
      Pattern.compile("(backend|api|[:-]server|server[:-]dev)([:-]\\w+)?$");
  private static final Pattern RENDERS_ON_THE_SERVER =
      Pattern.compile("next|nuxt|nuxi|astro|vinxi|react-router");

  private static Pattern partScript(String words) {
    return Pattern.compile("((dev|start|serve)[:-]){0,2}(%s)([:-](dev|start))?".formatted(words));
  }

  /** {@code below} are the projects in the package's subdirectories. */
  Optional<AppFinder.Choice> choice(List<Project> below) throws JobFailure, IOException {
    Optional<String> name = StartScripts.of(manifest, files);
    Optional<ParallelScript> parallel =
        name.isEmpty()
            ? Optional.empty()
            : ParallelScript.of(manifest, name.get(), workspace.manager(), files);
    if (parallel.isPresent()) {
      List<Part> fronts = parallel.get().fronts();
      Optional<String> server = parallel.get().server(manifest);
      Optional<Part> back = parallel.get().parts().stream().filter(Part::isBack).findFirst();
      return fronts.size() == 1 && server.isPresent()
          ? both(fronts.getFirst(), new Part(server.get(), back.orElseThrow().programs()), below)
          : Optional.empty();
    }
    Optional<Part> front = first(name.stream(), FRONT_SCRIPT, /* front= */ true);
    Optional<Part> back = first(Stream.empty(), BACK_SCRIPT, /* front= */ false);
    if (back.isEmpty()) {
      back = first(Stream.of("dev", "start"), BACK_SCRIPT, /* front= */ false);
    }
    return front.isPresent() && back.isPresent() && needs(front.get(), back.get())
        ? both(front.get(), back.get(), below)
        : Optional.empty();
  }

  /** Of these scripts, and then of those whose names match, with the ones for development first. */
  private Optional<Part> first(Stream<String> preferred, Pattern names, boolean front)
      throws IOException {
    List<String> matching =
        manifest.scriptNames().stream().filter(names.asMatchPredicate()).toList();
    for (String name :
        Stream.of(
                preferred,
                matching.stream().filter(each -> each.contains("dev")),
                matching.stream())
            .flatMap(each -> each)
            .toList()) {
      Part part =
          new Part(
              NodeBuilds.command(manifest, workspace.manager(), name),
              PackageScripts.ofScript(manifest, name, files));
      if (front
          ? part.isFront() && !part.has(ScriptProgram.Kind.SERVER)
          : part.isBack()
              && !part.programs().getLast().servesFiles()
              && (part.has(ScriptProgram.Kind.COMPILER)
                  || !NodeBuilds.runsMissingOutput(part.programs().getLast(), files))) {
        return Optional.of(part);
      }
    }
    return Optional.empty();
  }

  /** A server script may also be one that only serves the front end's finished build. */
  private boolean needs(Part front, Part back) throws IOException {
    ScriptProgram program = devServer(front);
    return program.directory().equals(manifest.directory())
        && !RENDERS_ON_THE_SERVER.matcher(program.name()).matches()
        && (back.programs().getLast().name().equals("json-server")
            || DevServers.hasProxy(program, files)
            || (NodeProjects.framework(manifest).isPresent()
                && SURELY_A_BACK_END.matcher(back.command()).find()));
  }

  private static ScriptProgram devServer(Part front) {
    return front.programs().stream()
        .filter(program -> program.kind() == ScriptProgram.Kind.DEV_SERVER)
        .findFirst()
        .orElseThrow();
  }

  private Optional<AppFinder.Choice> both(Part front, Part back, List<Project> below)
      throws JobFailure, IOException {
    String here = manifest.directory();
    ScriptProgram devServer = devServer(front);
    if (!DevServers.hasPages(devServer, files)) {
      return Optional.empty();
    }
    if (!devServer.directory().equals(here) && !back.directory().equals(here)) {
      Optional<Project> server = at(back.directory(), below).filter(each -> each.stack().isBack());
      return at(devServer.directory(), below)
          .filter(_ -> server.isPresent() && !back.command().contains("&&"))
          .map(pages -> new AppFinder.Choice(pages, server));
    }
    Project whole = NodeProjects.installed(manifest, workspace, files);

    Optional<Project> pages =
        devServer.directory().equals(here)
            ? Optional.of(
                new Project(
                    here,
                    whole.stack().part == Stack.Part.FRONT ? whole.stack() : Stack.DEV_SERVER,
                    whole.setup(),
                    // Its settings may name its own port, and read PORT for the back end's.
                    "unset PORT; " + front.command(),
                    Optional.of(DevServers.port(devServer, files)),
                    whole.runtime()))
            : at(devServer.directory(), below);
    List<String> installs =
        at(back.directory(), below)
            .filter(inner -> !inner.setup().isEmpty())
            .map(inner -> Workspace.commandIn(inner.directory(), here, inner.setup()))
            .stream()
            .toList();
    Project server =
        new Project(
            here,
            NodeProjects.framework(manifest).orElse(Stack.NODE_SERVER),
            whole.setup(),
            back.command(),
            Optional.empty(),
            whole.runtime());
    return pages.map(
        each -> new AppFinder.Choice(each, Optional.of(server.withSetup(List.of(), installs))));
  }

  private static Optional<Project> at(String directory, List<Project> below) {
    return below.stream()
        .filter(each -> each.isJavaScript() && each.directory().equals(directory))
        .findFirst();
  }
}
