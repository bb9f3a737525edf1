package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Picks the steps that build assets and put them in place out of a recipe. */
final class AssetSteps {
  private static final int MAX_STEPS = 60;
  private static final String TOOLS =
      "webpack(-cli)?|vite|rollup|parcel|esbuild|gulp|grunt|tsc|ng|vue-cli-service|react-scripts|next|nux[ti]"
          + "|(@tailwindcss/cli|tailwindcss)|postcss|sass|node-sass|lessc|stylus|terser|uglifyjs|cleancss|lingui|elm";
  private static final Pattern BUILDS_NOTHING =
      Pattern.compile(
          "(?i)lint|fix|update|upgrade|outdated|cover|test|check|format|prettier|watch|serve|start|\\bdev\\b|docker|clean|audit|deploy|publish|e2e|storybook|\\bdocs\\b|extract|--noEmit|--version");
  private static final Pattern OF_THE_MACHINE =
      Pattern.compile(
          "PATH|HOME|USER|CI|TZ|LANG|PORT|HOST|C?GO.*|(?i:npm|pnpm|yarn|corepack|pip|python|uv|poetry|debian).*|NODE_(?!ENV|OPTIONS).*|CYPRESS.*|PUPPETEER.*");
  private static final Pattern PATH = Pattern.compile("(?!.*\\.\\.)[\\w.@][\\w.@/*-]*");

  /** What one step does. */
  sealed interface Action {}

  /** A command in a package, which is installed first. Empty if it is only installed. */
  record Build(AssetPackage where, String directory, String command) implements Action {}

  /** A compiler of style sheets that belongs to no package. */
  record Compile(String directory, String command) implements Action {}

  /** {@code target} is the file's own path, or the directory that gets the contents. */
  record Copy(String source, String target, boolean isDirectory, boolean overwrites)
      implements Action {
    String command(String from) {
      String to = way(from, target);
      String folder = isDirectory || source.contains("*") ? to : ProjectFiles.parent(to);
      String paths = way(from, source) + (isDirectory ? "/. " : " ") + to;
      // Some releases of cp fail when -n keeps a file.
      return (folder.isEmpty() ? "" : "mkdir -p " + folder + " && ")
          + (overwrites
              ? "cp -R " + paths
              : "(cp -Rn " + paths + " || ls -d " + way(from, source) + ")");
    }

    private static String way(String from, String path) {
      String way = ProjectFiles.relative(from, path);
      return way.isEmpty() ? "." : way;
    }
  }

  private final Workspaces workspaces;
  private final ProjectFiles files;
  private final List<Action> actions = new ArrayList<>();
  private final Set<String> made = new HashSet<>();
  private final Set<String> removed = new HashSet<>();
  private final Set<String> programs = new HashSet<>();

  private AssetSteps(Workspaces workspaces, ProjectFiles files) {
    this.workspaces = workspaces;
    this.files = files;
  }

  static List<Action> of(Recipe recipe, Workspaces workspaces, ProjectFiles files)
      throws JobFailure, IOException {
    AssetSteps steps = new AssetSteps(workspaces, files);
    for (Recipe.Step step : recipe.steps()) {
      if (files.isPlainDirectory(step.directory()) && steps.actions.size() < MAX_STEPS) {
        steps.read(step);
      }
    }
    return steps.actions.stream().distinct().toList();
  }

  /** True for a word that is known, and that names neither a host nor a path of an image. */
  static boolean isPlain(String word) {
    return word.matches("(?!/|.*(://|=/))[\\w@.:/=,+ -]+");
  }

  private static String quote(String word) {
    return word.matches("[\\w@.:/=,+-]+") ? word : ShellWords.quote(word);
  }

