package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.agent.compose.Dockerfile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the program by which a Python project starts its own server. */
final class PythonPrograms {
  private static final int MAX_SCRIPTS = 20;
  private static final int MAX_FILE_TEXT = 200_000;
  private static final List<String> USUAL_FILES =
      List.of("run.py", "main.py", "server.py", "app.py", "serve.py", "web.py", "start.py");

  /** As pyproject.toml, setup.py and setup.cfg write one: name = module:function. */
  private static final Pattern SCRIPT =
      Pattern.compile("(\\w[\\w.-]{0,80})[\"']? *= *[\"']?([\\w.]{1,200}):(\\w{1,80})");

  private static final Pattern SCRIPT_LIST =
      Pattern.compile(
          "(?s)(?:\\[(?:project|tool\\.poetry)\\.scripts]|console_scripts[\"']?]?)(.{0,2000}?)(?:]|\\n\\[|\\n *\\w+ *=\\n|\\z)");
  private static final Pattern SERVER_NAME =
      Pattern.compile("(.*[_.-])?(server|serve|web|webui|ui|httpd?)");
  private static final Pattern FRAMEWORK =
      Pattern.compile(
          "(?m)^ *(?:from|import) [\\w.]{0,40}?\\b(flask|fastapi|tornado|aiohttp|bottle\\w{0,10}|starlette|sanic|quart|cherrypy|pyramid"
              + "|falcon|fasthtml|litestar|dash|nicegui|gradio|uvicorn|waitress|werkzeug|cheroot|twisted|wsgiref)\\b");
  private static final Pattern SERVES =
      Pattern.compile(
          "(?m)\\b(\\w{0,30}app|application|uvicorn|bottle|socketio|ui)\\.run(_server)?\\(|\\brun_(app|simple)\\("
              + "|\\.serve_forever\\(|\\b(serve|run)\\(\\s{0,40}(app|application|host)\\b"
              + "|\\b(\\w{0,30}(app|server)|application)\\.listen\\(|^serve\\(\\)|cherrypy\\.(quickstart|(engine|server)\\.start)\\("
              + "|\\b(demo|app)\\.launch\\(|\\bweb\\.TCPSite\\(|\\b(listenTCP|internet\\.TCPServer)\\(|\\buvicorn\\.Server\\(");
  private static final Pattern MAIN_GUARD = Pattern.compile("(?m)^if __name__ .{0,20}__main__");
  private static final Pattern CALLS_MAIN =
      Pattern.compile("(?m)^from \\w+\\.(main|server) import main\\b");
  private static final Pattern PLAIN_COMMAND =
      Pattern.compile(
          "(?!(\\w*sh|tini|dumb-init|supervisord|make|uv|poetry|pipenv|npm|yarn|node|java|bundle|cd)\\b)[\\w-]++( [\\w-][\\w.:/=-]*+){0,20}");
  private static final Pattern PORT = Pattern.compile("\\$(PORT\\b|\\{PORT})");
  private static final Pattern RUNS_FILE =
      Pattern.compile("\\bpython[\\d.]* (?:-u )?(?:\\./)?(\\w[\\w/-]{0,200}\\.py)");
  private static final Pattern TOOL =
      Pattern.compile(
          "(?i)seed|init|create|migrat|manage|install|build|update|generate|worker|cli|db");
  private static final Pattern ROOTS_PORT = Pattern.compile("(?i)port\\W{1,10}(80|443)\\b");
  private static final Pattern NOT_OWN =
      Pattern.compile(
          "(.*/)?(tests?|\\w+_tests?|conftest|test_\\w+|examples?|demos?|docs?|scripts|tools|contrib|benchmarks?|setup)(/.*|\\.py)");

  /**
   * @param installed if the project has to be installed as a package first
   * @param isMeant if the project is deployed with it, or the function that it calls first is the
   *     one that starts the server
   */
  record Program(String command, boolean installed, boolean isMeant) {}

  private final String directory;
  private final String python;
  private final PythonInstructions instructions;
  private final ProjectFiles files;

  PythonPrograms(
      String directory, String python, PythonInstructions instructions, ProjectFiles files) {
    this.instructions = instructions;
    this.directory = directory;
    this.python = python;
    this.files = files;
  }

