package dev.postern.agent.plan;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The optional dependencies that a Python project's server may need. */
final class PythonExtras {
  private static final int MAX_OPTIONS = 8;
  private static final Pattern USUAL =
      Pattern.compile(
          "web|webui|ui|gui|dashboard|server|serve|app|main|postgres(ql)?|pg(sql)?|psycopg[23]?|mysql|mariadb|redis");
  private static final Pattern TOOLS = Pattern.compile("dev|all|docs?|test(s|ing)?|lint|e2e");
  private static final Pattern EXTRAS =
      Pattern.compile(
          "(?ms)^\\[(?:project\\.optional-dependencies|tool\\.poetry\\.extras|options\\.extras_require|extras)](.{0,20000}?)(?=^\\[|\\z)");
  private static final Pattern GROUPS =
      Pattern.compile("(?ms)^\\[dependency-groups](.{0,20000}?)(?=^\\[|\\z)");
  private static final Pattern KEY = Pattern.compile("(?m)^\"?(\\w[\\w-]{0,40})\"? *=(?!=)");
  private static final Pattern OF_SETUP =
      Pattern.compile("(?s)extras_require *= *\\{([^}]{0,20000})");
  private static final Pattern SETUP_KEY = Pattern.compile("[\"'](\\w[\\w-]{0,40})[\"'] *:");
  private static final Pattern OPTIONAL_GROUP =
      Pattern.compile(
          "(?m)^\\[tool\\.poetry\\.group\\.(\\w[\\w-]{0,40})]\\s{1,20}optional *= *true");
  private static final Pattern INSTALLED =
      Pattern.compile("(?:\\.\\[|(?:--extras?|--group|--with|-E)[ =][\"']?)([\\w,-]{1,200})");

  private static final Pattern INSTALLS = Pattern.compile("pip3? install ([^&;|\\r\\n]{1,1000})");
  private static final Pattern DRIVER =
      Pattern.compile(
          "(?i)(psycopg2(-binary)?|asyncpg|pg8000|pymysql|mysqlclient|cryptography|redis)(==[\\d.]{1,20})?");

  private PythonExtras() {}

  /**
   * Options of postern-pip and postern-uv-sync, for those that have a usual name or that the
   * project's image installs.
   */
  static List<String> options(String directory, ProjectFiles files) throws IOException {
    String project =
        files.readText(directory, "pyproject.toml") + "\n" + files.readText(directory, "setup.cfg");
    Set<String> ofImage =
        found(INSTALLED, files.readText(directory, "Dockerfile"))
            .flatMap(Splitter.on(',')::splitToStream)
            .filter(name -> !TOOLS.matcher(name).matches())
            .collect(Collectors.toCollection(HashSet::new));
    if (files
        .firstOf(directory, "sandbox/manage.py", "example/manage.py", "demo/manage.py")
        .isPresent()) {
      // A library's own dependencies do not cover the project that shows it.
      ofImage.addAll(List.of("sandbox", "example", "demo", "dev", "test", "tests"));
    }
    Stream<String> extras =
        Stream.concat(
            found(EXTRAS, project).flatMap(table -> found(KEY, table)),
            found(OF_SETUP, files.readText(directory, "setup.py"))
                .flatMap(table -> found(SETUP_KEY, table)));
    Stream<String> groups =
        Stream.concat(
            found(GROUPS, project).flatMap(table -> found(KEY, table)),
            found(OPTIONAL_GROUP, project));
    return Stream.concat(
            wanted(extras, ofImage).map(name -> "--try-extra " + name),
            wanted(groups, ofImage).map(name -> "--try-group " + name))
        .limit(MAX_OPTIONS)
        .toList();
  }

  /** Options of postern-pip, for the drivers that the project's image installs beside its list. */
  static List<String> drivers(String directory, ProjectFiles files) throws IOException {
    return found(INSTALLS, files.readText(directory, "Dockerfile").replaceAll("\\\\\\R", " "))
        .flatMap(Splitter.on(' ')::splitToStream)
        .filter(DRIVER.asMatchPredicate())
        .distinct()
        .limit(MAX_OPTIONS)
        .map(name -> "--try-package " + name)
        .toList();
  }

  private static Stream<String> wanted(Stream<String> names, Set<String> ofImage) {
    return names.distinct().filter(name -> USUAL.matcher(name).matches() || ofImage.contains(name));
  }

  private static Stream<String> found(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(each -> each.group(1));
  }
}
