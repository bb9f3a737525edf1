package dev.postern.agent.plan;

import com.google.common.collect.Lists;
import dev.postern.agent.compose.SourcePaths;
import dev.postern.agent.compose.Words;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Follows the scripts of package.json through each other, down to the programs that they run. */
final class PackageScripts {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_COMMANDS = 200;
  private static final int MAX_LENGTH = 4000;
  private static final Pattern ASSIGNMENT = Pattern.compile("(?s)[A-Za-z_]\\w*=.*");
  private static final Pattern WRAPPER =
      Pattern.compile(
          "cross-env|env|exec|postern-legacy-openssl|npx|bunx|--|--no|--no-install|--yes|-y");
  private static final Set<String> MANAGERS = Set.of("npm", "yarn", "pnpm", "bun");
  private static final Set<String> DIRECTORY_OPTIONS =
      Set.of(
          "--prefix", "--cwd", "--dir", "-C", "-w", "--workspace", "workspace", "--filter", "-F");
  private static final Set<String> RUNNERS =
      Set.of("concurrently", "conc", "npm-run-all", "npm-run-all2", "run-p", "run-s");
  private static final Pattern RUNNER_OPTION_WITH_VALUE =
      Pattern.compile(
          "-[ncslmt]|--(names|prefix|prefix-colors|success|max-processes|restart-tries|restart-after|hide)");

  private final ProjectFiles files;
  private final List<ScriptProgram> found = new ArrayList<>();
  private int commands;

  private PackageScripts(ProjectFiles files) {
    this.files = files;
  }

  /** Those of a script and of its pre script. Empty if there is no such script. */
  static List<ScriptProgram> ofScript(Manifest manifest, String name, ProjectFiles files)
      throws IOException {
    PackageScripts reader = new PackageScripts(files);
    reader.script(manifest, name, List.of(), List.of(), 0);
    return reader.found;
  }

  /** Those of shell code that runs in the package. */
  static List<ScriptProgram> ofCode(Manifest manifest, String code, ProjectFiles files)
      throws IOException {
    PackageScripts reader = new PackageScripts(files);
    reader.code(manifest, code, List.of(), List.of(), 0);
    return reader.found;
  }

  static List<Words.Command> commands(String code) {
    return Words.commands(code.length() > MAX_LENGTH ? "" : code).orElse(List.of()).stream()
        .filter(command -> !command.words().isEmpty())
        .toList();
  }

  /** The assignments that stand before a command's program. */
  static List<String> variables(List<String> words) {
    return words.subList(0, words.size() - unwrapped(words).size()).stream()
        .filter(ASSIGNMENT.asMatchPredicate())
        .toList();
  }

  static List<String> unwrapped(List<String> words) {
    return words.stream()
        .dropWhile(WRAPPER.asMatchPredicate().or(ASSIGNMENT.asMatchPredicate()))
        .toList();
  }

  /** The shell code that a runner such as concurrently is given. Empty for any other program. */
  static List<String> runnerParts(Manifest manifest, List<String> words) {
    List<String> parts = new ArrayList<>();
    if (words.isEmpty() || !RUNNERS.contains(words.getFirst())) {
      return parts;
    }
    boolean takesCode = words.getFirst().startsWith("conc");
    for (int index = 1; index < words.size(); index++) {
      String word = words.get(index);
      if (word.startsWith("-")) {
        boolean hasValue = word.equals("-p") || RUNNER_OPTION_WITH_VALUE.matcher(word).matches();
        index += takesCode && hasValue ? 1 : 0;
      } else if (takesCode && !word.matches("(?s)(npm|yarn|pnpm|bun):.*")) {
        parts.add(word);
      } else {
        String name = takesCode ? word.substring(word.indexOf(':') + 1) : word;
        String start = name.replaceFirst("(?s)\\*.*", "");
        (name.contains("*") ? manifest.scriptNames().stream() : Stream.of(name))
            .filter(each -> each.startsWith(start))
            .forEach(each -> parts.add("npm run " + each));
      }
    }
    return parts;
  }

