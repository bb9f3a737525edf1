package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.agent.compose.Dockerfile;
import dev.postern.agent.compose.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a Python project itself says about how it is started.
 *
 * @param deployed the web line of its Procfile and the command of its image, where it has them
 * @param lines those, and then the lines of its scripts and its README, the most trusted first
 */
record PythonInstructions(List<String> deployed, List<String> lines) {
  private static final int MAX_LINES = 5000;
  private static final int MAX_LINE = 500;
  private static final int MAX_SCRIPTS = 20;
  private static final int MAX_ARGUMENTS = 20;
  private static final int MAX_MATCHES = 50;
  private static final List<String> FILES =
      List.of(
          "Dockerfile",
          "docker/Dockerfile",
          "Makefile",
          "justfile",
          "README.md",
          "README.rst",
          "readme.md",
          "docker-compose.yml",
          "compose.yaml",
          "render.yaml",
          ".env.example");
  private static final Pattern LAUNCHER =
      Pattern.compile(
          "(.*/)?(python[\\d.]*|\\w*sh|[\\w-]+\\.sh|tini|dumb-init|uv|poetry|pipenv|run|exec)|-.*|\\w+=.*");
  private static final Pattern STARTS =
      Pattern.compile("(.*/)?(docker[_-])?(entrypoint|start|run|boot|serve|dev)[\\w-]*\\.sh");

  static PythonInstructions at(String directory, ProjectFiles files) throws IOException {
    Dockerfile image = Dockerfile.parse(files.readText(directory, "Dockerfile"));
    List<String> deployed =
        Stream.concat(
                files
                    .readText(directory, "Procfile")
                    .lines()
                    .filter(line -> line.startsWith("web:"))
                    .map(line -> line.substring("web:".length())),
                Stream.of(
                    Stream.concat(
                            image.command("ENTRYPOINT").stream(), image.command("CMD").stream())
                        .collect(Collectors.joining(" "))
                        .replaceFirst("^sh -c ", "")))
            .map(line -> Ascii.truncate(line.strip(), MAX_LINE, ""))
            .filter(line -> !line.isEmpty())
            .toList();
    List<String> texts = new ArrayList<>(List.of(files.readText(directory, ".flaskenv")));
    texts.addAll(deployed);
    for (String script :
        files.find(directory, ".sh", 2).stream()
            .filter(STARTS.asMatchPredicate())
            .limit(MAX_SCRIPTS)
            .toList()) {
      texts.add(files.readText("", script));
    }
    for (String name : FILES) {
      texts.add(files.readText(directory, name));
    }
    return new PythonInstructions(
        deployed,
        texts.stream()
            .flatMap(text -> text.replaceAll("\\\\\\R", " ").lines())
            .filter(line -> !line.stripLeading().startsWith("#"))
            .limit(MAX_LINES)
            // A command in JSON then reads like any other.
            .map(line -> Ascii.truncate(line, MAX_LINE, "").replaceAll("\", *\"", " "))
            .toList());
  }

  /** What follows the program, or the file, in a deployed command. Empty if none runs it. */
  Optional<List<String>> deployedArguments(String program) {
    for (String line : deployed) {
      for (Words.Command command : Words.commands(line).orElse(List.of())) {
        List<String> words =
            command.words().stream().dropWhile(LAUNCHER.asMatchPredicate()).toList();
        if (!words.isEmpty() && ("/" + words.getFirst()).endsWith("/" + program)) {
          return Optional.of(words.stream().skip(1).limit(MAX_ARGUMENTS).toList());
        }
      }
    }
    return Optional.empty();
  }

  List<MatchResult> find(Pattern pattern) {
    return lines.stream()
        .flatMap(line -> pattern.matcher(line).results())
        .limit(MAX_MATCHES)
        .toList();
  }
}
