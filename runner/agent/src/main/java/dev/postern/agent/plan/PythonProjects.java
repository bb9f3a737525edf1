package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a directory with a requirements.txt, a pyproject.toml or a manage.py. */
final class PythonProjects {
  private static final String PYTHON = ".venv/bin/python";
  private static final Pattern REQUIRES =
      Pattern.compile("(?m)^requires-python *= *[\"']([^\"']*)");
  private static final Pattern USES_STREAMLIT = Pattern.compile("(?m)^import streamlit\\b");
  private static final Pattern FACTORY = Pattern.compile("(?m)^def (create_app|make_app)\\(");

  /**
   * pip installs a pyproject.toml's dependencies only along with a package, which an application
   * often is not.
   */
  private static final String LIST_DEPENDENCIES =
      PYTHON
          + " -c 'import tomllib; print(*tomllib.load(open(\"pyproject.toml\", \"rb\"))[\"project\"][\"dependencies\"], sep=\"\\n\")' >.venv/needs.txt";

  private PythonProjects() {}

  static Optional<Project> read(String directory, ProjectFiles files) throws IOException {
    Optional<String> list =
        files.firstOf(
            directory,
            "requirements.txt",
            "requirements/dev.txt",
            "requirements/local.txt",
            "requirements/base.txt");
    String project = files.readText(directory, "pyproject.toml");
    Optional<String> manage = files.firstOf(directory, "manage.py", "src/manage.py");
    if (list.isEmpty() && !project.contains("dependencies") && manage.isEmpty()) {
      return Optional.empty();
    }
    // Without NULs, a list that PowerShell wrote in UTF-16 reads well enough.
    String declared =
        (files.readText(directory, list.orElse("requirements.txt")) + "\n" + project)
            .replace("\0", "");
    Matcher requires = REQUIRES.matcher(project);
    RuntimeRequirement runtime =
        RuntimeRequirement.of("python", directory, files, requires.find() ? requires.group(1) : "");
    Stack stack =
        Stream.of(Stack.values())
            .filter(row ->
                (row.part == Stack.Part.PYTHON_BACK || row == Stack.STREAMLIT)
                    && manage.isEmpty()
                    && mentions(declared, row.dependency))
            .findFirst()
            .orElse(Stack.DJANGO);
    Optional<String> entry =
        stack == Stack.DJANGO
            ? manage
            : stack == Stack.STREAMLIT
                ? script(directory, files)
                : application(directory, stack, files);
    String missing =
        stack == Stack.FASTAPI && !mentions(declared, "uvicorn") && !declared.contains("fastapi[")
            ? " uvicorn"
            : manage.isPresent() && declared.isBlank() ? " django" : "";

    List<String> setup = new ArrayList<>();
    if (files.has(directory, "uv.lock") || (list.isEmpty() && project.contains("[tool.uv"))) {
      setup.add(files.has(directory, "uv.lock") ? "uv sync --frozen" : "uv sync");
      if (!missing.isEmpty()) {
        setup.add("uv pip install" + missing);
      }
    } else {
      setup.add("python3 -m venv .venv");
      boolean listed = list.isEmpty() && !project.isEmpty() && !project.contains("[build-system]");
      if (listed) {
        setup.add(LIST_DEPENDENCIES);
      }
      setup.add(
          PYTHON
              + " -m pip install"
              + list.map(file -> " -r " + file)
                  .orElse(listed ? " -r .venv/needs.txt" : project.isEmpty() ? "" : " -e .")
              + missing);
    }
    // Never for another database, which may be a shared one.
    String migrate =
        manage.isPresent() && usesOnlySqlite(directory, files)
            ? PYTHON + " " + manage.get() + " migrate --noinput && "
            : "";
    Optional<String> server =
        entry.map(name -> stack.program.formatted(name) + " " + stack.portOption);
    String start = server.map(command -> migrate + PYTHON + " " + command).orElse("");
    return Optional.of(
        new Project(
            directory, stack, String.join(" && ", setup), start, Optional.empty(), runtime));
  }

  private static boolean mentions(String declared, String name) {
    return Pattern.compile("(?im)(^[^\\w#\\n]{0,10}|[\"'])" + name + "(?![\\w.])")
        .matcher(declared)
        .find();
  }

  /** The arguments that name the module and the object in it. */
  private static Optional<String> application(String directory, Stack stack, ProjectFiles files)
      throws IOException {
    Pattern made =
        Pattern.compile(
            "(?m)^(\\w+)(?: *:[^=\\n]{1,80})? *= *(?:(?:\\w+\\.)?"
                + stack.title
                + "|create_app)\\(");
    Optional<String> byFactory = Optional.empty();
    for (String file : files.find(directory, ".py", 4)) {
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
        return Optional.of(target(stack, module, object.group(1), false));
      }
      Matcher factory = FACTORY.matcher(text);
      if (byFactory.isEmpty() && factory.find()) {
        byFactory = Optional.of(target(stack, module, factory.group(1), true));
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

  private static String target(Stack stack, String module, String name, boolean isFactory) {
    return stack == Stack.FLASK
        ? module.replace('/', '.') + ":" + name
        : module.replaceFirst("^src/", "").replace('/', '.')
            + ":"
            + name
            + (isFactory ? " --factory" : "")
            + (module.startsWith("src/") ? " --app-dir src" : "");
  }

  private static boolean usesOnlySqlite(String directory, ProjectFiles files) throws IOException {
    StringBuilder settings = new StringBuilder();
    for (String file : files.find(directory, ".py", 4)) {
      if (file.contains("settings")) {
        settings.append(files.readText("", file));
      }
    }
    String text = settings.toString();
    return text.contains("backends.sqlite3")
        && !Pattern.compile(
                "db\\.backends\\.(?!sqlite3)|DATABASE_URL|dj_database_url|env\\.db|ENGINE['\"]: *[^ '\"]")
            .matcher(text)
            .find();
  }
}
