package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a Django project's manage.py and settings, and starts it. */
final class DjangoProjects {
  private static final Pattern SETTINGS_MODULE =
      Pattern.compile("DJANGO_SETTINGS_MODULE[\"']\\s*(?:,|] *=)\\s*[\"']([\\w.]+)");
  private static final Pattern OTHER_DATABASE =
      Pattern.compile(
          "db\\.backends\\.(?!sqlite3)|DATABASE_URL|dj_database_url|env\\.db|ENGINE['\"]: *[^ '\"]");

  /** An empty list allows localhost, as long as DEBUG is on. */
  private static final Pattern OTHER_HOSTS =
      Pattern.compile("(?m)^ *ALLOWED_HOSTS\\b(?! *= *\\[])(?!.*(localhost|[\"']\\*[\"']))");

  /** Each may need a web server in front, collectstatic or another server, or covers the pages. */
  private static final Pattern NEEDS_ADAPTING =
      Pattern.compile(
          "(?m)^ *(DEBUG\\b[^=\\n]{0,20}= *+(?!True\\b)|SECURE_SSL_REDIRECT|DJANGO_VITE)|[\"'](debug_toolbar|django_tailwind_cli|channels[\"'])");

  private static final Pattern USES_DJANGO =
      Pattern.compile("DJANGO_SETTINGS_MODULE|(from|import) django");

  private static final Pattern NOT_OWN =
      Pattern.compile("(.*/)?(tests?|examples?|docs|.*template.*)/.*");

  private static final Pattern TAILWIND_VERSION =
      Pattern.compile("TAILWIND_CLI_VERSION *= *[\"']([34]\\.\\d{1,3}\\.\\d{1,3})[\"']");

  private DjangoProjects() {}

  /** From the directory. One further down counts if it has no dependencies of its own. */
  static Optional<String> manageScript(
      String directory, PythonDependencies dependencies, ProjectFiles files) throws IOException {
    Optional<String> usual = files.firstOf(directory, "manage.py", "src/manage.py");
    if (usual.isPresent()) {
      // Other frameworks' projects have a script of that name too.
      boolean other =
          !dependencies.mentions("django")
              && dependencies.mentions("(flask|fastapi|litestar|quart|sanic|tornado|aiohttp)")
              && !USES_DJANGO.matcher(files.readText(directory, usual.get())).find();
      return usual.filter(_ -> !other);
    }
    if (dependencies.mentions("(django|wagtail)")) {
      for (String file : files.find(directory, "/manage.py", 3)) {
        String script = ProjectFiles.relative(directory, file);
        if (!NOT_OWN.matcher(script).matches()
            && PythonDependencies.at(ProjectFiles.parent(file), files).isEmpty()) {
          return Optional.of(script);
        }
      }
    }
    return Optional.empty();
  }

  static String start(
      String directory, String script, PythonDependencies dependencies, ProjectFiles files)
      throws IOException {
    // Settings may name directories from where manage.py is.
    String inner = ProjectFiles.parent(script);
    String home = inner.isEmpty() ? directory : ProjectFiles.join(directory, inner);
    String manage = dependencies.pythonFrom(home) + " manage.py";
    String settings = settings(directory, home, files);
    return (inner.isEmpty() ? "" : "cd " + ShellWords.quote("./" + inner) + " && ")
        + settingsModule(home, files).map(DjangoProjects::defaultSettings).orElse("")
        + serve(manage, settings);
  }

  /** For a project with no manage.py: Django's own script, with the settings of its wsgi.py. */
  static Optional<String> startWithoutScript(
      String directory, PythonDependencies dependencies, ProjectFiles files) throws IOException {
    for (String file : files.find(directory, "sgi.py", 4)) {
      Matcher named = SETTINGS_MODULE.matcher(files.readText("", file));
      if (!NOT_OWN.matcher(ProjectFiles.relative(directory, file)).matches() && named.find()) {
        String python = dependencies.pythonFrom(directory);
        String admin = python + " " + python.replaceFirst("python(?='?$)", "django-admin");
        return Optional.of(
            "export PYTHONPATH=.:src && "
                + defaultSettings(named.group(1))
                + serve(admin, settings(directory, directory, files)));
      }
    }
    return Optional.empty();
  }

  private static String defaultSettings(String module) {
    return "export DJANGO_SETTINGS_MODULE=\"${DJANGO_SETTINGS_MODULE:-" + module + "}\" && ";
  }

