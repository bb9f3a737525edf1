package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.agent.plan.PythonApplications.Entry;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a directory with a list of Python dependencies, or a manage.py. */
final class PythonProjects {
  private static final Pattern USES_STREAMLIT = Pattern.compile("(?m)^import streamlit\\b");
  private static final Pattern RUNS_STREAMLIT =
      Pattern.compile("streamlit run [\"']?(?:\\./)?([^\\s\"'`]{1,200}\\.py)");

  /**
   * A call before the server's, such as one that creates the tables, which an import would skip.
   */
  private static final Pattern PREPARES_AS_A_SCRIPT =
      Pattern.compile(
          "(?s)\\nif __name__ *== *.__main__.:.{0,1000}"
              + "(create_all|\\b(init|start|setup|create|load|seed|migrate|ensure)(?!_app\\b|_dotenv)\\w{0,40})\\("
              + ".{0,1000}(?<!socketio)\\.run\\((?![^)]{0,200}port *= *(80|443)\\b)");

  /** Such a project fails to import unless it is installed as a package. */
  private static final Pattern READS_ITS_METADATA =
      Pattern.compile("importlib[._]metadata|from importlib import metadata|get_distribution\\(");

  /**
   * @param server a package that the command needs and that the project may omit, or empty
   * @param installed if the project has to be installed as a package first
   */
  private record Start(Stack stack, String command, String server, boolean installed) {
    Start(Stack stack, String command) {
      this(stack, command, "", false);
    }
  }

  private final String directory;
  private final PythonDependencies dependencies;
  private final ProjectFiles files;
  private final String python;
  private final PythonInstructions instructions;
  private final PythonApplications applications;

  private PythonProjects(String directory, PythonDependencies dependencies, ProjectFiles files)
      throws IOException {
    this.directory = directory;
    this.dependencies = dependencies;
    this.files = files;
    python = dependencies.pythonFrom(directory);
    instructions = PythonInstructions.at(directory, files);
    applications = new PythonApplications(directory, instructions, files);
  }

  static Optional<Project> read(String directory, ProjectFiles files)
      throws JobFailure, IOException {
    Optional<PythonDependencies> own = PythonDependencies.at(directory, files);
    // Inside another framework's package, a script of that name is no project.
    String script =
        files.readText(directory, "manage.py") + files.readText(directory, "src/manage.py");
    if (own.isEmpty() && !Ascii.toLowerCase(script).contains("django")) {
      return Optional.empty();
    }
    PythonDependencies dependencies =
        own.isPresent() ? own.get() : PythonDependencies.above(directory, files);
    return Optional.of(new PythonProjects(directory, dependencies, files).project());
  }

  private Project project() throws JobFailure, IOException {
    Start start = start();
    String install =
        dependencies.install(
            dependencies.brings(start.server()) ? "" : start.server(),
            start.installed() || mustBeInstalled(start),
            files);
    List<String> builds = new ArrayList<>();
    if (start.stack() == Stack.DJANGO) {
      builds.add(DjangoProjects.buildTailwind(directory, dependencies, files));
    }
    if (!start.command().isEmpty() && lacksCompiledMessages()) {
      builds.add("postern-messages");
    }
    return new Project(
            directory,
            start.stack(),
            Workspace.commandIn(dependencies.directory(), directory, install),
            start.command(),
            Optional.empty(),
            RuntimeRequirement.of("python", directory, files, dependencies.pythonRange()))
        .withSetup(List.of(), builds);
  }

  /**
   * A list may have several frameworks, as one that was frozen does. The code shows which is used.
   */
  private Start start() throws IOException {
    Optional<String> manage = DjangoProjects.manageScript(directory, dependencies, files);
    if (manage.isPresent()) {
      String command = DjangoProjects.start(directory, manage.get(), dependencies, files);
      return new Start(Stack.DJANGO, command, dependencies.text().isBlank() ? "django" : "", false);
    }
    Optional<Entry> asgi = uses(Stack.FASTAPI) ? applications.asgi("FastAPI") : Optional.empty();
    Optional<Entry> flask = uses(Stack.FLASK) ? applications.flask() : Optional.empty();
    PythonPrograms programs = new PythonPrograms(directory, python, instructions, files);
    // Its own program may prepare the application before it serves, which an import would skip.
    if (asgi.isPresent() && (flask.isEmpty() || !flask.get().source().contains("flask"))) {
      return programs
          .own()
          .filter(PythonPrograms.Program::isMeant)
          .map(this::program)
          .orElseGet(() -> uvicorn(Stack.FASTAPI, asgi.get()));
    }
    if (flask.isPresent()) {
      return (migrates() ? Optional.<PythonPrograms.Program>empty() : programs.own())
          .filter(each -> each.isMeant() || !flask.get().hasItsPages())
          .map(this::program)
          .orElseGet(() -> flask(flask.get()));
    }
    // Streamlit's own hosting installs it, so a list may omit it.
    Optional<String> page =
        uses(Stack.STREAMLIT) || files.has(directory, "streamlit_app.py")
            ? streamlitPage()
            : Optional.empty();
    if (page.isPresent()) {
      return new Start(Stack.STREAMLIT, command(Stack.STREAMLIT, page.get()), "streamlit", false);
    }
    Optional<Start> found = programs.own().map(this::program);
    found = found.isPresent() ? found : otherApplication();
    found = found.isPresent() ? found : programs.deployed().map(this::program);
    return found.orElse(new Start(framework().orElse(Stack.PYTHON), ""));
  }

  private boolean uses(Stack stack) {
    return dependencies.mentions(stack.dependency);
  }

