package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a directory with a list of Python dependencies, or a manage.py. */
final class PythonProjects {
  private static final Pattern USES_STREAMLIT = Pattern.compile("(?m)^import streamlit\\b");

  /** A server cannot call one whose first parameter has no default. */
  private static final Pattern FACTORY =
      Pattern.compile(
          "(?m)^def (create_app|make_app|get_app|get_application|create_application)\\((?!\\s*\\w+ *(:[^=,)\\[]*)?[,)])");

  private static final Pattern CREATES_TABLES_AS_A_SCRIPT =
      Pattern.compile(
          "(?s)\\nif __name__ *== *.__main__.:.{0,1000}(create_all|init_db|create_tables?)\\(.{0,1000}\\.run\\(");

  private static final Pattern MADE_BARE = Pattern.compile("(?m)^\\w+ *= *(flask\\.)?Flask\\(");

  /** An import below the object, or a call that is given it, may load its views. */
  private static final Pattern ADDS_PAGES =
      Pattern.compile(
          "(?m)^(@\\w+\\.(route|get)\\(|(from|import) |\\w+\\.(register_blueprint|add_url_rule|add_resource)\\(|[\\w.]+\\(app\\b)");

  private PythonProjects() {}

  /** A module and the object in it that is, or makes, the application. */
  private record Entry(String module, String name, boolean isFactory, String source) {}

  static Optional<Project> read(String directory, ProjectFiles files) throws IOException {
    Optional<PythonDependencies> own = PythonDependencies.at(directory, files);
    // Inside another framework's package, a script of that name is no project.
    String script =
        files.readText(directory, "manage.py") + files.readText(directory, "src/manage.py");
    if (own.isEmpty() && !Ascii.toLowerCase(script).contains("django")) {
      return Optional.empty();
    }
    PythonDependencies dependencies =
        own.isPresent() ? own.get() : PythonDependencies.above(directory, files);
    Optional<String> manage = DjangoProjects.manageScript(directory, dependencies, files);
    Stack stack =
        manage.isPresent()
            ? Stack.DJANGO
            : Stream.of(Stack.FASTAPI, Stack.FLASK, Stack.STREAMLIT)
                .filter(row -> dependencies.mentions(row.dependency))
                .findFirst()
                .orElse(Stack.PYTHON);
    String python = dependencies.pythonFrom(directory);
    Optional<Entry> entry =
        stack == Stack.FASTAPI || stack == Stack.FLASK
            ? application(directory, stack, files)
            : Optional.empty();
    Optional<String> start = Optional.empty();
    if (manage.isPresent()) {
      start = Optional.of(DjangoProjects.start(directory, manage.get(), dependencies, files));
    } else if (stack == Stack.STREAMLIT) {
      start = script(directory, files).map(file -> command(python, Stack.STREAMLIT, file));
    } else if (entry.isPresent()) {
      start = Optional.of(start(python, stack, entry.get(), directory, dependencies, files));
    }
    boolean installed = false;
    if (start.isEmpty() || (stack == Stack.FLASK && !migrates(directory, dependencies, files))) {
      // Such a program may prepare the application before it serves, which flask run would skip.
      boolean needed = entry.filter(PythonProjects::hasItsPages).isEmpty();
      Optional<PythonPrograms.Program> program =
          new PythonPrograms(directory, python, files)
              .find()
              .filter(each -> needed || each.servesItself());
      if (program.isPresent()) {
        start = Optional.of(program.get().command());
        installed = program.get().installed();
        stack = stack.isBack() ? stack : Stack.PYTHON_SERVER;
      }
    }
    String missing =
        stack == Stack.FASTAPI
                && !dependencies.mentions("uvicorn")
                && !dependencies.text().matches("(?s).*fastapi(\\[|[^\\n]*extras).*")
            ? "uvicorn"
            : manage.isPresent() && dependencies.text().isBlank() ? "django" : "";
    return Optional.of(
        new Project(
            directory,
            stack,
            Workspace.commandIn(
                dependencies.directory(), directory, dependencies.install(missing, installed)),
            start.orElse(""),
            Optional.empty(),
            RuntimeRequirement.of("python", directory, files, dependencies.pythonRange())));
  }

  /** False for an object that is only made here, and is given its routes by whoever serves it. */
  private static boolean hasItsPages(Entry entry) {
    String source = entry.source();
    Matcher made = MADE_BARE.matcher(source);
    return !made.find()
        || source.contains("__main__")
        || ADDS_PAGES.matcher(source).find(made.end());
  }

