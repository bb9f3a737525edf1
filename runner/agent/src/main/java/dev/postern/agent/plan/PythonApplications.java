package dev.postern.agent.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the WSGI or ASGI application that a server is to import. */
record PythonApplications(String directory, PythonInstructions instructions, ProjectFiles files) {
  /** A server cannot call one whose first parameter has no default. */
  private static final Pattern FACTORY =
      Pattern.compile(
          "(?m)^def (create_app|make_app|get_app|get_application|create_application)\\((?!\\s*\\w+ *(:[^=,)\\[]*)?[,)])");

  private static final Pattern FLASK_APP =
      Pattern.compile(
          "(?:FLASK_APP[=: ] *|flask (?:--app[ =]|-A ))[\"']?(?:\\./)?(\\w[\\w./]{0,200})(?::(\\w{1,80})(?!\\w|\\([^)]))?(?![\\w./:-])");
  private static final Pattern SERVER =
      Pattern.compile("\\b(gunicorn|waitress-serve|uvicorn|hypercorn|daphne|granian) (.*)");
  private static final Pattern TARGET =
      Pattern.compile(
          "(?<![^ \"'])([a-zA-Z_][\\w.]{0,200}):([a-zA-Z_]\\w{0,80})(\\(\\))?(?![\\w.(])");
  private static final Pattern ROOT =
      Pattern.compile("--(?:app-dir|chdir|pythonpath)[ =](?:\\./)?(\\w[\\w/]{0,200})");
  private static final Pattern ASGI = Pattern.compile("(?i)uvicorn|hypercorn|daphne|asgi");
  private static final Pattern MADE_BARE = Pattern.compile("(?m)^\\w+ *= *(flask\\.)?Flask\\(");

  /** An import below the object, or a call that is given it, may load its views. */
  private static final Pattern ADDS_PAGES =
      Pattern.compile(
          "(?m)^(@\\w+\\.(route|get)\\(|(from|import) |\\w+\\.(register_blueprint|add_url_rule|add_resource)\\(|[\\w.]+\\(app\\b)");

  /**
   * A module and the object in it that is, or makes, the application.
   *
   * @param root the directory to import it from, which may be ""
   * @param module its path from that root, with no suffix
   * @param name empty if Flask is to find the object
   */
  record Entry(String root, String module, String name, boolean isFactory, String source) {
    String path() {
      return ProjectFiles.join(root, module);
    }

    String target() {
      return module.replace('/', '.') + ":" + name;
    }

    /** False for an object that is only made here, and is given its routes by whoever serves it. */
    boolean hasItsPages() {
      Matcher made = MADE_BARE.matcher(source);
      return !made.find()
          || source.contains("__main__")
          || ADDS_PAGES.matcher(source).find(made.end());
    }
  }

  Optional<Entry> flask() throws IOException {
    for (MatchResult named : instructions.find(FLASK_APP)) {
      String module = named.group(1).replaceFirst("(/__init__)?\\.py$", "");
      Optional<Entry> entry = at("", module, named.group(2) == null ? "" : named.group(2), false);
      if (entry.isPresent()) {
        return entry;
      }
    }
    // One at the top is what flask run would take, and a deployment's may need a deployment's
    // settings.
    Optional<Entry> found = made("(?:API)?Flask");
    if (found.filter(each -> files.has(directory, each.path() + ".py")).isPresent()
        && !found.get().path().contains("/")
        && !found.get().isFactory()) {
      return found;
    }
    Optional<Entry> served = served(false);
    if (served.isPresent()) {
      return served;
    }
    for (String module : List.of("wsgi", "app")) {
      Optional<Entry> importer =
          at("", module, "", false)
              .filter(each ->
                  files.has(directory, module + ".py")
                      && Pattern.compile("(?m)^from [\\w.]+ import .*\\bapp(lication)?\\b")
                          .matcher(each.source())
                          .find());
      if (importer.isPresent()) {
        return importer;
      }
    }
    return found;
  }

