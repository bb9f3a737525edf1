package dev.postern.agent.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The files that a README would have its reader copy from examples. */
final class ExampleFiles {
  private static final Pattern LOADER =
      Pattern.compile(
          "(?i)dotenv|--env-file|@nestjs/config|django[_-]environ|decouple|environs|pydantic[_-]settings|spf13/viper");
  private static final List<String> DEPENDENCY_LISTS =
      List.of(
          "package.json",
          "requirements.txt",
          "requirements/base.txt",
          "pyproject.toml",
          "Pipfile",
          "go.mod",
          "pom.xml",
          "build.gradle",
          "build.gradle.kts");
  private static final int MAX_COPIES = 5;
  private static final String PATH = "(?:\\./)?(\\w[\\w./-]{0,200})";
  private static final Pattern COPY =
      Pattern.compile("(?m)\\b(?:cp|mv) (?:-\\w+ )?" + PATH + " +" + PATH + "(?=[ `\\r]|$)");
  private static final Pattern EXAMPLE =
      Pattern.compile("(?i)example|sample|template|dist|default");
  private static final Pattern NOT_FOR_EVERYONE =
      Pattern.compile("(?i)optional|\\bprod(uction)?\\b|deploy");
  private static final Pattern CONFIGURATION =
      Pattern.compile("(?i)(?!.*(docker|compose|nginx|prod))(.*/)?[^/]*(conf|settings)[^/]*");

  private ExampleFiles() {}

  /** Empty unless the project is a server that loads such a file, and has only the example. */
  static String copyEnv(Project project, ProjectFiles files) throws IOException {
    String directory = project.directory();
    Optional<String> example =
        files.firstOf(
            directory,
            ".env.example",
            ".env.sample",
            ".env.template",
            ".env.dist",
            "env.example",
            "example.env");
    if (example.isEmpty()
        || files.has(directory, ".env")
        || project.stack().part == Stack.Part.FRONT) {
      return "";
    }
    // Bun loads the file by itself.
    boolean loads = project.runtime().family().equals("bun");
    for (String list : DEPENDENCY_LISTS) {
      loads |= LOADER.matcher(files.readText(directory, list).replace("\0", "")).find();
    }
    return loads ? copy(example.get(), ".env") : "";
  }

  /** Those that the README names, where git has the example and lacks the copy. */
  static List<String> copyConfiguration(Project project, ProjectFiles files) throws IOException {
    String directory = project.directory();
    String readme =
        files.readText(directory, "README.md") + files.readText(directory, "README.rst");
    List<String> copies = new ArrayList<>();
    for (MatchResult copy : COPY.matcher(readme).results().limit(100).toList()) {
      String from = copy.group(1);
      String to = copy.group(2);
      String context = readme.substring(Math.max(0, copy.start() - 120), copy.end());
      if (EXAMPLE.matcher(from).find()
          && !NOT_FOR_EVERYONE.matcher(context).find()
          && CONFIGURATION.matcher(to).matches()
          && files.file(ProjectFiles.join(directory, from)).isPresent()
          && files.isPlainDirectory(ProjectFiles.parent(ProjectFiles.join(directory, to)))
          && !files.has(directory, to)) {
        copies.add(copy(from, to));
      }
    }
    return copies.stream().distinct().limit(MAX_COPIES).toList();
  }

  private static String copy(String from, String to) {
    return "(test -e " + to + " || cp " + from + " " + to + ")";
  }
}