  private void read(Recipe.Step step) throws JobFailure, IOException {
    List<String> operands = step.operands();
    switch (step.program()) {
      case "mkdir" ->
          operands.stream()
              .map(AssetSteps::bare)
              .forEach(path -> made.addAll(ProjectFiles.upFrom(path)));
      case "rm" -> operands.stream().map(AssetSteps::bare).forEach(removed::add);
      case "cp", "mv" -> {
        for (int index = 0; index < operands.size() - 1; index++) {
          copy(operands.get(index), operands.getLast(), !step.words().contains("-Rn"));
        }
      }
      case "go" -> {
        int output = step.words().indexOf("-o") + 1;
        if (output > 0 && output < step.words().size()) {
          programs.add(
              RecipeShell.absolute(step.directory(), step.words().get(output)).substring(1));
        }
      }
      case "npm", "yarn", "pnpm", "bun" -> manager(step);
      case "npx", "bunx", "pnpx" -> tool(step, step.directory(), step.arguments());
      default -> tool(step, step.directory(), step.words());
    }
  }

  private static String bare(String path) {
    return path.replaceFirst("/[.*]?$", "").replaceFirst("^\\.$", "");
  }

  /** In a form that gives the same result when setup runs again. */
  private void copy(String from, String to, boolean overwrites) {
    String source = bare(from);
    String target = bare(to);
    if (!PATH.matcher(from).matches()
        || !PATH.matcher(to).matches()
        || to.contains("*")
        || programs.contains(source)) {
      return;
    }
    boolean contents = from.matches(".*/[.*]");
    boolean isDirectory =
        contents || files.isPlainDirectory(source) || !source.matches(".*([^/]\\.\\w+|\\*.*)");
    boolean into =
        to.matches(".*/\\.?")
            || made.contains(target)
            || (files.isPlainDirectory(target) && !removed.contains(target));
    if (into && !contents && !source.contains("*")) {
      target = ProjectFiles.join(target, source.substring(source.lastIndexOf('/') + 1));
    }
    if (isDirectory) {
      made.add(target);
    }
    actions.add(new Copy(source, target, isDirectory, overwrites || !files.has("", target)));
  }

  private void manager(Recipe.Step step) throws JobFailure, IOException {
    String directory = step.directory();
    String member = "";
    List<String> words = new ArrayList<>();
    List<String> given =
        step.arguments().stream()
            .flatMap(word ->
                word.matches("--(prefix|cwd|dir|filter|workspace)=.*")
                    ? List.of(word.split("=", 2)).stream()
                    : List.of(word).stream())
            .toList();
    for (int index = 0; index < given.size(); index++) {
      String word = given.get(index);
      if (word.matches("--prefix|--cwd|--dir|-C") && index + 1 < given.size()) {
        directory = RecipeShell.absolute(directory, given.get(++index)).substring(1);
      } else if (word.matches("--filter|-F|--workspace|-w|workspace")
          && words.size() < 3
          && index + 1 < given.size()) {
        member = given.get(++index);
      } else if (!words.isEmpty() || !word.startsWith("-")) {
        words.add(word);
      }
    }
    Optional<AssetPackage> found = AssetPackage.at(directory, workspaces, files);
    if (found.isPresent() && !member.isEmpty()) {
      String name = member.replaceAll("^\\./|\\.\\.\\.$", "");
      Optional<Manifest> named =
          found.get().workspace().members().stream()
              .filter(each ->
                  ("/" + each.text("name")).endsWith("/" + name) || each.directory().equals(name))
              .findFirst();
      found =
          named.isPresent()
              ? AssetPackage.at(named.get().directory(), workspaces, files)
              : Optional.empty();
    }
    if (found.isEmpty()) {
      return;
    }
    AssetPackage where = found.get();
    if (words.isEmpty() || words.getFirst().matches("install|ci|i")) {
      actions.add(new Build(where, where.directory(), ""));
      return;
    }
    List<String> call =
        words.stream().dropWhile(word -> word.matches("run|run-script|exec|x|-.*")).toList();
    String script = call.isEmpty() ? "" : where.manifest().script(call.getFirst());
    if (script.isEmpty()) {
      tool(step, where.directory(), call);
    } else if (!BUILDS_NOTHING.matcher(call.getFirst()).find() && AssetPackage.canRun(script)) {
      List<String> passed =
          call.stream().skip(1).filter(word -> !word.matches("--|--silent|--if-present")).toList();
      String arguments =
          passed.isEmpty() || !passed.stream().allMatch(AssetSteps::isPlain)
              ? ""
              : where.workspace().manager().beforeArguments() + quoted(passed);
      actions.add(
          new Build(
              where, where.directory(), variables(step) + where.run(call.getFirst()) + arguments));
    }
  }

