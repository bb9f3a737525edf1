package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.postern.agent.compose.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows a shell script without running it, through its directories, variables and functions, and
 * into the scripts and targets that it calls. Of a condition it takes the first branch.
 */
final class RecipeShell {
  /** Where the repository's root is, for a script that runs in no image. */
  static final String CHECKOUT = "/checkout/";

  /** The variable that holds the directory of the Makefile which is being followed. */
  static final String MAKE_DIRECTORY = "0_MAKE";

  private static final int MAX_DEPTH = 8;
  private static final int MAX_COMMANDS = 2000;
  private static final int MAX_TEXT = 200_000;
  private static final int MAX_WORD = 1500;
  private static final Pattern ASSIGNMENT = Pattern.compile("(?s)([A-Za-z_]\\w*+)=(.*)");
  private static final Pattern VARIABLE =
      Pattern.compile("\\$(?:\\{(\\w++)(?::?[-=]([^{}]*+))?}|(\\w++))");
  private static final Pattern FUNCTION =
      Pattern.compile(
          "(?ms)^(?:function ++([\\w-]++) *+(?:\\(\\))?|([\\w-]++) *+\\(\\))\\s*+\\{(.{0,5000}?)^}");
  private static final Pattern BRACES = Pattern.compile("([^{$]*+)\\{([^}]*+)}(.*)");
  private static final Pattern SUBSTITUTION = Pattern.compile("\\$\\([^()]*+\\)|`[^`]*+`");

  private final ProjectFiles files;
  private final List<Recipe.Step> steps = new ArrayList<>();
  private final Map<String, String> functions = new HashMap<>();
  private final Map<String, Optional<BuildTargets>> targets = new HashMap<>();
  private final Set<String> made = new HashSet<>();
  private Map<String, String> mounts = Map.of();
  private int commands;
  private int textRead;

  /** What a subshell gets a copy of. */
  private static final class Scope {
    String directory;
    final Map<String, String> variables;
    final Map<String, String> exported;

    Scope(String directory, Map<String, String> variables, Map<String, String> exported) {
      this.directory = directory;
      this.variables = new HashMap<>(variables);
      this.exported = new LinkedHashMap<>(exported);
    }

    Scope in(String other) {
      return new Scope(other, variables, exported);
    }
  }

  RecipeShell(ProjectFiles files) {
    this.files = files;
  }

  List<Recipe.Step> steps() {
    return steps.stream().distinct().toList();
  }

  void add(Recipe.Step step) {
    steps.add(step);
  }

  /** Follows a script that starts in a directory of the repository. */
  RecipeShell follow(String directory, String script) throws IOException {
    follow(script, new Scope(CHECKOUT + directory, Map.of(), Map.of()), 0);
    return this;
  }

  /** {@code mounts} gives the repository's directory for each of an image's. */
  void follow(
      String script,
      String directory,
      Map<String, String> mounts,
      Map<String, String> variables,
      Map<String, String> exported)
      throws IOException {
    this.mounts = mounts;
    follow(script, new Scope(directory, variables, exported), 0);
  }

  static String absolute(String directory, String path) {
    return Path.of("/", directory).resolve(path.replaceAll("[^ -~]", "?")).normalize().toString();
  }

  /** The path in the repository, by the deepest of the mounts that hold it. */
  static Optional<String> inRepository(String absolute, Map<String, String> mounts) {
    Map<String, String> all = new HashMap<>(mounts);
    all.put(CHECKOUT, "");
    Path path = Path.of(absolute);
    return all.entrySet().stream()
        .filter(mount -> path.startsWith(mount.getKey()))
        .max(Comparator.comparingInt(mount -> mount.getKey().length()))
        .map(mount ->
            Path.of(mount.getValue()).resolve(Path.of(mount.getKey()).relativize(path)).toString());
  }