  private Optional<Stack> framework() {
    return List.of(Stack.FASTAPI, Stack.FLASK).stream().filter(this::uses).findFirst();
  }

  private Start program(PythonPrograms.Program program) {
    return new Start(
        framework().orElse(Stack.PYTHON_SERVER), program.command(), "", program.installed());
  }

  private Optional<Start> otherApplication() throws IOException {
    Optional<String> django =
        uses(Stack.DJANGO)
            ? DjangoProjects.startWithoutScript(directory, dependencies, files)
            : Optional.empty();
    if (django.isPresent()) {
      return Optional.of(new Start(Stack.DJANGO, django.get()));
    }
    Optional<Entry> asgi =
        dependencies.mentions("(starlette|litestar|quart|sanic|blacksheep)")
            ? applications.asgi("Starlette|Litestar|Quart|Sanic|Application")
            : applications.served(true);
    if (asgi.isPresent()) {
      return Optional.of(uvicorn(Stack.PYTHON_SERVER, asgi.get()));
    }
    return applications.served(false).map(this::gunicorn);
  }

  private String command(Stack stack, String target) {
    return python + " " + stack.program.formatted(target) + " " + stack.portOption;
  }

  private Optional<String> asScript(Entry entry) {
    return Optional.of(entry.path() + ".py")
        .filter(file ->
            files.has(directory, file)
                && !(file.contains("/")
                    && files.has(directory, ProjectFiles.parent(file) + "/__init__.py"))
                && PREPARES_AS_A_SCRIPT.matcher(entry.source()).find())
        .map(file -> python + " " + file);
  }

  private Start uvicorn(Stack stack, Entry entry) {
    String target =
        entry.target()
            + (entry.isFactory() ? " --factory" : "")
            + (entry.root().isEmpty() ? "" : " --app-dir " + entry.root());
    return new Start(
        stack, asScript(entry).orElse(command(Stack.FASTAPI, target)), "uvicorn", false);
  }

  /** With threads, since a browser keeps idle connections that would hold up a plain worker. */
  private Start gunicorn(Entry entry) {
    String command =
        "%s -m gunicorn --threads 8 --bind \"127.0.0.1:$PORT\" %s%s"
            .formatted(
                python,
                entry.root().isEmpty() ? "" : "--pythonpath " + entry.root() + " ",
                ShellWords.quote(entry.target() + (entry.isFactory() ? "()" : "")));
    return new Start(Stack.PYTHON_SERVER, command, "gunicorn", false);
  }

  private Start flask(Entry entry) {
    // By its path, Flask finds out for itself which directory to import it from.
    String path = entry.path();
    String module =
        files.has(directory, path.replaceFirst("/.*", "") + "/__init__.py")
            ? path.replace('/', '.')
            : path;
    // Flask has --app only since 2.2.
    String chosen =
        "FLASK_APP=" + module + (entry.name().isEmpty() ? " " : ":" + entry.name() + " ");
    String migrate = migrates() ? chosen + "postern-sqlite " + python + " -m flask && " : "";
    return new Start(
        Stack.FLASK, asScript(entry).orElse(migrate + chosen + command(Stack.FLASK, "")));
  }

  private boolean migrates() {
    return dependencies.mentions("flask[_-]migrate") && files.has(directory, "migrations/env.py");
  }

  /** Streamlit's main page. Its other pages import it too, but lie deeper. */
  private Optional<String> streamlitPage() throws IOException {
    List<String> names = new ArrayList<>();
    instructions.find(RUNS_STREAMLIT).forEach(found -> names.add(found.group(1)));
    names.addAll(List.of("streamlit_app.py", "app.py", "main.py", "Home.py"));
    files
        .find(directory, ".py", 2)
        .forEach(file -> names.add(ProjectFiles.relative(directory, file)));
    for (String name : names) {
      if (!name.matches("[-/].*")
          && USES_STREAMLIT.matcher(files.readText(directory, name)).find()) {
        return Optional.of(ShellWords.quote(name));
      }
    }
    return Optional.empty();
  }

  /** The other ways to install add the project itself wherever it can be built. */
  private boolean mustBeInstalled(Start start) throws IOException {
    String home = dependencies.directory();
    if (dependencies.tool() != PythonDependencies.Tool.REQUIREMENTS
        || !(files.has(home, "setup.py")
            || files.readText(home, "pyproject.toml").contains("[build-system]"))) {
      return false;
    }
    // Its list may lack the framework, which is then among the package's own dependencies.
    if (start.stack().isBack() && !dependencies.lists(start.stack().dependency, files)) {
      return true;
    }
    Optional<String> manage =
        DjangoProjects.manageScript(directory, dependencies, files)
            .map(script -> ProjectFiles.parent(ProjectFiles.join(directory, script)));
    for (String file : files.find(home, "/__init__.py", 3)) {
      String folder = ProjectFiles.parent(file);
      if (ProjectFiles.relative(home, folder).matches("(src/)?\\w+")
          && (READS_ITS_METADATA.matcher(files.readText("", file)).find()
              || (manage.isPresent()
                  && DjangoProjects.usesFromOutside(manage.get(), folder, files)))) {
        return true;
      }
    }
    return false;
  }

  private boolean lacksCompiledMessages() throws IOException {
    return files.find(directory, ".po", 7).stream()
        .anyMatch(file ->
            file.contains("/LC_MESSAGES/")
                && !file.matches("(.*/)?docs?/.*")
                && !files.has("", file.replaceFirst("po$", "mo")));
  }
}