  private static boolean migrates(
      String directory, PythonDependencies dependencies, ProjectFiles files) {
    return dependencies.mentions("flask[_-]migrate") && files.has(directory, "migrations/env.py");
  }

  private static String command(String python, Stack stack, String target) {
    return python + " " + stack.program.formatted(target) + " " + stack.portOption;
  }

  private static String start(
      String python,
      Stack stack,
      Entry entry,
      String directory,
      PythonDependencies dependencies,
      ProjectFiles files) {
    String module = entry.module().replace('/', '.');
    if (stack == Stack.FASTAPI) {
      String top = entry.module().replaceFirst("/.*", "");
      boolean inside = importsFromInside(entry, top, files.has(directory, top + "/__init__.py"));
      return command(
          python,
          stack,
          (inside ? module.substring(top.length() + 1) : module)
              + ":"
              + entry.name()
              + (entry.isFactory() ? " --factory" : "")
              + (inside ? " --app-dir " + top : ""));
    }
    if (CREATES_TABLES_AS_A_SCRIPT.matcher(entry.source()).find()
        && files.has(directory, entry.module() + ".py")) {
      return python + " " + entry.module() + ".py";
    }
    // By its path, Flask finds out for itself which directory to import it from.
    String target =
        (files.has(directory, entry.module().replaceFirst("/.*", "") + "/__init__.py")
                ? module
                : entry.module())
            + ":"
            + entry.name();
    // Flask has --app only since 2.2.
    String chosen = "FLASK_APP=" + target + " ";
    return (migrates(directory, dependencies, files)
            ? chosen + "postern-sqlite " + python + " -m flask && "
            : "")
        + chosen
        + command(python, stack, "");
  }

  /** True if the module's imports treat its top directory as the path, and not as a package. */
  private static boolean importsFromInside(Entry entry, String top, boolean isPackage) {
    String imports = "(?m)^ *(from|import) ";
    if (top.equals(entry.module())
        || Pattern.compile(imports + top + "\\b").matcher(entry.source()).find()) {
      return false;
    }
    if (top.equals("src") && entry.module().matches("src/.*/.*")) {
      return true;
    }
    return !Pattern.compile(imports + "\\.").matcher(entry.source()).find()
        && (top.equals("src") || !isPackage);
  }

  private static Optional<Entry> application(String directory, Stack stack, ProjectFiles files)
      throws IOException {
    Pattern made =
        Pattern.compile(
            "(?m)^(\\w+)(?: *:[^=\\n]{1,80})? *= *(?:(?:\\w+\\.)?"
                + stack.title
                + "|(?:\\w+\\.)?(?:create|make|get|init)_app(?:lication)?)\\(");
    Optional<Entry> byFactory = Optional.empty();
    List<String> sources = new ArrayList<>(files.find(directory, ".py", 4));
    // Of those at one depth, the usual names first: others may be scripts that make one too.
    sources.sort(
        Comparator.comparingLong((String file) -> file.chars().filter(c -> c == '/').count())
            .thenComparing(file -> !file.matches("(.*/)?(app|main|wsgi|asgi|run|server)\\.py")));
    for (String file : sources) {
      String module =
          file.substring(directory.isEmpty() ? 0 : directory.length() + 1)
              .replaceFirst("(/__init__)?\\.py$", "");
      if (!module.matches("[\\w/]+")
          || module.matches("(.*/)?(tests?|conftest|test_\\w+|examples?|docs)(/.*)?")) {
        continue;
      }
      String text = files.readText("", file);
      Matcher object = made.matcher(text);
      if (object.find()) {
        return Optional.of(new Entry(module, object.group(1), false, text));
      }
      Matcher factory = FACTORY.matcher(text);
      if (byFactory.isEmpty() && factory.find()) {
        byFactory = Optional.of(new Entry(module, factory.group(1), true, text));
      }
    }
    return byFactory;
  }

  /** Streamlit's main page. Its other pages import it too, but lie deeper. */
  private static Optional<String> script(String directory, ProjectFiles files) throws IOException {
    List<String> names =
        new ArrayList<>(List.of("streamlit_app.py", "app.py", "main.py", "Home.py"));
    files.find(directory, ".py", 2).stream()
        .map(file -> file.substring(directory.isEmpty() ? 0 : directory.length() + 1))
        .forEach(names::add);
    for (String name : names) {
      if (!name.startsWith("-") && USES_STREAMLIT.matcher(files.readText(directory, name)).find()) {
        return Optional.of(ShellWords.quote(name));
      }
    }
    return Optional.empty();
  }
}