  private void follow(String script, Scope outer, int depth) throws IOException {
    if (depth > MAX_DEPTH || script.length() > MAX_TEXT - textRead) {
      return;
    }
    textRead += script.length();
    Deque<Scope> scopes = new ArrayDeque<>(List.of(outer));
    // For each open "if", whether its commands are passed over.
    Deque<Boolean> conditions = new ArrayDeque<>();
    String before = "";
    for (Words.Command command : Words.commands(simplified(script)).orElse(List.of())) {
      List<String> words = new ArrayList<>(command.words());
      boolean passedOver = before.matches("[|<>]") || command.end().matches("[|<>]");
      passedOver |= before.equals("||");
      before = command.end();
      while (!words.isEmpty() && words.getFirst().matches("then|else|do|\\{|\\(")) {
        String keyword = words.removeFirst();
        if (keyword.equals("(")) {
          scopes.push(scopes.element().in(scopes.element().directory));
        } else if (keyword.equals("else") && conditions.poll() != null) {
          conditions.push(true);
        }
      }
      int closed = 0;
      for (; !words.isEmpty() && words.getLast().equals(")"); closed++) {
        words.removeLast();
      }
      String first = words.isEmpty() ? "" : words.getFirst();
      if (first.matches("if|case")) {
        conditions.push(first.equals("case"));
      } else if (first.matches("fi|esac|elif")) {
        if (conditions.poll() != null && first.equals("elif")) {
          conditions.push(true);
        }
      } else if (!first.isEmpty()
          && !passedOver
          && !conditions.contains(true)
          && commands++ < MAX_COMMANDS) {
        run(words, scopes.element(), depth);
      }
      for (; closed > 0 && scopes.size() > 1; closed--) {
        scopes.pop();
      }
    }
  }

  /** Takes the functions out, and leaves what {@link Words} can split. */
  private String simplified(String script) {
    String text =
        script
            .replace("\r", "")
            .replaceAll("(?m)^[ \\t]*+#.*|[ \\t]#[ \\t][^\"\\n]*+$", "")
            .replaceAll("(?ms)<<-? ?[\"']?(\\w++).{0,5000}?^\\s*+\\1$", "> -")
            .replaceAll("\\d?>&\\d|[\\d&]?> ?/dev/null", "")
            // An array holds options such as --minify, without which a build works too.
            .replaceAll(" \"\\$\\{\\w++\\[@]}\"", "")
            .replaceAll("\\$\\(pwd\\)|`pwd`", "\\${PWD}")
            .replaceAll("\\$\\(dirname [^()]{0,20}(\\$\\{?0|BASH_SOURCE)[^()]*+\\)", "\\${0_DIR}")
            .replaceAll("\\$\\( ?cd \"?([^()\" ]++)\"? *+(&&|;) pwd( -P)? ?\\)", "$1");
    for (int level = 0; level < 3; level++) {
      text = SUBSTITUTION.matcher(text).replaceAll(Matcher.quoteReplacement(Recipe.UNKNOWN));
    }
    return FUNCTION
        .matcher(text)
        .replaceAll(found -> {
          functions.put(found.group(found.group(1) == null ? 2 : 1), found.group(3));
          return "";
        })
        .replaceAll("(?m)(^|[\\s;&|])\\(", "$1( ")
        .replaceAll("(?m)\\)(?=$|[\\s;&|])", " )");
  }

  private void run(List<String> written, Scope scope, int depth) throws IOException {
    List<String> words =
        new ArrayList<>(written.stream().map(word -> expand(word, scope)).toList());
    boolean exports = words.getFirst().equals("export");
    Map<String, String> own = new LinkedHashMap<>();
    while (!words.isEmpty()) {
      Matcher assignment = ASSIGNMENT.matcher(words.getFirst());
      if (assignment.matches()) {
        own.put(assignment.group(1), assignment.group(2));
      } else if (!words.getFirst().matches("export|local|readonly|env|exec|time|corepack|")) {
        break;
      }
      words.removeFirst();
    }
    if (words.isEmpty() || exports) {
      scope.variables.putAll(own);
      scope.exported.putAll(exports ? own : Map.of());
      return;
    }
    String program = words.getFirst();
    Optional<String> here = inRepository(absolute(scope.directory, "."), mounts);
    Scope inner = scope.in(scope.directory);
    inner.variables.putAll(own);
    inner.exported.putAll(own);
    if (program.matches("cd|pushd") && words.size() > 1) {
      scope.variables.put("OLDPWD", scope.directory);
      scope.directory =
          absolute(
              scope.directory, words.get(1).equals("-") ? expand("$OLDPWD", inner) : words.get(1));
    } else if (program.equals("popd")) {
      scope.directory = expand("$OLDPWD", scope);
    } else if (functions.containsKey(program)) {
      follow(functions.getOrDefault(program, ""), inner, depth + 1);
    } else if (program.matches("(ba)?sh") && words.size() > 2 && words.get(1).matches("-\\w*c")) {
      follow(words.get(2), inner, depth + 1);
    } else if (program.matches("make|task|just")) {
      make(words, inner, depth);
    } else if (program.matches("cp|mv|mkdir|rm")) {
      List<String> resolved =
          words.stream()
              .flatMap(RecipeShell::choices)
              .map(word ->
                  word.equals(program) || word.startsWith("-") ? word : path(word, scope.directory))
              .toList();
      // An image may work on the repository's files from a directory that is not among them.
      steps.add(new Recipe.Step("", Map.of(), resolved));
    } else if (!script(words, inner, depth) && here.isPresent()) {
      words.replaceAll(word -> {
        String option =
            word.matches("--[\\w-]+=/.*") ? word.substring(0, word.indexOf('=') + 1) : "";
        return Optional.of(word.substring(option.length()))
            .filter(path -> path.startsWith("/") && (option.isEmpty() || option.contains("out")))
            .flatMap(path -> inRepository(absolute("", path), mounts))
            .map(path -> option + "./" + ProjectFiles.relative(here.get(), path))
            .orElse(word);
      });
      steps.add(new Recipe.Step(here.get(), inner.exported, words));
    }
  }

