package dev.postern.agent.plan;

import dev.postern.agent.compose.Dockerfile;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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
              + "|falcon|fasthtml|litestar|dash|nicegui|gradio|uvicorn|waitress|werkzeug|cheroot|wsgiref)\\b");
  private static final Pattern SERVES =
      Pattern.compile(
          "(?m)\\b(\\w{0,30}app|application|uvicorn|bottle|socketio|ui)\\.run(_server)?\\(|\\brun_(app|simple)\\("
              + "|\\.serve_forever\\(|\\b(serve|run)\\(\\s{0,40}(app|application|host)\\b"
              + "|\\b(\\w{0,30}(app|server)|application)\\.listen\\(|^serve\\(\\)|cherrypy\\.(quickstart|engine\\.start)\\("
              + "|\\b(demo|app)\\.launch\\(|\\bweb\\.TCPSite\\(");
  private static final Pattern MAIN_GUARD = Pattern.compile("(?m)^if __name__ .{0,20}__main__");
  private static final Pattern CALLS_MAIN =
      Pattern.compile("(?m)^from \\w+\\.(main|server) import main\\b");
  private static final Pattern PLAIN_COMMAND =
      Pattern.compile(
          "(?!(\\w*sh|tini|dumb-init|supervisord|make|uv|poetry|pipenv|npm|yarn|node|java|bundle|cd)\\b)[\\w-]++( [\\w-][\\w.:/=-]*+){0,20}");
  private static final Pattern PORT = Pattern.compile("\\$(PORT\\b|\\{PORT})");
  private static final Pattern RUNS_FILE =
      Pattern.compile("\\bpython[\\d.]* (?:-u )?(?:\\./)?(\\w[\\w/-]{0,200}\\.py)");
  private static final Pattern NOT_OWN =
      Pattern.compile(
          "(.*/)?(tests?|\\w+_tests?|conftest|test_\\w+|examples?|demos?|docs?|scripts|tools|contrib|benchmarks?|setup)(/.*|\\.py)");

  /**
   * @param installed if the project has to be installed as a package first
   * @param servesItself if the function that it calls first is the one that starts the server
   */
  record Program(String command, boolean installed, boolean servesItself) {}

  private final String directory;
  private final String python;
  private final PythonInstructions instructions;
  private final ProjectFiles files;

  PythonPrograms(String directory, String python, PythonInstructions instructions, ProjectFiles files) {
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
        .filter(_ -> serves && !files.has(directory, "package.json"))
        .map(command -> command.replaceFirst("^python[\\d.]* (\\./)?", "python "))
        .filter(command -> PLAIN_COMMAND.matcher(PORT.matcher(command).replaceAll("1")).matches())
        .map(command -> new Program(python.replaceFirst("python$", "") + command, isPackage, false));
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
        String entry = sources.getFirst();
        Optional<String> subcommand = PythonSubcommands.of(script.group(1), sources, instructions);
        return Optional.of(
            new Program(
                inEnvironment(script.group(1))
                    + subcommand.map(name -> " " + name).orElse(""),
                true,
                SERVES.matcher(body(subcommand.orElse(script.group(3)), entry)).find()));
      }
    }
    return Optional.empty();
  }

  private Optional<Program> mainModule() throws IOException {
    for (String file : ownFiles("/__main__.py", 3)) {
      if (file.matches("(src/)?\\w+/__main__\\.py")) {
        List<String> sources = packageOf(file);
        if (serves(sources)) {
          return Optional.of(
              new Program(
                  (file.matches("src/.*/.*") ? "PYTHONPATH=src " : "")
                      + python
                      + " -m "
                      + ProjectFiles.parent(file).replaceFirst(".*/", "")
                      + PythonSubcommands.of(ProjectFiles.parent(file).replaceFirst(".*/", ""), sources, instructions).map(name -> " " + name).orElse(""),
                  false,
                  false));
        }
      }
    }
    return Optional.empty();
  }

  /** One that starts the server itself, or has a usual name and calls the project's package. */
  private Optional<Program> file() throws IOException {
    List<String> usual = new ArrayList<>();
    instructions.deployed().stream()
        .flatMap(command -> RUNS_FILE.matcher(command).results())
        .forEach(found -> usual.add(found.group(1)));
    usual.addAll(USUAL_FILES);
    List<String> names = new ArrayList<>(usual);
    ownFiles(".py", 2).stream()
        .filter(file -> !file.contains("/") || USUAL_FILES.contains(file.replaceFirst(".*/", "")))
        .forEach(names::add);
    for (String name : names) {
      List<String> sources = new ArrayList<>(List.of(source(name)));
      String text = sources.getFirst();
      boolean isProgram = MAIN_GUARD.matcher(text).find();
      boolean listens = SERVES.matcher(text).find();
      boolean callsMain = CALLS_MAIN.matcher(text).find();
      if (usual.contains(name) ? isProgram || listens : isProgram && (listens || callsMain)) {
        for (String other : ownFiles(".py", 3)) {
          sources.add(imports(text, other) ? source(other) : "");
        }
        if (name.matches("\\w[\\w/.-]*") && serves(sources)) {
          boolean inPackage =
              name.contains("/")
                  && files.has(directory, ProjectFiles.parent(name) + "/__init__.py");
          String target =
              inPackage ? "-m " + name.replaceFirst("\\.py$", "").replace('/', '.') : name;
          return Optional.of(
              new Program(
                  python
                      + " "
                      + (inPackage ? target : ShellWords.quote(target))
                      + PythonSubcommands.of(name, List.of(text), instructions).map(each -> " " + each).orElse(""),
                  false,
                  false));
        }
      }
    }
    return Optional.empty();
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
