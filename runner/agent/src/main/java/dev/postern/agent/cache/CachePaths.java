package dev.postern.agent.cache;

import dev.postern.agent.app.Application;
import dev.postern.proto.agent.CachePart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where in the workspace each part of a cache lives. Nothing else is ever saved or restored. */
record CachePaths(Path workspace, Set<String> projects) {
  /** The files that decide what setup installs, and how Vite bundles that. */
  static final Pattern DECIDING =
      Pattern.compile(
          "(?!(.*/)?node_modules/)(.*/)?(package(-lock)?\\.json|npm-shrinkwrap\\.json|pnpm-(lock|workspace)\\.yaml|yarn\\.lock"
              + "|\\.npmrc|\\.yarnrc(\\.yml)?|\\.pnpmfile\\.cjs|patches/.*|requirements[^/]*\\.(txt|in)|requirements/.*|constraints\\.txt|pyproject\\.toml|setup\\.(py|cfg)"
              + "|(uv|poetry|pdm|Pipfile)\\.lock|Pipfile|\\.python-version|[\\w.-]+[_-]requirements\\.txt|manage\\.py|bun\\.lockb?|bunfig\\.toml|go\\.(mod|sum|work|work\\.sum)"
              + "|(vite|astro|svelte|nuxt)\\.config\\.[cm]?[jt]s"
              + "|pom\\.xml|\\.mvn/(extensions\\.xml|maven\\.config)|(maven|gradle)-wrapper\\.properties"
              + "|[^/]+\\.gradle(\\.kts)?|gradle\\.(properties|lockfile)|[^/]+\\.versions\\.toml|[^/]+\\.prisma|\\.gitmodules)");

  private static final int MAX_PROJECTS = 1000;

  static CachePaths of(Path workspace, Set<String> decidingFiles) {
    return new CachePaths(
        workspace,
        decidingFiles.stream()
            .map(file -> "source/" + file.replaceFirst("(requirements/|patches/)?[^/]*$", ""))
            .distinct()
            .limit(MAX_PROJECTS)
            .collect(Collectors.toCollection(TreeSet::new)));
  }

  /**
   * Relative to the workspace. Of Next.js, only what it compiled: the rest of its cache holds
   * answers that it fetched.
   */
  List<String> of(CachePart part) {
    return switch (part) {
      case CACHE_PART_INSTALLED -> inProjects("node_modules", ".venv");
      case CACHE_PART_BUILDS ->
          Stream.concat(
                  inProjects(
                      ".next/cache/webpack",
                      ".next/dev/cache/webpack",
                      ".next/dev/cache/turbopack",
                      ".angular/cache")
                      .stream(),
                  Stream.of(Application.NODE_COMPILE_CACHE))
              .toList();
      case CACHE_PART_DOWNLOADS ->
          Stream.of(
                  ".npm/_cacache",
                  ".local/share/pnpm/store",
                  ".cache/pnpm",
                  ".cache/yarn",
                  ".yarn/berry/cache",
                  ".cache/pip",
                  ".cache/uv",
                  ".bun/install/cache",
                  ".m2/repository",
                  ".m2/wrapper",
                  ".gradle/caches/modules-2",
                  ".gradle/wrapper",
                  "go/pkg/mod/cache/download",
                  // Compiled, but by content and not compressed, so the search finds a secret here.
                  ".cache/go-build")
              .map(path -> "home/" + path)
              .toList();
      case CACHE_PART_UNSPECIFIED, UNRECOGNIZED -> List.of();
    };
  }

  /** True if uv has fetched an interpreter, which no part holds. */
  boolean hasFetchedPython() {
    return Files.exists(
        workspace.resolve("home/.local/share/uv/python"), LinkOption.NOFOLLOW_LINKS);
  }

  List<String> installed() {
    return of(CachePart.CACHE_PART_INSTALLED);
  }

  private List<String> inProjects(String... names) {
    return projects.stream()
        .flatMap(project -> Stream.of(names).map(name -> project + name))
        .toList();
  }

  List<String> existing(CachePart part) {
    return of(part).stream().filter(location -> isPlainDirectory(workspace, location)).toList();
  }

  /** True if it is one, and no link leads to it. */
  static boolean isPlainDirectory(Path base, String location) {
    Path path = Path.of(location);
    return IntStream.rangeClosed(1, path.getNameCount())
        .allMatch(parts ->
            Files.isDirectory(base.resolve(path.subpath(0, parts)), LinkOption.NOFOLLOW_LINKS));
  }

  /**
   * Moves a directory to its place, unless the commit has something there, or a link on the way.
   */
  boolean moveIn(Path unpacked, String location) throws IOException {
    Path path = Path.of(location);
    if (!isPlainDirectory(unpacked, location)
        || Files.exists(workspace.resolve(location), LinkOption.NOFOLLOW_LINKS)) {
      return false;
    }
    for (int parts = 1; parts < path.getNameCount(); parts++) {
      Path parent = workspace.resolve(path.subpath(0, parts));
      if (!Files.exists(parent, LinkOption.NOFOLLOW_LINKS)) {
        Files.createDirectory(parent);
      } else if (!Files.isDirectory(parent, LinkOption.NOFOLLOW_LINKS)) {
        return false;
      }
    }
    Files.move(unpacked.resolve(location), workspace.resolve(location));
    return true;
  }
}
