package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.agent.compose.SourcePaths;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a Python project depends on, and how that is installed into .venv.
 *
 * @param lists the requirements files to install
 * @param text of all the files that declare dependencies
 */
record PythonDependencies(String directory, Tool tool, List<String> lists, String text) {
  private static final String PYTHON = ".venv/bin/python";
  private static final Pattern REQUIRES =
      Pattern.compile(
          "(?m)^(?:requires-python|python|python_version| *python_requires) *= *(?:[\"']|(?=[<>~]))([^\"'\\n]*)");
  private static final Pattern INCLUDES = Pattern.compile("(?m)^(-r|--requirement) ");

  private static final Pattern INSTALLS =
      Pattern.compile("pip3? install .{0,80}?-r +(?:\\./)?(\\w[\\w./-]{0,200})");

  enum Tool {
    UV,
    /** pip, with requirements files. */
    REQUIREMENTS,
    /** pip, with the files of Poetry, PDM or Pipenv, or a plain pyproject.toml or setup.py. */
    PROJECT
  }

  static Optional<PythonDependencies> at(String directory, ProjectFiles files) throws IOException {
    List<String> lists = requirementsFiles(directory, files);
    String project = files.readText(directory, "pyproject.toml");
    String setup = files.readText(directory, "setup.py") + files.readText(directory, "setup.cfg");
    boolean declares =
        project.contains("dependencies")
            || project.contains("[dependency-groups]")
            || project.contains("[project.scripts]");
    boolean pipenv = files.has(directory, "Pipfile");
    if (lists.isEmpty() && !declares && !pipenv && !setup.contains("install_requires")) {
      lists = instructedLists(directory, files);
    }
    if (lists.isEmpty()
        && !declares
        && !pipenv
        && !setup.contains("install_requires")
        && !setup.contains("console_scripts")
        && !files.has(directory, "uv.lock")) {
      return Optional.empty();
    }
    StringBuilder text = new StringBuilder();
    for (String list : lists) {
      text.append(read(directory, list, files)).append('\n');
    }
    // For the lists that those include.
    for (String list : files.find(ProjectFiles.join(directory, "requirements"), ".txt", 1)) {
      text.append(read("", list, files)).append('\n');
    }
    text.append(project)
        .append('\n')
        .append(files.readText(directory, "Pipfile"))
        .append('\n')
        .append(setup);
    boolean uvAbove =
        ProjectFiles.upFrom(directory).stream().anyMatch(each -> files.has(each, "uv.lock"));
    Tool tool;
    if (files.has(directory, "uv.lock")
        || (lists.isEmpty() && declares && (uvAbove || project.contains("[tool.uv")))) {
      tool = Tool.UV;
    } else if (lists.isEmpty()
        || (declares && files.firstOf(directory, "poetry.lock", "pdm.lock").isPresent())) {
      tool = Tool.PROJECT;
    } else {
      tool = Tool.REQUIREMENTS;
    }
    return Optional.of(new PythonDependencies(directory, tool, lists, text.toString()));
  }

  /** For a directory that declares none: the nearest above it, or else nothing to install. */
  static PythonDependencies above(String directory, ProjectFiles files) throws IOException {
    for (String each : ProjectFiles.upFrom(directory)) {
      Optional<PythonDependencies> found = at(each, files).filter(its -> its.mentions("django"));
      if (found.isPresent()) {
        return found.get();
      }
    }
    return new PythonDependencies(directory, Tool.REQUIREMENTS, List.of(), "");
  }