  /** Pyramid's, or a console script, or a package with a __main__.py, or a file that serves. */
  Optional<Program> own() throws IOException {
    Optional<Program> found = pserve();
    found = found.isPresent() ? found : consoleScript();
    found = found.isPresent() ? found : mainModule();
    return found.isPresent() ? found : file();
  }

  private Optional<Program> pserve() throws IOException {
    for (String name : List.of("development.ini", "dev.ini", "app.ini", "production.ini")) {
      String text = files.readText(directory, name);
      if (text.contains("[server:main]") && text.contains("pyramid")) {
        return Optional.of(new Program(inEnvironment("pserve") + " " + name, true, true));
      }
    }
    return Optional.empty();
  }

  /**
   * What its Procfile or its image runs, if that is a program of the virtual environment with no
   * path that is the image's own.
   */
  Optional<Program> deployed() throws IOException {
    Dockerfile image = Dockerfile.parse(files.readText(directory, "Dockerfile"));
    boolean serves =
        files.readText(directory, "Procfile").lines().anyMatch(line -> line.startsWith("web:"))
            || (image.exposesAPort() && image.base().contains("python"));
    boolean isPackage =
        files.has(directory, "setup.py")
            || files.readText(directory, "pyproject.toml").contains("[build-system]");
    return instructions.deployed().stream()
        .findFirst()
        .filter(_ ->
            serves
                && files
                    .firstOf(directory, "package.json", "go.mod", "pom.xml", "Gemfile")
                    .isEmpty())
        .map(command -> command.replaceFirst("^python[\\d.]* (\\./)?", "python "))
        .filter(command -> PLAIN_COMMAND.matcher(PORT.matcher(command).replaceAll("1")).matches())
        .map(
            command -> new Program(python.replaceFirst("python$", "") + command, isPackage, false));
  }

  private String inEnvironment(String program) {
    return python.replaceFirst("python(?='?$)", program);
  }

  private Optional<Program> consoleScript() throws IOException {
    List<MatchResult> scripts = new ArrayList<>();
    for (String name : List.of("pyproject.toml", "setup.cfg", "setup.py")) {
      SCRIPT_LIST
          .matcher(files.readText(directory, name))
          .results()
          .limit(2)
          .flatMap(list -> SCRIPT.matcher(list.group(1)).results())
          .limit(MAX_SCRIPTS)
          .forEach(scripts::add);
    }
    // A project's main command usually has the shortest name, and the others add to that name.
    scripts.sort(
        Comparator.comparing((MatchResult each) -> !SERVER_NAME.matcher(each.group(1)).matches())
            .thenComparingInt(each -> each.group(1).length()));
    for (MatchResult script : scripts) {
      String path = script.group(2).replace('.', '/');
      Optional<String> module =
          files.firstOf(
              directory,
              path + ".py",
              path + "/__init__.py",
              "src/" + path + ".py",
              "src/" + path + "/__init__.py");
      if (module.isEmpty()) {
        continue;
      }
      List<String> sources = packageOf(module.get());
      if (serves(sources)) {
        String name = script.group(1);
        return Optional.of(program(inEnvironment(name), name, script.group(3), sources, true));
      }
    }
    return Optional.empty();
  }

  private Optional<Program> mainModule() throws IOException {
    for (String file : ownFiles("/__main__.py", 3)) {
      if (file.matches("(src/)?\\w+/__main__\\.py")) {
        List<String> sources = packageOf(file);
        if (serves(sources)) {
          String name = ProjectFiles.parent(file).replaceFirst(".*/", "");
          String path = file.matches("src/.*/.*") ? "PYTHONPATH=src " : "";
          return Optional.of(program(path + python + " -m " + name, name, "", sources, false));
        }
      }
    }
    return Optional.empty();
  }