  /** The words that one with braces stands for. */
  private static Stream<String> choices(String word) {
    Matcher braces = BRACES.matcher(word);
    return braces.matches()
        ? Splitter.on(',')
            .splitToStream(braces.group(2))
            .map(each -> braces.group(1) + each + braces.group(3))
        : Stream.of(word);
  }

  /** It keeps the ending that tells cp to take a directory's contents, or to copy into one. */
  private String path(String word, String directory) {
    String ending = word.endsWith("/.") ? "/." : word.endsWith("/") ? "/" : "";
    return inRepository(absolute(directory, word), mounts)
        .map(path -> (path.isEmpty() ? "." : path) + ending)
        .orElse(Recipe.UNKNOWN);
  }

  /** False if the command is no shell script of the repository. */
  private boolean script(List<String> words, Scope scope, int depth) throws IOException {
    List<String> call =
        words.stream().dropWhile(word -> word.matches("(/bin/)?(ba)?sh|source|\\.|-\\w+")).toList();
    String path = call.isEmpty() ? "/" : absolute(scope.directory, call.getFirst());
    String text = files.readText("", inRepository(path, mounts).orElse(""));
    if (text.isEmpty() || !(path.endsWith(".sh") || text.matches("(?s)#![^\\n]{0,40}sh\\b.*"))) {
      return false;
    }
    scope.variables.put("0_DIR", absolute(path, ".."));
    for (int index = 1; index < call.size(); index++) {
      scope.variables.put(String.valueOf(index), call.get(index));
    }
    follow(text, scope, depth + 1);
    // Such a script picks one of its functions by its first argument.
    if (call.size() > 1) {
      follow(functions.getOrDefault(call.get(1), ""), scope, depth + 1);
    }
    return true;
  }

  private void make(List<String> words, Scope scope, int depth) throws IOException {
    List<String> goals = new ArrayList<>();
    for (int index = 1; index < words.size(); index++) {
      String word = words.get(index);
      if (word.matches("-w?C|--directory|-d") && index + 1 < words.size()) {
        scope.directory = absolute(scope.directory, words.get(++index));
      } else if (!word.matches("-.*|.*[=$].*|\\d+")) {
        goals.add(word);
      }
    }
    Optional<String> directory = inRepository(absolute(scope.directory, "."), mounts);
    String key = words.getFirst() + " " + directory;
    if (directory.isPresent() && !targets.containsKey(key)) {
      targets.put(key, BuildTargets.read(words.getFirst(), directory.get(), files));
    }
    Optional<BuildTargets> found = targets.getOrDefault(key, Optional.empty());
    if (found.isPresent()) {
      Set<String> seen = new HashSet<>();
      scope.variables.put(MAKE_DIRECTORY, scope.directory);
      for (String goal : goals.isEmpty() ? List.of(found.get().first()) : goals) {
        if (made.add(key + goal)) {
          for (String script : found.get().scripts(goal, seen)) {
            follow(script, scope.in(scope.directory), depth + 1);
          }
        }
      }
    }
  }

  private static String expand(String word, Scope scope) {
    String expanded =
        VARIABLE
            .matcher(Ascii.truncate(word, MAX_WORD, Recipe.UNKNOWN))
            .replaceAll(found -> {
              String name = found.group(found.group(1) == null ? 3 : 1);
              String otherwise = found.group(2) == null ? Recipe.UNKNOWN : found.group(2);
              return Matcher.quoteReplacement(
                  name.equals("PWD")
                      ? scope.directory
                      : scope.variables.getOrDefault(name, otherwise));
            });
    return CharMatcher.is('\0').removeFrom(Ascii.truncate(expanded, MAX_WORD, Recipe.UNKNOWN));
  }
}
