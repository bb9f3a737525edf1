package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a directory with a go.mod. */
final class GoProjects {
  private static final int MAX_FILE_TEXT = 100_000;
  private static final List<String> SERVER_NAMES =
      List.of("web", "server", "webapp", "app", "serve", "http", "site", "api");

  /** The usual ports of databases, caches and brokers, to which a program only connects. */
  private static final Set<Integer> OTHER_SERVERS =
      Set.of(2379, 3306, 4222, 4317, 4318, 5432, 5672, 6379, 9092, 9200, 11211, 27017);

  private static final Pattern MAIN = Pattern.compile("(?m)^func main\\(\\)");
  private static final Pattern NOT_BUILT =
      Pattern.compile("(?m)^//(go:build| \\+build) (ignore|tools|mage)\\b");
  private static final Pattern NOT_A_SERVER =
      Pattern.compile(
          "(.*[/_-])?(_?examples?|tests?|testdata|e2e|tools?|scripts?|hack|docs|vendor|gen|generate|migrat\\w+|seed\\w*|worker)(/.*)?");
  private static final Pattern LISTENS =
      Pattern.compile(
          "ListenAndServe|http\\.Serve(r ?\\{|\\()|(gin\\.(Default|New)|echo\\.New|fiber\\.New)\\(");
  private static final Pattern FRAMEWORK =
      Pattern.compile(
          "(?m)/(gin|echo|fiber|chi|mux|httprouter|beego|buffalo|iris|revel|fasthttp|hertz|pocketbase|gf)(/v\\d+)? v\\S+$");
  private static final Pattern SERVE_COMMAND =
      Pattern.compile("(?:\\b(?:Use|Name): +|\\bcase )\"(serve|server|web|runserver)[\" ]");
  private static final Pattern ADDRESS =
      Pattern.compile("\"(?:localhost|0\\.0\\.0\\.0|127\\.0\\.0\\.1)?:(\\d{4,5})\"");
  private static final Pattern VERSION = Pattern.compile("(?m)^go +(1\\.\\d{1,3})");
  private static final Pattern MODULE =
      Pattern.compile("(?m)^module +\\S*?([\\w.-]+)(?:/v\\d+)?\\s*$");
  private static final Pattern IMAGE_SUBCOMMAND =
      Pattern.compile(
          "(?m)^(?:CMD|ENTRYPOINT) *\\[ *(?:\"[^\"]*\", *)?\"(serve|server|web|start|run)\" *(?:]|, *\"-)");
  private static final Pattern EMBED =
      Pattern.compile("(?m)^//go:embed +\"?(?:all:)?([\\w.-][\\w./-]*)");
  private static final Pattern USE = Pattern.compile("(?m)^(?:use)?[ \\t]+\"?(\\./[\\w./-]+)");

  private GoProjects() {}

  static Optional<Project> read(String directory, ProjectFiles files) throws IOException {
    if (!files.has(directory, "go.mod")) {
      return Optional.empty();
    }
    String module = files.readText(directory, "go.mod");
    Matcher version = VERSION.matcher(module);
    RuntimeRequirement runtime =
        new RuntimeRequirement("go", version.find() ? ">=" + version.group(1) : "");
    Map<String, String> packages = packages(directory, files);
    boolean serves =
        FRAMEWORK.matcher(module).find()
            || packages.values().stream().anyMatch(LISTENS.asPredicate());
    Optional<String> main = server(packages, module).filter(_ -> serves);
    if (main.isEmpty()) {
      return Optional.of(
          new Project(directory, Stack.GO, "go mod download", "", Optional.empty(), runtime));
    }
    String own = packages.getOrDefault(main.get(), "");
    String target =
        GoBuilds.tags(directory, files)
            + ShellWords.quote(main.get().isEmpty() ? "." : "./" + main.get());
    // Setup compiles, so that an error is setup's and the time does not count against the start.
    String setup =
        GoBuilds.generateTemplates(directory, module, files)
            + GoBuilds.generateEmbedded(directory, packages, files)
            + "go build -o /dev/null "
            + target;
    return Optional.of(
        new Project(
            directory,
            Stack.GO,
            setup,
            "go run " + target + subcommand(own, packages, files.readText(directory, "Dockerfile")),
            fixedPort(own, packages),
            runtime));
  }

  /** The modules that a go.work in this directory lists. */
  static List<String> modules(String directory, ProjectFiles files) throws IOException {
    return USE.matcher(files.readText(directory, "go.work"))
        .results()
        .limit(100)
        .map(used -> Path.of(directory).resolve(used.group(1)).normalize().toString())
        .filter(module -> !module.equals(directory) && files.isPlainDirectory(module))
        .toList();
  }

  /** The source of each of the module's packages, by its path in the module. */
  private static Map<String, String> packages(String directory, ProjectFiles files)
      throws IOException {
    List<String> sources =
        new ArrayList<>(files.find(ProjectFiles.join(directory, "cmd"), ".go", 3));
    sources.addAll(files.find(directory, ".go", 5));
    Map<String, String> packages = new LinkedHashMap<>();
    for (String file :
        sources.stream().distinct().filter(each -> !each.endsWith("_test.go")).toList()) {
      String folder = ProjectFiles.parent(file);
      boolean ofAnotherModule =
          ProjectFiles.upFrom(folder).stream()
              .takeWhile(each -> !each.equals(directory))
              .anyMatch(each -> files.has(each, "go.mod"));
      String path = ProjectFiles.relative(directory, folder);
      String text =
          ofAnotherModule || NOT_A_SERVER.matcher(path).matches() ? "" : files.readText("", file);
      if (!text.isEmpty() && text.length() < MAX_FILE_TEXT && !NOT_BUILT.matcher(text).find()) {
        packages.merge(path, text, (earlier, later) -> earlier + "\n" + later);
      }
    }
    return packages;
  }

