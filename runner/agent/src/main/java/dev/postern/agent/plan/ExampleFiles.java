package dev.postern.agent.plan;

import dev.postern.agent.compose.DotEnv;
import dev.postern.agent.compose.ImageDirectories;
import dev.postern.agent.compose.SourcePaths;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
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
  private static final List<String> INSTRUCTIONS =
      List.of("README.md", "README.rst", "readme.md", "CONTRIBUTING.md", "DEVELOPMENT.md");
  private static final int MAX_COPIES = 5;
  private static final String PATH = "(?:\\./)?(\\w[\\w./-]{0,200})";
  private static final Pattern COPY =
      Pattern.compile(
          "(?m)\\b(?:(?:cp|mv) (?:-\\w+ )?|(?i:copy|rename) (?:the )?(?:file )?[`*]{1,2})"
              + PATH
              + "(?: +|[`*]{1,2} (?:file )?(?:to|as|into) [`*]{1,2})"
              + PATH
              + "(?=[ `*\\r]|$)");
  private static final Pattern EXAMPLE =
      Pattern.compile("(?i)example|sample|template|dist|default");
  private static final Pattern NOT_FOR_EVERYONE =
      Pattern.compile("(?i)optional|\\bprod(uction)?\\b|deploy");
  private static final Pattern CONFIGURATION =
      Pattern.compile("(?i)(?!.*(docker|compose|nginx|prod))(.*/)?[^/]*(conf|settings)[^/]*");

  private static final Pattern OF_A_BUILD =
      Pattern.compile("(.*/)?(node_modules|dist|build|target|venv|bin|src)(/.*)?");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?im)^\\w+ *=[^#\\n]*(your|<\\w|xxx|\\.\\.\\.)");

  private ExampleFiles() {}

  /** Its own, and that of the repository's root, which the packages of a workspace often share. */
  static List<String> copyEnv(Project project, ProjectFiles files) throws IOException {
    String directory = project.directory();
    Optional<String> shared = envExample("", files).filter(_ -> !directory.isEmpty());
    boolean readsShared =
        shared.isPresent()
            && envExample(directory, files).isEmpty()
            && (files.readText(directory, "package.json").contains("../.env")
                || (project.stack().isBack() && isToldToCopy(shared.get(), "", files)));
    return List.of(
        readsShared ? Workspace.commandIn("", directory, copy(shared.orElseThrow(), ".env")) : "",
        copyOwnEnv(project, files));
  }

  /** Empty if there is none, or if git has the file itself. */
  private static Optional<String> envExample(String directory, ProjectFiles files)
      throws IOException {
    return files.has(directory, ".env")
        ? Optional.empty()
        : DotEnv.find(ProjectFiles.join(directory, ".env"), new ReviewedFiles(files, _ -> true))
            .map(SourcePaths::name);
  }

  /** Empty unless the project loads such a file, and has only the example. */
  private static String copyOwnEnv(Project project, ProjectFiles files) throws IOException {
    String directory = project.directory();
    Optional<String> example = envExample(directory, files);
    if (example.isEmpty()) {
      return "";
    }
    if (project.stack().part == Stack.Part.FRONT) {
      // A front end mostly works without the file, and a placeholder could only spoil it.
      boolean needed =
          files.firstOf(directory, "prisma", "drizzle.config.ts").isPresent()
              || !PLACEHOLDER.matcher(files.readText(directory, example.get())).find();
      return needed && isToldToCopy(example.get(), directory, files)
          ? copy(example.get(), ".env")
          : "";
    }
    // Bun loads the file by itself.
    boolean loads =
        project.runtime().family().equals("bun") || isToldToCopy(example.get(), directory, files);
    for (String list : DEPENDENCY_LISTS) {
      loads |= LOADER.matcher(files.readText(directory, list).replace("\0", "")).find();
    }
    return loads ? copy(example.get(), ".env") : "";
  }

  private static boolean isToldToCopy(String example, String directory, ProjectFiles files)
      throws IOException {
    Pattern told =
        Pattern.compile("(?i)\\b(cp|mv|copy|rename|duplicate)\\b.{0,40}" + Pattern.quote(example));
    for (String name : INSTRUCTIONS) {
      if (told.matcher(files.readText(directory, name) + files.readText("", name)).find()) {
        return true;
      }
    }
    return false;
  }

  /** Those that the README names, where git has the example and lacks the copy. */
  static List<String> copyConfiguration(Project project, ProjectFiles files) throws IOException {
    String directory = project.directory();
    StringBuilder readme = new StringBuilder();
    for (String name : INSTRUCTIONS) {
      readme.append(files.readText(directory, name)).append('\n');
    }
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

  /** Those that its image has and git lacks, since git keeps no empty directory. */
  static String makeDirectories(Project project, ProjectFiles files) throws IOException {
    Set<String> missing = new TreeSet<>();
    for (String name : List.of("Dockerfile", "docker/Dockerfile", ".docker/Dockerfile")) {
      ImageDirectories.of(files.readText(project.directory(), name)).stream()
          .filter(
              path -> !files.has(project.directory(), path) && !OF_A_BUILD.matcher(path).matches())
          .forEach(missing::add);
    }
    return missing.isEmpty() || project.stack() == Stack.STATIC
        ? ""
        : "mkdir -p " + String.join(" ", missing);
  }

  private static String copy(String from, String to) {
    return "(test -e " + to + " || cp " + from + " " + to + ")";
  }
}