  private static String serve(String manage, String settings) {
    boolean adapted =
        OTHER_HOSTS.matcher(settings).find() || NEEDS_ADAPTING.matcher(settings).find();
    return migrate(manage, settings)
        + (adapted ? "postern-django " : "")
        + Stack.DJANGO.program.formatted(manage)
        + " "
        + Stack.DJANGO.portOption;
  }

  /** Never for a database but SQLite, since another may be a shared one. */
  private static String migrate(String manage, String settings) {
    if (!settings.contains("sqlite")) {
      return "";
    }
    return settings.contains("backends.sqlite3")
            && !OTHER_DATABASE.matcher(settings).find()
            && !settings.contains("DatabaseCache")
        ? manage + " migrate --noinput --run-syncdb && "
        : "postern-sqlite " + manage + " && ";
  }

  private static String settings(String directory, String home, ProjectFiles files)
      throws IOException {
    // The module that manage.py names, and those beside it, may have any name.
    Matcher named = SETTINGS_MODULE.matcher(files.readText(home, "manage.py"));
    String beside =
        named.find() && !named.group(1).contains("settings")
            ? ProjectFiles.join(home, ProjectFiles.parent(named.group(1).replace('.', '/')))
            : "/";
    StringBuilder text = new StringBuilder(files.readText(directory, ".env.example"));
    for (String file : files.find(directory, ".py", 4)) {
      if (file.contains("settings") || ProjectFiles.parent(file).equals(beside)) {
        text.append('\n').append(files.readText("", file));
      }
    }
    return text.toString();
  }

  /** True if the settings name a package that manage.py cannot import from where it is. */
  static boolean usesFromOutside(String home, String folder, ProjectFiles files)
      throws IOException {
    String name = folder.replaceFirst(".*/", "");
    return !files.has(home, name)
        && Pattern.compile("[\"']" + Pattern.quote(name) + "[\"'.]")
            .matcher(settings(home, home, files))
            .find();
  }

  /**
   * What django-tailwind's own install and build commands run. django-tailwind-cli would download
   * its program from a public host, so it gets npm's, which postern-django runs. Empty without
   * either.
   */
  static String buildTailwind(String directory, PythonDependencies dependencies, ProjectFiles files)
      throws JobFailure, IOException {
    if (dependencies.mentions("django[_-]tailwind[_-]cli")) {
      String settings = settings(directory, directory, files);
      Matcher pinned = TAILWIND_VERSION.matcher(settings);
      String version =
          pinned.find() ? pinned.group(1) : files.has(directory, "tailwind.config.js") ? "3" : "4";
      return Workspace.commandIn(
          dependencies.directory(),
          directory,
          "npm install --prefix .venv/tailwind tailwindcss@"
              + version
              + (version.startsWith("3")
                  ? " @tailwindcss/aspect-ratio @tailwindcss/container-queries"
                  : " @tailwindcss/cli@" + version)
              // The downloaded program has these built in.
              + " @tailwindcss/forms @tailwindcss/typography"
              + (settings.contains("DAISY_UI") || settings.contains("cli-extra")
                  ? " daisyui"
                  : ""));
    }
    if (dependencies.mentions("django[_-]tailwind")) {
      for (String file : files.find(directory, "/static_src/package.json", 5)) {
        String build =
            AssetPackage.at(ProjectFiles.parent(file), new Workspaces(files), files)
                .map(theme -> theme.installAndBuild(files))
                .orElse("");
        if (!build.isEmpty()) {
          return Workspace.commandIn(ProjectFiles.parent(file), directory, build);
        }
      }
    }
    return "";
  }

  /** The module for development, where manage.py names none, or names only their empty package. */
  private static Optional<String> settingsModule(String home, ProjectFiles files)
      throws IOException {
    String manage = files.readText(home, "manage.py");
    Matcher named = SETTINGS_MODULE.matcher(manage);
    if (named.find()) {
      String path = named.group(1).replace('.', '/');
      // An installed package's modules are named from above.
      for (String root : ProjectFiles.upFrom(home)) {
        if (files.has(root, path + ".py")
            || !files.readText(root, path + "/__init__.py").isBlank()) {
          return Optional.empty();
        }
      }
    } else if (manage.contains("environ") || manage.contains("dotenv")) {
      return Optional.empty();
    }
    return files.find(home, ".py", 3).stream()
        .map(file -> ProjectFiles.relative(home, file))
        .filter(file -> file.matches("(\\w+/)?settings(/(dev|development|local))?\\.py"))
        .map(file -> file.replaceFirst("\\.py$", "").replace('/', '.'))
        .findFirst();
  }
}