  /** Of the main packages: by its name, then by whether it listens itself, then the shallowest. */
  private static Optional<String> server(Map<String, String> packages, String module) {
    Matcher declared = MODULE.matcher(module);
    String moduleName = declared.find() ? declared.group(1) : "";
    List<String> names =
        Stream.of(List.of(""), SERVER_NAMES, List.of(moduleName + "d", moduleName))
            .flatMap(List::stream)
            .toList();
    Comparator<Map.Entry<String, String>> byName =
        Comparator.comparingInt(each -> {
          String name = each.getKey().substring(each.getKey().lastIndexOf('/') + 1);
          int rank = names.indexOf(name);
          if (rank < 0) {
            rank = names.indexOf(name.replaceFirst(".*[_-]", ""));
          }
          return rank < 0 ? names.size() : rank;
        });
    return packages.entrySet().stream()
        .filter(each -> MAIN.matcher(each.getValue()).find())
        .min(
            byName
                .thenComparing(each -> !LISTENS.matcher(each.getValue()).find())
                .thenComparingInt(each -> each.getKey().length()))
        .map(Map.Entry::getKey);
  }

  /** For a program that only prints its usage unless it is told to serve. */
  private static String subcommand(String main, Map<String, String> packages, String dockerfile) {
    Matcher image = IMAGE_SUBCOMMAND.matcher(dockerfile);
    // The word may instead be the name of the image's program, or of an entry script's choice.
    if (image.find()
        && packages.values().stream()
            .anyMatch(
                Pattern.compile("(Use: +|Name: +|case |Command\\()\"" + image.group(1) + "[\" ]")
                    .asPredicate())
        && (dockerfile.contains("ENTRYPOINT")
            || image.group().contains("\", \"" + image.group(1)))) {
      return " " + image.group(1);
    }
    if (main.contains("pocketbase.New")) {
      return " serve";
    }
    Stream<String> commands =
        packages.entrySet().stream()
            .filter(each -> each.getKey().matches("(.*/)?(cmd|cli|commands?)(/.*)?"))
            .map(Map.Entry::getValue)
            .filter(text -> !MAIN.matcher(text).find());
    return Stream.concat(Stream.of(main), commands)
        .filter(text -> text.contains("Command{") || text.contains("os.Args[1]"))
        .flatMap(text ->
            SERVE_COMMAND
                .matcher(text)
                .results()
                // The program's own name is written in the same way.
                .filter(found ->
                    !text.substring(Math.max(0, found.start() - 60), found.start())
                        .matches("(?si).*(root\\w* :?= &cobra\\.Command|cli\\.App)\\{\\s*")))
        .map(found -> " " + found.group(1))
        .findFirst()
        .orElse("");
  }

  /** The one address that the main package names, if nothing reads a port from the environment. */
  private static Optional<Integer> fixedPort(String main, Map<String, String> packages) {
    List<Integer> ports =
        ADDRESS
            .matcher(main)
            .results()
            .map(found -> Integer.valueOf(found.group(1)))
            .filter(port -> !OTHER_SERVERS.contains(port))
            .distinct()
            .toList();
    boolean fixed =
        ports.size() == 1
            && ports.getFirst() <= 65535
            && LISTENS.matcher(main).find()
            && packages.values().stream()
                .noneMatch(text -> text.contains("PORT\"") || text.contains("ADDR"));
    return fixed ? Optional.of(ports.getFirst()) : Optional.empty();
  }

  /** The front ends whose output the program embeds, each with whether git lacks that output. */
  static Map<String, Boolean> embeddedFrontEnds(
      String directory, List<String> usualNames, ProjectFiles files) throws IOException {
    Map<String, Boolean> found = new LinkedHashMap<>();
    for (var source : packages(directory, files).entrySet()) {
      for (var embed : EMBED.matcher(source.getValue()).results().limit(20).toList()) {
        String embedded =
            Path.of(directory, source.getKey(), embed.group(1)).normalize().toString();
        boolean missing = !files.has("", embedded) || files.isEmptyDirectory(embedded);
        List<String> above = ProjectFiles.upFrom(embedded);
        Stream<String> enclosing = above.stream().takeWhile(each -> !each.equals(directory));
        Stream<String> elsewhere =
            above.stream()
                .flatMap(each ->
                    Stream.concat(
                        usualNames.stream().map(name -> ProjectFiles.join(each, name)),
                        Stream.of(each)));
        (missing
                ? Stream.concat(enclosing, elsewhere)
                : enclosing.filter(
                    each -> embedded.matches(Pattern.quote(each) + "/(dist|build|out)(/.*)?")))
            .filter(place -> files.isPlainDirectory(place) && files.has(place, "package.json"))
            .findFirst()
            .ifPresent(place -> found.merge(place, missing, Boolean::logicalOr));
      }
    }
    return found;
  }
}
