package dev.postern.agent.plan;

import static dev.postern.agent.compose.SourcePaths.isWithin;

import dev.postern.agent.plan.AssetSteps.Action;
import dev.postern.agent.plan.AssetSteps.Build;
import dev.postern.agent.plan.AssetSteps.Compile;
import dev.postern.agent.plan.AssetSteps.Copy;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Collects the steps that make one server's assets. */
final class AssetPlan {
  private static final int MAX_PACKAGES = 30;

  private final Project server;
  private final AssetNeeds needs;
  private final Workspaces workspaces;
  private final ProjectFiles files;
  private final List<Action> actions = new ArrayList<>();
  private final Set<String> taken = new HashSet<>();

  AssetPlan(Project server, Workspaces workspaces, ProjectFiles files) throws IOException {
    this.server = server;
    this.workspaces = workspaces;
    this.files = files;
    this.needs = AssetNeeds.of(server, files);
  }

  /** The directories of the packages that only serve this server, whether or not they are built. */
  Set<String> taken() {
    return taken;
  }

  /** Takes the steps of the first recipe that builds anything for the server. */
  void followRecipes() throws JobFailure, IOException {
    List<Recipe> recipes =
        needs.program().isPresent()
            ? needs.program().get().recipes()
            : server.stack().part == Stack.Part.PYTHON_BACK
                ? Recipes.of(server.directory(), files)
                : Recipes.ofImage(server.directory(), files);
    for (Recipe recipe : recipes) {
      List<Action> all = withImpliedBuilds(AssetSteps.of(recipe, workspaces, files), recipe);
      List<AssetPackage> built = new ArrayList<>();
      for (AssetPackage each : AssetNeeds.packagesOf(all)) {
        if (needs.isServed(each, all, recipe)) {
          take(each);
          // An image that builds it again ships the sources' result, whatever git has.
          if (recipe.ofImage() || !needs.isCommitted(each, all)) {
            built.add(each);
          }
        }
      }
      for (Action action : all) {
        if (switch (action) {
          case Build build -> !build.command().isEmpty() && built.contains(build.where());
          case Compile _ -> !server.isJavaScript();
          case Copy copy -> needs.isNeeded(copy, built, all, actions);
        }) {
          AssetNeeds.owner(action, built)
              .ifPresent(its -> actions.add(new Build(its, its.directory(), "")));
          actions.add(action);
        }
      }
      if (!actions.isEmpty()) {
        return;
      }
    }
  }

  /** An image that copies a package's output has built it, if only in a way that was not read. */
  private List<Action> withImpliedBuilds(List<Action> read, Recipe recipe)
      throws JobFailure, IOException {
    List<Action> all = new ArrayList<>();
    for (Action action : read) {
      if (action instanceof Copy copy
          && recipe.ofImage()
          && copy.source().matches("(.*/)?(dist|build|out)")) {
        Optional<AssetPackage> its =
            AssetPackage.at(ProjectFiles.parent(copy.source()), workspaces, files);
        if (its.isPresent()
            && read.stream()
                .noneMatch(each ->
                    each instanceof Build build
                        && !build.command().isEmpty()
                        && build.where().equals(its.get()))) {
          its.get()
              .usualBuild(files)
              .forEach(command -> all.add(new Build(its.get(), its.get().directory(), command)));
        }
      }
      all.add(action);
    }
    return all;
  }

  /** Builds a package in the usual way, unless a recipe has said how. */
  void build(AssetPackage where) throws IOException {
    take(where);
    if (!isBuilt(where) && !needs.isCommitted(where, List.of())) {
      List<String> commands = where.usualBuild(files);
      commands.forEach(command -> actions.add(new Build(where, where.directory(), command)));
      // A server may serve what is merely installed.
      if (where.manifest().json().has("dependencies")
          && (needs.program().isEmpty()
              || needs.program().get().mentions("node_modules")
              || !needs.lacking().isEmpty()
              || !where.manifest().script("postinstall").isEmpty())) {
        actions.add(new Build(where, where.directory(), ""));
      }
    }
  }

  private boolean isBuilt(AssetPackage where) {
    return actions.stream()
        .anyMatch(each ->
            each instanceof Build build
                && !build.command().isEmpty()
                && build.where().equals(where));
  }

  private void take(AssetPackage where) {
    taken.add(where.directory());
    taken.add(where.workspace().root().directory());
  }