  private static List<String> requirementsFiles(String directory, ProjectFiles files)
      throws IOException {
    Optional<String> main =
        files.firstOf(
            directory,
            "requirements.txt",
            "requirements/requirements.txt",
            "requirements/base.txt",
            "requirements/common.txt",
            "requirements/default.txt",
            "requirements/main.txt",
            "requirements/prod.txt",
            "requirements/production.txt");
    Optional<String> development =
        files.firstOf(
            directory,
            "requirements/dev.txt",
            "requirements/local.txt",
            "requirements/development.txt",
            "requirements/devel.txt",
            "requirements/develop.txt",
            "requirements-dev.txt",
            "requirements_dev.txt",
            "dev-requirements.txt");
    if (development.isEmpty()) {
      return main.stream().toList();
    }
    String text = read(directory, development.get(), files);
    boolean inFolder = development.get().startsWith("requirements/");
    // Development settings load such extensions. Any other list holds only tools, and is left out.
    boolean extensions = Pattern.compile("(?im)^(django|flask)[_-](?!stubs)").matcher(text).find();
    if (main.isEmpty()) {
      return inFolder ? List.of(development.get()) : List.of();
    }
    if (!extensions && !(inFolder && !main.get().equals("requirements.txt"))) {
      return List.of(main.get());
    }
    return INCLUDES.matcher(text).find() && text.contains(SourcePaths.name(main.get()))
        ? List.of(development.get())
        : List.of(main.get(), development.get());
  }

  /** The first list with an unusual name that the project's image or README installs. */
  private static List<String> instructedLists(String directory, ProjectFiles files)
      throws IOException {
    StringBuilder text = new StringBuilder();
    for (String name : List.of("Dockerfile", "README.md", "README.rst")) {
      text.append(files.readText(directory, name)).append('\n');
    }
    for (MatchResult install : INSTALLS.matcher(text).results().limit(20).toList()) {
      String list = install.group(1);
      // One in a directory with code belongs to the project there.
      String folder = ProjectFiles.join(directory, ProjectFiles.parent(list));
      if (!list.matches(".*(doc|test|lint|\\.\\.).*")
          && files.file(ProjectFiles.join(directory, list)).isPresent()
          && (!list.contains("/") || files.find(folder, ".py", 3).isEmpty())) {
        return List.of(list);
      }
    }
    return List.of();
  }

  /** Without NULs, a list that PowerShell wrote in UTF-16 reads well enough. */
  static String read(String directory, String list, ProjectFiles files) throws IOException {
    return files.readText(directory, list).replace("\0", "");
  }

  /** {@code name} is a pattern. */
  boolean mentions(String name) {
    return Pattern.compile("(?im)(^[^\\w#\\n]{0,10}|[\"'])" + name + "(?![\\w.])")
        .matcher(text)
        .find();
  }

  /** False only if the requirements files are sure to lack this package. */
  boolean lists(String name, ProjectFiles files) throws IOException {
    for (String list : lists) {
      String lines = Ascii.toLowerCase(read(directory, list, files));
      if (lines.contains(name) || Pattern.compile("(?m)^[-.]").matcher(lines).find()) {
        return true;
      }
    }
    return false;
  }

  /** True if the install is sure to bring this package. */
  boolean brings(String name) {
    return mentions(name)
        || (name.equals("uvicorn") && text.matches("(?s).*fastapi(\\[|[^\\n]*extras).*"));
  }

  String pythonRange() {
    Matcher requires = REQUIRES.matcher(text);
    return requires.find() ? requires.group(1) : "";
  }

  /** The virtual environment's Python, as a command in that directory names it. */
  String pythonFrom(String other) {
    return ShellWords.quote(ProjectFiles.relative(other, ProjectFiles.join(directory, PYTHON)));
  }

  /**
   * @param missing a package that the start command needs and the project omits, or empty
   * @param itself whether the project must be installed too, as uv always does
   */
  String install(String missing, boolean itself, ProjectFiles files) throws IOException {
    List<String> words =
        new ArrayList<>(List.of(tool == Tool.UV ? "postern-uv-sync" : "postern-pip"));
    PythonVersions.earlier(this, files).ifPresent(minor -> words.add("--for 3." + minor));
    // A list is all that its project needs, unless that project is a package too.
    if (tool != Tool.REQUIREMENTS || itself) {
      words.addAll(PythonExtras.options(directory, files));
    }
    if (tool != Tool.UV) {
      words.addAll(PythonExtras.drivers(directory, files));
    }
    if (itself && tool != Tool.UV) {
      words.add("--project");
    }
    if (tool == Tool.REQUIREMENTS) {
      lists.forEach(list -> words.add("-r " + list));
    }
    if (!missing.isEmpty()) {
      words.add(tool == Tool.UV ? "&& uv pip install " + missing : missing);
    }
    return String.join(" ", words);
  }
}