  /** One that starts the server itself, or is meant to be run and calls the project's package. */
  private Optional<Program> file() throws IOException {
    List<String> own = ownFiles(".py", 2);
    List<String> meant = new ArrayList<>();
    own.stream()
        .filter(file -> instructions.deployedArguments(file).isPresent())
        .forEach(meant::add);
    meant.addAll(USUAL_FILES);
    instructions.find(RUNS_FILE).stream()
        .map(found -> found.group(1))
        .filter(file -> own.contains(file) && !TOOL.matcher(file).find())
        .forEach(meant::add);
    // A launcher is often named after the package that it calls.
    own.stream()
        .filter(
            file -> own.contains(Ascii.toLowerCase(file).replaceFirst("\\.py$", "/__init__.py")))
        .forEach(meant::add);
    Set<String> names = new LinkedHashSet<>(meant);
    own.stream()
        .filter(file -> !file.contains("/") || USUAL_FILES.contains(file.replaceFirst(".*/", "")))
        .forEach(names::add);
    for (String name : names) {
      List<String> sources = new ArrayList<>(List.of(source(name)));
      String text = sources.getFirst();
      boolean isProgram = MAIN_GUARD.matcher(text).find();
      boolean listens = SERVES.matcher(text).find();
      boolean callsMain = CALLS_MAIN.matcher(text).find();
      if (meant.contains(name) ? isProgram || listens : isProgram && (listens || callsMain)) {
        for (String other : ownFiles(".py", 3)) {
          sources.add(imports(text, other) ? source(other) : "");
        }
        if (name.matches("\\w[\\w/.-]*") && serves(sources)) {
          boolean asModule =
              name.contains("/")
                  && files.has(directory, ProjectFiles.parent(name) + "/__init__.py")
                  && instructions.deployedArguments(name).isEmpty();
          String target = asModule ? name.replaceFirst("\\.py$", "").replace('/', '.') : name;
          String command = python + (asModule ? " -m " : " ") + target;
          return Optional.of(program(command, target, "", List.of(text), false));
        }
      }
    }
    return Optional.empty();
  }

  /** {@code function} is the one that the program calls first, or empty. */
  private Program program(
      String command, String name, String function, List<String> sources, boolean installed) {
    List<String> arguments = PythonArguments.of(name, sources, instructions);
    String first =
        arguments.stream().findFirst().filter(word -> word.matches("\\w+")).orElse(function);
    String entry = sources.getFirst();
    return new Program(
        arguments.stream().reduce(command, (all, next) -> all + " " + next),
        installed,
        (installed && SERVES.matcher(body(first, entry)).find())
            || (instructions.deployedArguments(name).isPresent()
                && !ROOTS_PORT.matcher(entry).find()));
  }

  private static boolean imports(String text, String file) {
    String top = file.replaceFirst("(/.*|\\.py)$", "");
    return Pattern.compile("(?m)^ *(from|import) " + Pattern.quote(top) + "\\b")
        .matcher(text)
        .find();
  }

  /** The file's source, and then that of the other files in its top package. */
  private List<String> packageOf(String file) throws IOException {
    List<String> sources = new ArrayList<>(List.of(source(file)));
    String top = file.replaceFirst("^((src/)?[^/]+/).*", "$1");
    for (String other : ownFiles(".py", 5)) {
      if (other.startsWith(top) && !other.equals(file)) {
        sources.add(source(other));
      }
    }
    return sources;
  }

  private List<String> ownFiles(String suffix, int depth) throws IOException {
    return files.find(directory, suffix, depth).stream()
        .map(file -> ProjectFiles.relative(directory, file))
        .filter(file -> !NOT_OWN.matcher(file).matches())
        .toList();
  }

  private String source(String file) throws IOException {
    String text = files.readText(directory, file);
    return text.substring(0, Math.min(text.length(), MAX_FILE_TEXT));
  }

  /** Both are needed, since many a program that is no server has an app.run(). */
  private static boolean serves(List<String> sources) {
    return sources.stream().anyMatch(FRAMEWORK.asPredicate())
        && sources.stream().anyMatch(SERVES.asPredicate());
  }

  /** Up to the next line that is not indented. Empty if the source has no such function. */
  private static String body(String function, String source) {
    Matcher start = Pattern.compile("(?m)^(async )?def " + function + "\\(").matcher(source);
    if (!start.find()) {
      return "";
    }
    Matcher next = Pattern.compile("\\n[\\w@]").matcher(source);
    return source.substring(start.end(), next.find(start.end()) ? next.start() : source.length());
  }
}
