package dev.postern.agent.plan;

import static dev.postern.agent.compose.SourcePaths.isWithin;

import dev.postern.agent.plan.AssetSteps.Action;
import dev.postern.agent.plan.AssetSteps.Build;
import dev.postern.agent.plan.AssetSteps.Copy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Decides which of a recipe's builds and copies a server needs.
 *
 * @param embedded the patterns of a Go program's //go:embed lines
 * @param lacking the embedded paths that git lacks
 */
record AssetNeeds(
    Project server,
    Optional<GoProgram> program,
    List<String> embedded,
    List<String> lacking,
    ProjectFiles files) {
  static AssetNeeds of(Project server, ProjectFiles files) throws IOException {
    Optional<GoProgram> program =
        server.stack() == Stack.GO
            ? GoProgram.of(GoModule.read(server.directory(), files), files)
            : Optional.empty();
    List<String> embedded = program.map(GoProgram::embedded).orElse(List.of());
    List<String> lacking = new ArrayList<>();
    for (String pattern : embedded) {
      if (BuiltFiles.lacks(pattern, files)) {
        lacking.add(BuiltFiles.fixedPart(pattern));
      }
    }
    return new AssetNeeds(server, program, embedded, lacking, files);
  }

  static List<AssetPackage> packagesOf(List<Action> actions) {
    return actions.stream()
        .filter(Build.class::isInstance)
        .map(action -> ((Build) action).where())
        .distinct()
        .toList();
  }

  /** The deepest of the packages that holds what a copy takes. */
  static Optional<AssetPackage> owner(Action action, List<AssetPackage> packages) {
    return packages.stream()
        .filter(each -> action instanceof Copy copy && isWithin(copy.source(), each.directory()))
        .max(Comparator.comparingInt(each -> each.directory().length()));
  }

  private static List<Copy> copiesFrom(AssetPackage where, List<Action> all) {
    List<AssetPackage> packages = packagesOf(all);
    return all.stream()
        .filter(action -> owner(action, packages).filter(where::equals).isPresent())
        .map(Copy.class::cast)
        .toList();
  }

  /**
   * False for a package that something else serves, or that its own dev server is left to serve.
   */
  boolean isServed(AssetPackage where, List<Action> all, Recipe recipe) throws IOException {
    String directory = where.directory();
    boolean isCopied = !copiesFrom(where, all).isEmpty();
    if (!AssetPackage.maySupply(server.directory(), directory)) {
      return false;
    }
    if (program.isPresent()) {
      String output = ProjectFiles.relative(ProjectFiles.parent(directory), where.output());
      return (recipe.ofImage() && !where.project().stack().name().matches("NEXT|NUXT"))
          || copiesFrom(where, all).stream()
              .anyMatch(copy -> !copy.target().matches(".*(nginx|html).*"))
          || !where.hasPages(files)
          || !where.outputsElsewhere().isEmpty()
          || embedded.stream().anyMatch(path -> isWithin(path, where.output()))
          || program.get().mentions(output);
    }
    if (server.isJavaScript()) {
      boolean isClient =
          where.project().stack().part == Stack.Part.FRONT
              || NodeBuilds.isBundled(where.manifest());
      if (!isClient
          || where.project().stack().isBack()
          || directory.equals(server.directory())
          || !isWithin(directory, server.directory())) {
        return false;
      }
    }
    return where.hasPages(files)
        ? recipe.ofImage() && isCopied && !(where.namesABackEnd(files) && isUsual(directory))
        : isWithin(directory, server.directory()) || isCopied;
  }

  static boolean isUsual(String directory) {
    return directory.isEmpty()
        || AppFinder.FRONT_NAMES.contains(directory.substring(directory.lastIndexOf('/') + 1));
  }

  /** What is committed is used as it is, as go build uses it. */
  boolean isCommitted(AssetPackage where, List<Action> all) throws IOException {
    boolean committed = BuiltFiles.hasPages(where.output(), files);
    for (Copy copy : copiesFrom(where, all)) {
      committed |= !files.has("", copy.source()) && BuiltFiles.hasPages(copy.target(), files);
    }
    return lacking.isEmpty()
        && (committed || embedded.stream().anyMatch(path -> isWithin(path, where.output())));
  }

  boolean isNeeded(Copy copy, List<AssetPackage> built, List<Action> all, List<Action> actions) {
    String source = copy.source();
    if (isWithin(source, copy.target())
        || isWithin(copy.target(), source)
        || copy.target().contains("node_modules")) {
      return false;
    }
    if (files.has("", BuiltFiles.fixedPart(source))
        && !source.matches("(.*/)?(dist|build|out)|.*\\*.*/dist/.*")) {
      return lacking.stream().anyMatch(path -> isWithin(copy.target(), path));
    }
    Optional<AssetPackage> from = owner(copy, packagesOf(all)).filter(built::contains);
    // An image may send the output elsewhere, by a setting that is left out here.
    boolean isWritten =
        from.filter(
                its -> its.outputsElsewhere().isEmpty() || isWithin(its.output(), its.directory()))
            .isPresent();
    return (from.isPresent() && source.contains("node_modules/"))
        || ((isWritten
                || actions.stream()
                    .anyMatch(
                        each -> each instanceof Copy earlier && isWithin(source, earlier.target())))
            && source.matches(
                "(.*/)?("
                    + BuiltFiles.OUTPUT
                    + "|dist/[\\w-]+/browser|build/client|[^/]*\\.(css|js|html))|.+/dist/.*"));
  }

  /**
   * True if git has a bundler's output among what the program embeds, and an image of that alone.
   */
  boolean embedsAFrontEnd() throws IOException {
    boolean found = false;
    for (String pattern : embedded) {
      found |=
          files.find(BuiltFiles.fixedPart(pattern), ".js", 3).stream()
              .anyMatch(file -> file.matches(".*/(assets/index|js/(app|main))[^/]*"));
    }
    return found
        && program.filter(its -> its.recipes().stream().anyMatch(Recipe::ofImage)).isPresent();
  }
}