  private void tool(Recipe.Step step, String directory, List<String> written)
      throws JobFailure, IOException {
    List<String> words = written.stream().dropWhile(word -> word.startsWith("-")).toList();
    if (words.isEmpty()) {
      return;
    }
    String name =
        words
            .getFirst()
            .replaceFirst("(?<=.)@[\\w.]+$", "")
            .replaceAll(".*/(?!cli$)|\\.js$", "")
            .replaceFirst("^(@tailwindcss/cli|tailwind(css)?(-.*)?)$", "tailwindcss");
    List<String> arguments = words.subList(1, words.size());
    String text = quoted(arguments);
    boolean isScript =
        name.equals("node")
            && !arguments.isEmpty()
            && arguments.getFirst().matches("[\\w./-]*(build|bundle|webpack|copy)[\\w./-]*");
    if (!(isScript || name.matches(TOOLS))
        || !arguments.stream().allMatch(AssetSteps::isPlain)
        || !AssetPackage.canRun(text)
        || readsTheImage(arguments, directory)
        || BUILDS_NOTHING.matcher(text.replaceAll("\\S*(/|-css)\\S*", "")).find()) {
      return;
    }
    for (String place : ProjectFiles.upFrom(directory)) {
      Optional<AssetPackage> where = AssetPackage.at(place, workspaces, files);
      if (where.isPresent() && (isScript || supplies(where.get(), name))) {
        actions.add(
            new Build(
                where.get(),
                directory,
                variables(step) + (isScript ? name + text : where.get().runTool(name + text))));
        return;
      }
    }
    StyleCompilers.command(name, arguments, directory, files)
        .ifPresent(command -> actions.add(new Compile(directory, command + text)));
  }

  /** Tailwind fails on a style sheet that looks for its classes under an absolute path. */
  private boolean readsTheImage(List<String> arguments, String directory) throws IOException {
    int input = arguments.indexOf("-i") + 1;
    return input > 0
        && input < arguments.size()
        && files.readText(directory, arguments.get(input)).matches("(?s).*source[( ][\"']/.*");
  }

  private static boolean supplies(AssetPackage where, String tool) {
    Set<String> has = where.manifest().dependencies();
    return switch (tool) {
      // Since version 4 the command is a package of its own.
      case "tailwindcss" ->
          has.contains("@tailwindcss/cli")
              || (where.manifest().text("dependencies", tool)
                      + where.manifest().text("devDependencies", tool))
                  .matches("\\D*[1-3]\\..*");
      case "lessc" -> has.contains("less");
      case "tsc" -> has.contains("typescript");
      case "ng" -> has.contains("@angular/cli");
      default ->
          has.stream()
              .anyMatch(name -> name.replaceAll("[@/-]", "").startsWith(tool.replace("-", "")));
    };
  }

  static String quoted(List<String> words) {
    return words.stream().map(word -> " " + quote(word)).collect(Collectors.joining());
  }

  private static String variables(Recipe.Step step) {
    return step.variables().entrySet().stream()
        .filter(each ->
            each.getKey().matches("[A-Z]\\w*") && !OF_THE_MACHINE.matcher(each.getKey()).matches())
        .filter(each ->
            each.getValue().matches("(?!.*://)[\\w.:/=,-]+|/(api)?")
                && !each.getValue().matches("/(?!api).+"))
        .limit(8)
        .map(each -> each.getKey() + "=" + each.getValue() + " ")
        .collect(Collectors.joining());
  }
}
