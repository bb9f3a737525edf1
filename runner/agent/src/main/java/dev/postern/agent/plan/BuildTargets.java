package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The targets of a Makefile, a justfile or a Taskfile, as shell scripts. */
final class BuildTargets {
  static final List<String> PROGRAMS = List.of("make", "task", "just");

  private static final int MAX_LINES = 3000;
  private static final int MAX_TEXT = 4000;
  private static final int MAX_EXPANDED = 5_000_000;
  private static final int MAX_TARGETS = 200;
  private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?:export |override )?\\s*+([\\w.-]++)\\s*+(:{0,2}|[?+!])=\\s*+(.*)");
  private static final Pattern RULE =
      Pattern.compile("@?([^\\s:#][^:#]*+)::?([^#;]*+)(?:;(.*)|#.*)?");
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\(([^()]*+)\\)|\\$\\{([^{}]*+)}|\\{\\{ *+\\.?([^{}]*?) *+}}");
  private static final Pattern INCLUDE = Pattern.compile("(?m)^-?include +([\\w./-]++)");

  /** Keeps make's $$ apart until its own variables are expanded. */
  private static final String DOLLAR = "\1";

  private record Target(List<String> needs, List<String> lines) {}

  private final Map<String, Target> targets = new LinkedHashMap<>();
  private final Map<String, String> variables = new HashMap<>();
  private boolean sharesAShell;
  private int expandedSoFar;

  private BuildTargets() {
    variables.putAll(
        Map.of("MAKE", "make", "MFLAGS", "", "MAKEFLAGS", "", "CLI_ARGS", "", "exeExt", ""));
    for (String name : List.of("PWD", "CURDIR", "shell pwd", "ROOT_DIR", "justfile_directory()")) {
      variables.put(name, DOLLAR + "{" + RecipeShell.MAKE_DIRECTORY + "}");
    }
  }

  /** Those that one of the {@link #PROGRAMS} would find in the directory. */
  static Optional<BuildTargets> read(String program, String directory, ProjectFiles files)
      throws IOException {
    Optional<String> name =
        switch (program) {
          case "make" -> files.firstOf(directory, "GNUmakefile", "Makefile", "makefile");
          case "just" -> files.firstOf(directory, "justfile", "Justfile", ".justfile");
          default ->
              files.firstOf(
                  directory, "Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml");
        };
    String text = name.isPresent() ? files.readText(directory, name.get()) : "";
    BuildTargets read = new BuildTargets();
    if (program.equals("task")) {
      read.readTasks(yaml(text));
    } else {
      for (var included : INCLUDE.matcher(text).results().limit(10).toList()) {
        read.readRules(files.readText(directory, included.group(1)), false);
      }
      read.readRules(text, program.equals("just"));
    }
    return Optional.of(read).filter(_ -> !read.targets.isEmpty());
  }

  Set<String> names() {
    return targets.keySet();
  }

  /** The one that runs if none is named. */
  String first() {
    return variables
        .getOrDefault(
            ".DEFAULT_GOAL", targets.containsKey("default") ? "default" : names().iterator().next())
        .strip();
  }

  /** Those of what it needs, and then its own. Each has a shell to itself. */
  List<String> scripts(String name, Set<String> seen) {
    List<String> scripts = new ArrayList<>();
    Target target = targets.get(name);
    if (target != null && seen.size() < MAX_TARGETS && seen.add(name)) {
      target.needs().forEach(need -> scripts.addAll(scripts(need, seen)));
      String source = target.needs().isEmpty() ? Recipe.UNKNOWN : target.needs().getFirst();
      List<String> own = new ArrayList<>();
      for (String line : target.lines()) {
        own.add(
            expand(line.replace("$@", name).replace("$<", source))
                .replaceFirst("^[\\s@+-]++", "")
                .replace(DOLLAR, "$"));
      }
      boolean isScript = !own.isEmpty() && own.getFirst().startsWith("#!");
      scripts.addAll(sharesAShell || isScript ? List.of(String.join("\n", own)) : own);
    }
    return scripts;
  }

  private void readRules(String text, boolean isJust) {
    sharesAShell |= text.contains(".ONESHELL");
    List<String> lines = new ArrayList<>();
    boolean defining = false;
    boolean otherBranch = false;
    for (String line :
        text.replace("$$", DOLLAR)
            .replaceAll("\\\\\\r?\\n\\s*+", " ")
            .lines()
            .limit(MAX_LINES)
            .toList()) {
      if (defining || line.startsWith("define ")) {
        defining = !line.startsWith("endef");
      } else if (line.matches("\\s*(ifn?(eq|def)|else|endif)\\b.*")) {
        // A condition is mostly about an option or a system, and then what follows "else" is usual.
        otherBranch =
            line.matches("\\s*(else )?(ifdef |ifeq ?\\((?![^,]*, ?\\)|,|.*(?i:linux))).*");
      } else if (!otherBranch && line.length() <= MAX_TEXT) {
        lines = readLine(line, lines, isJust);
      }
    }
  }

  /** Returns the lines of the rule that is open after this one. */
  private List<String> readLine(String line, List<String> open, boolean isJust) {
    Matcher assignment = ASSIGNMENT.matcher(line.strip());
    Matcher rule = RULE.matcher(line);
    List<String> lines = open;
    if (line.startsWith("\t") || (isJust && line.startsWith(" "))) {
      lines.add(line);
    } else if (assignment.matches()) {
      String value = assignment.group(3).replaceFirst("\\s#.*", "").strip();
      assign(
          assignment.group(1),
          assignment.group(2),
          isJust ? value.replaceAll("^[\"']|[\"']$", "") : value);
    } else if (rule.matches() && !rule.group(2).contains("=")) {
      lines = new ArrayList<>(Optional.ofNullable(rule.group(3)).stream().toList());
      List<String> names = WORDS.splitToList(expand(rule.group(1)));
      for (String name : isJust ? names.stream().limit(1).toList() : names) {
        List<String> needs = new ArrayList<>(WORDS.splitToList(expand(rule.group(2))));
        needs.addAll(0, targets.getOrDefault(name, new Target(List.of(), lines)).needs());
        if (!name.matches("\\.[A-Z_]+|.*%.*")) {
          targets.put(name, new Target(needs, lines));
        }
      }
    }
    return lines;
  }

  private void assign(String name, String operator, String value) {
    switch (operator) {
      case "?" -> variables.putIfAbsent(name, value);
      case "+" ->
          variables.put(
              name, Ascii.truncate(variables.getOrDefault(name, "") + " " + value, MAX_TEXT, ""));
      case "!" -> variables.put(name, Recipe.UNKNOWN);
      case "" -> variables.put(name, value);
      default -> variables.put(name, expand(value));
    }
  }

  private void readTasks(Node file) {
    entries(child(file, "vars")).forEach(this::assign);
    for (Node.Entry task : entries(child(file, "tasks"))) {
      entries(child(task.value(), "vars")).forEach(this::assign);
      String directory = text(child(task.value(), "dir"));
      List<String> lines = new ArrayList<>();
      List<Node> commands = new ArrayList<>(items(child(task.value(), "cmds")));
      commands.addAll(
          items(task.value() instanceof Node.Mapping ? child(task.value(), "cmd") : task.value()));
      for (Node command : commands) {
        String other = text(child(command, "task"));
        lines.add(
            other.isEmpty()
                ? (directory.isEmpty() ? "" : "cd " + directory + "\n")
                    + text(command)
                    + text(child(command, "cmd"))
                : "task " + other);
      }
      List<String> needs =
          items(child(task.value(), "deps")).stream()
              .map(need -> text(need) + text(child(need, "task")))
              .toList();
      targets.put(task.key(), new Target(needs, lines));
    }
  }

  private void assign(Node.Entry variable) {
    assign(
        variable.key(),
        "?",
        variable.value() instanceof Node.Scalar ? text(variable.value()) : Recipe.UNKNOWN);
  }

  /** From the inside out. A function's result is unknown, and so is a variable of the caller's. */
  private String expand(String text) {
    String expanded = text;
    for (int level = 0; level < 8; level++) {
      expanded =
          REFERENCE
              .matcher(Ascii.truncate(expanded, MAX_TEXT, Recipe.UNKNOWN))
              .replaceAll(found -> {
                String name =
                    found.group(found.group(1) != null ? 1 : found.group(2) != null ? 2 : 3);
                String value =
                    expandedSoFar < MAX_EXPANDED
                        ? variables.getOrDefault(name, Recipe.UNKNOWN)
                        : Recipe.UNKNOWN;
                expandedSoFar += value.length();
                return Matcher.quoteReplacement(value);
              });
    }
    return Ascii.truncate(expanded, MAX_TEXT, Recipe.UNKNOWN);
  }

  /** A file that cannot be read has nothing in it. */
  static Node yaml(String text) {
    try {
      return Document.yaml("", text).root();
    } catch (InvalidInputException _) {
      return new Node.Empty(0);
    }
  }

  static Node child(Node node, String key) {
    return entries(node).stream()
        .filter(entry -> entry.key().equals(key))
        .map(Node.Entry::value)
        .findFirst()
        .orElse(new Node.Empty(0));
  }

  /** A lone value counts as a list of one. */
  static List<Node> items(Node node) {
    return node instanceof Node.Sequence list
        ? list.items()
        : node instanceof Node.Empty ? List.of() : List.of(node);
  }

  static String text(Node node) {
    return node instanceof Node.Scalar scalar ? scalar.text() : "";
  }

  private static List<Node.Entry> entries(Node node) {
    return node instanceof Node.Mapping mapping ? mapping.entries() : List.of();
  }
}
