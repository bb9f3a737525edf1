package dev.postern.agent.plan;

import dev.postern.agent.compose.Dockerfile;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a directory with a go.mod. */
final class GoProjects {
  private static final String PROGRAM = "./.server";

  /** The usual ports of databases, caches and brokers, to which a program only connects. */
  private static final Set<Integer> OTHER_SERVERS =
      Set.of(2379, 3306, 4222, 4317, 4318, 5432, 5672, 6379, 9092, 9200, 11211, 27017);

  private static final Pattern ADDRESS =
      Pattern.compile("\"(?:localhost|0\\.0\\.0\\.0|127\\.0\\.0\\.1)?:(\\d{4,5})\"");
  private static final Pattern VERSION = Pattern.compile("(?m)^go +(1\\.\\d{1,3})");
  private static final Pattern FINDS_ITSELF =
      Pattern.compile("os\\.Executable\\(\\)|(Dir|Abs|LookPath)\\(os\\.Args\\[0]\\)");
  private static final Pattern USE = Pattern.compile("(?m)^(?:use)?[ \\t]+\"?(\\./[\\w./-]+)");

  private GoProjects() {}

  static Optional<Project> read(String directory, ProjectFiles files) throws IOException {
    if (!files.has(directory, "go.mod")) {
      return Optional.empty();
    }
    GoModule module = GoModule.read(directory, files);
    Matcher version = VERSION.matcher(module.manifest());
    RuntimeRequirement runtime =
        new RuntimeRequirement("go", version.find() ? ">=" + version.group(1) : "");
    Optional<GoProgram> found = GoProgram.of(module, files);
    if (found.isEmpty()) {
      return Optional.of(
          new Project(directory, Stack.GO, "go mod download", "", Optional.empty(), runtime));
    }
    GoProgram program = found.get();
    String options = options(program, files);
    String target =
        options + ShellWords.quote(program.main().isEmpty() ? "." : "./" + program.main());
    // go run keeps a program far from the files that it may look for beside itself.
    boolean staysHere = program.matches(FINDS_ITSELF);
    String build = "go build -o " + (staysHere ? PROGRAM : "/dev/null") + " " + target;
    String run =
        staysHere
            ? build + " && " + PROGRAM
            : runsInItsPackage(program, files)
                ? "cd " + ShellWords.quote(program.main()) + " && go run " + options + "."
                : "go run " + target;
    String start = configuration(program, files) + run + new GoArguments(program, files).text();
    // Setup compiles, so that an error is setup's and the time does not count against the start.
    return Optional.of(
        new Project(directory, Stack.GO, build, start, fixedPort(program), runtime)
            .withSetup(new GoGenerators(program, files).commands(), List.of()));
  }

  /** Empty, or ends with a space. */
  private static String options(GoProgram program, ProjectFiles files) {
    return (completesItsSums(program, files) ? "-mod=mod " : "")
        + (program.tags().isEmpty() ? "" : "-tags " + String.join(",", program.tags()) + " ")
        + (program.settings().isEmpty()
            ? ""
            : "-ldflags '-X " + String.join(" -X ", program.settings()) + "' ");
  }

  /** Go did so by itself until 1.16, and some images tidy the module before they build it. */
  private static boolean completesItsSums(GoProgram program, ProjectFiles files) {
    String manifest = program.module().manifest();
    Matcher version = VERSION.matcher(manifest);
    boolean isOld = !version.find() || version.group(1).matches("1\\.1[1-5]");
    return manifest.contains("require")
        && !files.has(program.directory(), "vendor")
        && (isOld
            || program.recipes().stream()
                .filter(Recipe::ofImage)
                .flatMap(recipe -> recipe.steps().stream())
                .anyMatch(step -> step.isGo("mod") && step.words().contains("tidy")));
  }

  /**
   * Copies the example of a file that the program names and that its image has. It is not done in
   * setup, because a prepare command may write that file, and refuse if there is one.
   */
  private static String configuration(GoProgram program, ProjectFiles files) throws IOException {
    for (Recipes.Image image : Recipes.images(program.directory(), files)) {
      for (Dockerfile.Copy copy : image.file().copies()) {
        String example =
            ProjectFiles.relative(
                program.directory(),
                ProjectFiles.join(image.context(), copy.source().replaceAll("[^ -~]", "?")));
        String name = example.replaceFirst("[._-](example|sample|dist)(?=\\.|$)", "");
        if (!name.equals(example)
            && name.matches("\\w[\\w/-]*\\.(toml|ya?ml|json|ini|conf|cfg)")
            && copy.target().endsWith(name.replaceFirst(".*/", ""))
            && files.has(program.directory(), example)
            && !files.has(program.directory(), name)
            && program.mentions(name + "\"")) {
          return "(test -e %1$s || cp %2$s %1$s) && ".formatted(name, example);
        }
      }
    }
    return "";
  }

  /** True if it opens a file that is beside its main package, and not at the module's root. */
  private static boolean runsInItsPackage(GoProgram program, ProjectFiles files)
      throws IOException {
    String folder = ProjectFiles.join(program.directory(), program.main());
    List<String> embedded = program.embedded();
    for (String path : program.main().isEmpty() ? List.<String>of() : files.find(folder, "", 1)) {
      String name = ProjectFiles.relative(folder, path);
      if (name.matches("templates|views|static|public|.*\\.(cfg|conf|ini|toml|ya?ml|html)")
          && !files.has(program.directory(), name)
          && embedded.stream().noneMatch(pattern -> pattern.startsWith(folder + "/"))
          && program.matches(Pattern.compile("\"(\\./)?" + Pattern.quote(name) + "[/\"]"))) {
        return true;
      }
    }
    return false;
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

  /** The one address that the main package names, if nothing reads a port from the environment. */
  private static Optional<Integer> fixedPort(GoProgram program) {
    String main = program.packages().getOrDefault(program.main(), "");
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
            && GoProgram.LISTENS.matcher(main).find()
            && !program.mentions("PORT\"")
            && !program.mentions("ADDR");
    return fixed ? Optional.of(ports.getFirst()) : Optional.empty();
  }
}