  /** {@code classes} is a pattern for those of the framework's applications. */
  Optional<Entry> asgi(String classes) throws IOException {
    Optional<Entry> served = served(true);
    return served.isPresent() ? served : made(classes).map(this::asItsImportsExpect);
  }

  /** The one that the project's own instructions give to a server. */
  Optional<Entry> served(boolean asgi) throws IOException {
    for (MatchResult line : instructions.find(SERVER)) {
      if (ASGI.matcher(line.group()).find() != asgi) {
        continue;
      }
      Matcher root = ROOT.matcher(line.group());
      String given = root.find() ? root.group(1).replaceFirst("/$", "") : "";
      for (MatchResult target : TARGET.matcher(line.group(2)).results().toList()) {
        boolean isFactory = target.group(3) != null || line.group().matches(".*--(factory|call).*");
        Optional<Entry> entry = at(given, target.group(1), target.group(2), isFactory);
        if (entry.isPresent()) {
          return entry;
        }
      }
    }
    return Optional.empty();
  }

  /** Empty unless the checkout has the module, and the module has the name. */
  private Optional<Entry> at(String given, String module, String name, boolean isFactory)
      throws IOException {
    String path = module.replace('.', '/');
    for (String root : List.of(given, "src")) {
      String from = ProjectFiles.join(root, path);
      String source =
          path.matches("\\w++(/\\w++){0,20}")
              ? files.readText(directory, from + ".py")
                  + files.readText(directory, from + "/__init__.py")
              : "";
      if (!source.isBlank() && (source.contains(name) || source.contains("import *"))) {
        return Optional.of(new Entry(root, path, name, isFactory, source));
      }
    }
    return Optional.empty();
  }

  /** Its imports may treat its top directory as the path, and not as a package. */
  private Entry asItsImportsExpect(Entry entry) {
    String top = entry.module().replaceFirst("/.*", "");
    String imports = "(?m)^ *(from|import) ";
    if (top.equals(entry.module())
        || Pattern.compile(imports + top + "\\b").matcher(entry.source()).find()) {
      return entry;
    }
    boolean inside =
        entry.module().matches("src/.*/.*")
            || (!Pattern.compile(imports + "\\.").matcher(entry.source()).find()
                && (top.equals("src") || !files.has(directory, top + "/__init__.py")));
    String below = entry.module().substring(top.length() + 1);
    return inside ? new Entry(top, below, entry.name(), entry.isFactory(), entry.source()) : entry;
  }

  private Optional<Entry> made(String classes) throws IOException {
    Pattern made =
        Pattern.compile(
            "(?m)^(\\w+)(?: *:[^=\\n]{1,80})? *= *(?:\\w+\\.)?(?:"
                + classes
                + "|(?:create|make|get|init)_app(?:lication)?)\\(");
    Optional<Entry> byFactory = Optional.empty();
    List<String> sources = new ArrayList<>(files.find(directory, ".py", 4));
    // Of those at one depth, the usual names first: others may be scripts that make one too.
    sources.sort(
        Comparator.comparingLong((String file) -> file.chars().filter(c -> c == '/').count())
            .thenComparing(file -> !file.matches("(.*/)?(app|main|wsgi|asgi|run|server)\\.py")));
    for (String file : sources) {
      String module = ProjectFiles.relative(directory, file).replaceFirst("(/__init__)?\\.py$", "");
      if (!module.matches("[\\w/]+")
          || module.matches(
              "(.*/)?(tests?|conftest|test_\\w+|examples?|docs|scripts|migrations|env)(/.*)?")) {
        continue;
      }
      String text = files.readText("", file);
      Matcher object = made.matcher(text);
      if (object.find()) {
        return Optional.of(new Entry("", module, object.group(1), false, text));
      }
      Matcher factory = FACTORY.matcher(text);
      if (byFactory.isEmpty() && factory.find()) {
        byFactory = Optional.of(new Entry("", module, factory.group(1), true, text));
      }
    }
    return byFactory;
  }
}