  /** Builds the packages that write into the server's directories, and what it embeds. */
  void addUnlisted() throws JobFailure, IOException {
    List<AssetPackage> packages = nearby();
    for (AssetPackage each : packages) {
      boolean writesHere = false;
      for (String path : each.outputsElsewhere()) {
        writesHere |=
            isWithin(path, server.directory())
                && !isWithin(path, each.directory())
                && isMissing(path);
      }
      if ((writesHere
              && (needs.program().isPresent()
                  || !each.hasPages(files)
                  || !each.namesABackEnd(files)))
          || (each.writesAManifest(files) && isWithin(each.directory(), server.directory()))
          || needs.embedded().stream().anyMatch(path -> isWithin(path, each.output()))) {
        build(each);
      }
    }
    for (String path : needs.lacking()) {
      fill(path, packages);
    }
    // Beside a server that has its own pages, another front end is the project's site or the like.
    if (taken.isEmpty()
        ? needs.embedsAFrontEnd()
        : needs.program().isPresent()
            && packages.stream()
                .anyMatch(each -> taken.contains(each.directory()) && each.hasPages(files))) {
      packages.stream()
          .filter(each ->
              AssetNeeds.isUsual(each.directory()) && !files.has(each.directory(), "Dockerfile"))
          .forEach(this::take);
    }
  }

  /** A file such as app.tmp.css only leads to app.css. */
  private boolean isMissing(String output) {
    return !files.has("", output)
        && !files.has("", output.replaceFirst("\\.(?!min\\.)\\w+(\\.\\w+)$", "$1"));
  }

  /** Finds the package that makes an embedded path, builds it, and copies its output there. */
  private void fill(String path, List<AssetPackage> packages) throws IOException {
    String folder =
        path.replaceFirst("(^|/)(dist|build|out)/.*", "$1$2").replaceFirst("/index\\.html$", "");
    if (folder.matches(".*\\.(?!css$|js$|json$|html$)\\w+")
        || actions.stream()
            .anyMatch(each ->
                each instanceof Copy copy
                    && (isWithin(path, copy.target()) || isWithin(copy.target(), path)))) {
      return;
    }
    Optional<AssetPackage> found =
        packages.stream()
            .filter(each ->
                isBuilt(each)
                    || !each.usualBuild(files).isEmpty()
                    || each.scriptFor(folder).isPresent())
            .min(
                Comparator.comparing((AssetPackage each) ->
                        !writes(each, folder) && each.scriptFor(folder).isEmpty())
                    .thenComparing(each -> !isBuilt(each))
                    .thenComparing(
                        each -> each.directory().isEmpty() || !isWithin(folder, each.directory()))
                    .thenComparing(each -> !each.hasPages(files))
                    .thenComparing(each -> !AssetNeeds.isUsual(each.directory())));
    if (found.isEmpty()
        || (!isBuilt(found.get()) && actions.stream().anyMatch(Compile.class::isInstance))) {
      return;
    }
    AssetPackage where = found.get();
    Optional<String> script = where.scriptFor(folder);
    if (script.isPresent()
        && actions.stream()
            .noneMatch(each ->
                each instanceof Build build && build.command().contains(where.run(script.get())))) {
      actions.add(new Build(where, where.directory(), where.run(script.get())));
    }
    build(where);
    if (script.isEmpty()
        && !writes(where, folder)
        && where.hasPages(files)
        && where.outputsElsewhere().isEmpty()
        && !(isWithin(folder, where.directory()) && !where.output().matches("(.*/)?dist"))
        && folder.matches("([\\w./-]*/)?" + BuiltFiles.OUTPUT)
        && where.output().matches("\\w[\\w./-]*")) {
      actions.add(
          new Copy(where.output(), folder, /* isDirectory= */ true, /* overwrites= */ true));
    }
  }

  private static boolean writes(AssetPackage where, String folder) {
    return isWithin(folder, where.output())
        || isWithin(where.output(), folder)
        || where.outputsElsewhere().stream()
            .anyMatch(path -> isWithin(folder, path) || isWithin(path, folder));
  }

  /** The packages in and beside the server's directory. */
  private List<AssetPackage> nearby() throws JobFailure, IOException {
    Set<String> manifests = new LinkedHashSet<>(files.find(server.directory(), "/package.json", 4));
    manifests.addAll(files.find(ProjectFiles.parent(server.directory()), "/package.json", 3));
    List<AssetPackage> packages = new ArrayList<>();
    for (String manifest : manifests.stream().limit(MAX_PACKAGES).toList()) {
      String directory = ProjectFiles.parent(manifest);
      if (AssetPackage.maySupply(server.directory(), directory)) {
        try {
          AssetPackage.at(directory, workspaces, files).ifPresent(packages::add);
        } catch (JobFailure _) {
          // A template's package.json need not be JSON, and nothing says that this one is needed.
        }
      }
    }
    return packages;
  }

  List<String> commands() {
    return AssetCommands.of(actions, server.directory(), files);
  }
}