  private void script(
      Manifest manifest, String name, List<String> variables, List<String> arguments, int depth)
      throws IOException {
    code(manifest, manifest.script("pre" + name), variables, List.of(), depth + 1);
    code(manifest, manifest.script(name), variables, arguments, depth + 1);
  }

  /** {@code arguments} go to the last command, as npm passes them. */
  private void code(
      Manifest manifest, String code, List<String> variables, List<String> arguments, int depth)
      throws IOException {
    List<Words.Command> all = depth > MAX_DEPTH ? List.of() : commands(code);
    Manifest here = manifest;
    for (int index = 0; index < all.size() && commands++ < MAX_COMMANDS; index++) {
      List<String> written = all.get(index).words();
      List<String> words = Lists.newArrayList(unwrapped(written));
      words.addAll(index == all.size() - 1 ? arguments : List.of());
      List<String> set = Stream.concat(variables.stream(), variables(written).stream()).toList();
      if (words.size() == 2 && words.getFirst().equals("cd")) {
        Optional<Manifest> there = packageAt(here, words.getLast());
        if (there.isEmpty()) {
          // What follows runs in a directory that is no package's.
          found.add(new ScriptProgram(here.directory(), set, words));
        }
        here = there.orElse(here);
      } else if (!words.isEmpty()) {
        command(here, words, set, depth);
      }
    }
  }

  private void command(Manifest manifest, List<String> words, List<String> variables, int depth)
      throws IOException {
    words.set(0, SourcePaths.name(words.getFirst()));
    List<String> parts =
        words.size() == 3 && words.get(1).equals("-c") && words.getFirst().matches("(ba)?sh")
            ? List.of(words.getLast())
            : runnerParts(manifest, words);
    for (String part : parts) {
      code(manifest, part, variables, List.of(), depth + 1);
    }
    if (!parts.isEmpty()
        || (MANAGERS.contains(words.getFirst()) && followed(manifest, words, variables, depth))) {
      return;
    }
    // As in dotenv -e .env -- vite, and yarn vite.
    int program =
        words.getFirst().matches("dotenv|env-cmd")
            ? words.indexOf("--") + 1
            : words.getFirst().matches("yarn|pnpm") && words.size() > 1 ? 1 : 0;
    List<String> own = unwrapped(words.subList(program, words.size()));
    if (!own.isEmpty()) {
      found.add(new ScriptProgram(manifest.directory(), variables, own));
    }
  }

  /** False if the package manager is not told to run a script. */
  private boolean followed(Manifest from, List<String> words, List<String> variables, int depth)
      throws IOException {
    List<String> rest = new ArrayList<>();
    Optional<Manifest> target = Optional.of(from);
    for (int index = 1; index < words.size(); index++) {
      String[] option = words.get(index).split("=", 2);
      if (DIRECTORY_OPTIONS.contains(option[0])
          && !rest.contains("--")
          && (option.length > 1 || index + 1 < words.size())) {
        target = packageAt(from, option.length > 1 ? option[1] : words.get(++index));
      } else if (!rest.isEmpty() || !words.get(index).matches("run|run-script|-.*")) {
        rest.add(words.get(index));
      }
    }
    if (rest.isEmpty() || target.isEmpty() || target.get().script(rest.getFirst()).isEmpty()) {
      return false;
    }
    rest.remove("--");
    script(target.get(), rest.getFirst(), variables, rest.subList(1, rest.size()), depth);
    return true;
  }

  /** By its path, or by its name in the workspace. */
  private Optional<Manifest> packageAt(Manifest from, String place) throws IOException {
    try {
      Optional<String> path =
          SourcePaths.resolve(from.directory(), place).filter(files::isPlainDirectory);
      return path.isPresent()
          ? Manifest.at(path.get(), files)
          : Workspace.members(from, files).stream()
              .filter(member -> member.text("name").equals(place))
              .findFirst();
    } catch (JobFailure _) {
      // Its install will say what is wrong with it.
      return Optional.empty();
    }
  }
}
