package dev.postern.agent.plan;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The installs of JavaScript packages that a project's image, CI and instructions name. Detection
 * is never more lenient than these, since a branch must fail as it would elsewhere.
 */
record OwnInstalls(List<String> commands) {
  private static final Pattern WARNS =
      Pattern.compile("(?i)\\b(never|avoid|not|don.t|if|unless)\\b.*npm ");
  private static final List<String> FILES =
      List.of(
          "Dockerfile", "vercel.json", "netlify.toml", "README.md", "readme.md", "CONTRIBUTING.md");
  private static final int MAX_FILES = 20;
  private static final Pattern INSTALL =
      Pattern.compile(
          "(?m)(?<![\\w-])(?:(?:npm (?:ci|clean-install|install|i)|pnpm (?:install|i)|yarn install)|yarn(?= --|\\s*+$| &&))"
              + "(?: --[\\w=-]++){0,6}+(?! +[\\w@.-])(?![\\w:-])");

  /** Those of this directory's own files. */
  static OwnInstalls in(String directory, ProjectFiles files) throws IOException {
    return read(FILES.stream().map(name -> ProjectFiles.join(directory, name)).toList(), files);
  }

  /** Those of the repository's root too, which may be meant for another package. */
  static OwnInstalls around(String directory, ProjectFiles files) throws IOException {
    Set<String> paths = new LinkedHashSet<>();
    FILES.forEach(name -> paths.add(ProjectFiles.join(directory, name)));
    paths.addAll(FILES);
    paths.add(".gitlab-ci.yml");
    for (String place : List.of(directory, "", "docker")) {
      files.find(place, "", 1).stream()
          .filter(path -> path.contains("Dockerfile"))
          .limit(MAX_FILES)
          .forEach(paths::add);
    }
    files.find(".github/workflows", "ml", 1).stream().limit(MAX_FILES).forEach(paths::add);
    return read(List.copyOf(paths), files);
  }

  private static OwnInstalls read(List<String> paths, ProjectFiles files) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String path : paths) {
      // What is left of a command in JSON, or over several lines, reads as a plain one.
      files
          .readText("", path)
          .replaceAll(" ?\\\\[ \\t]*+\\R\\s*+|\" *+, *+\"", " ")
          .replace("npm ci || ", "")
          .replaceAll("\\bnpm((?: --[\\w=-]++){1,5}) ci\\b", "npm ci$1")
          .lines()
          .filter(line ->
              !line.stripLeading().startsWith("#")
                  && !(path.endsWith(".md") && WARNS.matcher(line).find()))
          .forEach(line -> text.append(line).append('\n'));
    }
    return new OwnInstalls(
        INSTALL
            .matcher(text)
            .results()
            .limit(100)
            .map(MatchResult::group)
            .filter(command -> !command.contains("--global"))
            .toList());
  }

  /** The program of the first that is among these. */
  Optional<String> manager(List<String> names) {
    return commands.stream()
        .map(command -> command.replaceFirst(" .*", ""))
        .filter(names::contains)
        .findFirst();
  }

  /** With a space before it, the option by which npm passes over conflicts of peer dependencies. */
  String peerOption() {
    return commands.stream()
        .filter(command -> command.startsWith("npm "))
        .flatMap(command ->
            List.of(" --legacy-peer-deps", " --force").stream()
                .filter(option -> (command + " ").contains(option + " ")))
        .findFirst()
        .orElse("");
  }

  /** True if the project installs its packages, and never insists on a lock file. */
  boolean acceptsAStaleLock() {
    return !commands.isEmpty()
        && commands.stream()
            .noneMatch(command ->
                command.matches("npm (ci|clean-install).*|.*--(frozen-lockfile|immutable).*"));
  }
}
