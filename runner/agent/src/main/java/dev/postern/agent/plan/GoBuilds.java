package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a Go module needs beyond go build. Each result is empty, or ends with a space. */
final class GoBuilds {
  private static final Pattern TEMPL = Pattern.compile("([\\w.]+/a-h/templ) (v[\\w.+-]+)");
  private static final Pattern SQLITE_TAG =
      Pattern.compile("\\b(?:sqlite_|(?=fts5))(fts5|foreign_keys|math_functions)\\b");
  private static final Pattern EMBEDDED_FILE =
      Pattern.compile("(?m)^//go:embed +(\\w[\\w/-]*\\.[\\w.]+)\\s");

  private GoBuilds() {}

  /** Without the tag, the program builds and then fails at its first query. */
  static String tags(String directory, ProjectFiles files) throws IOException {
    String tags =
        SQLITE_TAG
            .matcher(recipes(directory, files))
            .results()
            .map(found -> "sqlite_" + found.group(1))
            .distinct()
            .collect(Collectors.joining(","));
    return tags.isEmpty() ? "" : "-tags " + tags + " ";
  }

  /** The files that say how the project builds itself. */
  private static String recipes(String directory, ProjectFiles files) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String name :
        List.of(
            "Makefile",
            "makefile",
            "Dockerfile",
            "justfile",
            "Taskfile.yml",
            ".goreleaser.yml",
            ".goreleaser.yaml")) {
      text.append(files.readText(directory, name)).append('\n');
    }
    return text.toString();
  }

  /** For a project whose recipes run go generate, and which embeds a file that git lacks. */
  static String generateEmbedded(String directory, Map<String, String> packages, ProjectFiles files)
      throws IOException {
    boolean lacksOne =
        packages.entrySet().stream()
            .anyMatch(source ->
                EMBEDDED_FILE
                    .matcher(source.getValue())
                    .results()
                    .anyMatch(embed ->
                        !files.has(directory, ProjectFiles.join(source.getKey(), embed.group(1)))));
    return lacksOne && recipes(directory, files).contains("go generate")
        ? "go generate ./... && "
        : "";
  }

  /** Projects that use templ often leave its output out of git. */
  static String generateTemplates(String directory, String module, ProjectFiles files)
      throws IOException {
    Matcher templ = TEMPL.matcher(module);
    if (!templ.find()
        || files.find(directory, ".templ", 6).stream()
            .allMatch(file -> files.has("", file.replaceFirst("\\.templ$", "_templ.go")))) {
      return "";
    }
    String program = templ.group(1) + "/cmd/templ";
    return "go run "
        + ShellWords.quote(module.contains(program) ? program : program + "@" + templ.group(2))
        + " generate && ";
  }
}
