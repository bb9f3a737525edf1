package dev.postern.agent.plan;

import dev.postern.agent.compose.BuiltSource;
import dev.postern.agent.compose.SourcePaths;
import dev.postern.agent.compose.Words;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Rewrites what a built service's container would run, for a checkout with its dependencies
 * installed. Only the programs that such a checkout is sure to have are taken.
 */
record ContainerCommands(
    BuiltSource source, String directory, ProjectTools tools, ReviewedFiles files) {
  private static final int MAX_DEPTH = 3;
  private static final int MAX_COMMANDS = 200;
  private static final Pattern PREPARES =
      Pattern.compile(
          "(?i)migrat|upgrade|seed|loaddata|fixture|db[ :_-]?(push|setup|sync|deploy)|\\binit|populate|pre_?start|createsuperuser|createcachetable|prisma generate");
  private static final Pattern WRAPPERS =
      Pattern.compile("exec|env|cross-env|dumb-init|tini|--|\\w+=.*");

  /** These wait, print or tidy a container, which a sandbox has done or does not need. */
  private static final Pattern INCIDENTAL =
      Pattern.compile(
          "echo|printf|set|sleep|true|exit|chown|chmod|nc|pg_isready|mysqladmin|wait.*|dockerize|until|while|do|done|[:12]");

  private static final List<String> PYTHON_PROGRAMS =
      List.of("alembic", "flask", "celery", "dramatiq", "aerich", "arq", "uvicorn", "gunicorn");
  private static final List<String> NODE_PROGRAMS =
      List.of(
          "prisma",
          "knex",
          "sequelize",
          "sequelize-cli",
          "drizzle-kit",
          "typeorm",
          "node-pg-migrate",
          "tsx",
          "ts-node");

  /** True of a command that seems to migrate or fill a database. */
  static boolean prepares(String command) {
    return PREPARES.matcher(command).find();
  }

  /** The migrations and the like that a server runs before its last command. */
  List<String> preparation() throws JobFailure, IOException {
    List<Words.Command> commands = commands();
    List<String> steps = new ArrayList<>();
    for (Words.Command command : commands.subList(0, Math.max(0, commands.size() - 1))) {
      step(command).filter(ContainerCommands::prepares).ifPresent(steps::add);
    }
    return steps;
  }

  /** All that a task does, as one command. Empty if a part that matters needs the image. */
  Optional<String> whole() throws JobFailure, IOException {
    List<String> steps = new ArrayList<>();
    boolean afterRedirect = false;
    for (Words.Command command : commands()) {
      Optional<String> step = step(command);
      String program = SourcePaths.name(command.words().getFirst());
      if (step.isEmpty() && !afterRedirect && !INCIDENTAL.matcher(program).matches()) {
        return Optional.empty();
      }
      step.ifPresent(steps::add);
      afterRedirect = command.end().equals(">");
    }
    return Optional.of(String.join(" && ", steps)).filter(_ -> !steps.isEmpty());
  }

  private Optional<String> step(Words.Command command) throws JobFailure, IOException {
    return translate(command.words())
        // The development form asks questions, and writes new migrations.
        .map(step -> step.replaceFirst("prisma migrate dev.*", "prisma migrate deploy"))
        .map(step -> command.end().equals("||") ? "(" + step + " || true)" : step);
  }

  /** The command that keeps running. */
  Optional<String> last() throws JobFailure, IOException {
    List<Words.Command> commands = commands();
    return commands.isEmpty() ? Optional.empty() : translate(commands.getLast().words());
  }

  private List<Words.Command> commands() throws IOException {
    List<Words.Command> commands = new ArrayList<>();
    flatten(new Words.Command(source.service().commandLine(), ""), 0, commands);
    return commands;
  }

  /** Opens sh -c and the repository's scripts, down to the programs that they run. */
  private void flatten(Words.Command command, int depth, List<Words.Command> flat)
      throws IOException {
    List<String> words = command.words().stream().dropWhile(WRAPPERS.asMatchPredicate()).toList();
    if (words.isEmpty() || depth > MAX_DEPTH || flat.size() > MAX_COMMANDS) {
      return;
    }
    boolean shell = SourcePaths.name(words.getFirst()).matches("(ba|a|da)?sh") && words.size() > 1;
    List<String> rest = words.subList(shell ? 1 : 0, words.size());
    String script = script(rest.getFirst());
    List<Words.Command> inner = new ArrayList<>();
    if (shell && rest.size() > 1 && rest.getFirst().matches("-\\w*c\\w*")) {
      inner.addAll(Words.commands(rest.get(1)).orElse(List.of()));
    } else if (rest.getFirst().contains("wait") && rest.contains("--")) {
      inner.add(new Words.Command(rest.subList(rest.indexOf("--"), rest.size()), command.end()));
    } else if (!script.isEmpty()) {
      // An indented line is under a condition, which may not hold.
      script
          .replaceAll("\\\\\\R", " ")
          .lines()
          .filter(line -> line.matches("[^\\s#].*") && !line.contains("$@"))
          .limit(MAX_COMMANDS)
          .forEach(line ->
              inner.addAll(Words.commands(line.replaceFirst(" #.*", "")).orElse(List.of())));
      inner.add(new Words.Command(rest.subList(1, rest.size()), ""));
    } else {
      flat.add(new Words.Command(words, command.end()));
    }
    for (Words.Command each : inner.stream().limit(MAX_COMMANDS).toList()) {
      flatten(each, depth + 1, flat);
    }
  }

  /** The text of the repository's shell script, or nothing. */
  private String script(String word) throws IOException {
    Optional<String> path = file(word.startsWith("/") || word.contains("/") ? word : "./" + word);
    if (path.isEmpty() && !word.contains("/")) {
      path = file("/usr/local/bin/" + word);
    }
    String text = path.isPresent() ? files.texts("", List.of(path.get())) : "";
    return word.endsWith(".sh")
            || text.lines().limit(1).anyMatch(line -> line.matches("#!.*sh\\b.*"))
        ? text
        : "";
  }

  private Optional<String> translate(List<String> written) throws JobFailure, IOException {
    List<String> words =
        written.size() > 2
                && String.join(" ", written.subList(0, 2))
                    .matches("(poetry|uv|pipenv|pdm) run|(pnpm|npm|yarn) exec")
            ? written.subList(2, written.size())
            : written.size() > 1 && written.getFirst().matches("npx|bunx")
                ? written.subList(1, written.size())
                : written;
    if (words.stream().anyMatch(word -> word.matches("(?s).*([$`\\x00]|\\b(dist|build)/).*"))) {
      return Optional.empty();
    }
    String program = SourcePaths.name(words.getFirst());
    List<String> arguments = words.subList(1, words.size());
    if (program.matches("python[\\d.]*")) {
      List<String> after = arguments.stream().dropWhile("-u"::equals).toList();
      return after.size() > 1 && after.getFirst().equals("-m")
          ? Optional.of(tools.python() + quoted(after))
          : withFile(tools.python(), after);
    }
    if (program.endsWith(".py")) {
      return withFile(tools.python(), words);
    }
    if (PYTHON_PROGRAMS.contains(program) || program.equals("rq")) {
      return Optional.of(
          tools.python()
              + " -m "
              + (program.equals("rq") ? "rq.cli" : program)
              + quoted(arguments));
    }
    if (program.matches("npm|pnpm|yarn|bun") && !arguments.isEmpty()) {
      List<String> after = arguments.stream().dropWhile("run"::equals).toList();
      Optional<String> script =
          after.size() == 1 ? tools.script(after.getFirst()) : Optional.empty();
      return script.isEmpty() && !after.isEmpty() && NODE_PROGRAMS.contains(after.getFirst())
          ? translate(after)
          : script;
    }
    if (NODE_PROGRAMS.contains(program)) {
      return tools.dependsOn(program) || tools.dependsOn(program + "-cli")
          ? Optional.of(ProjectTools.NPX + program + quoted(arguments))
          : Optional.empty();
    }
    if (program.equals("go") && arguments.indexOf("run") == 0) {
      return Optional.of("go" + quoted(arguments));
    }
    return program.equals("node") ? withFile("node", arguments) : Optional.empty();
  }

  /** Empty unless the first argument is a file of the repository. */
  private Optional<String> withFile(String program, List<String> arguments) throws IOException {
    return (arguments.isEmpty() ? Optional.<String>empty() : file(arguments.getFirst()))
        .map(path -> Path.of("/" + directory).relativize(Path.of("/" + path)).toString())
        .map(path ->
            program
                + " "
                + ShellWords.quote(path)
                + quoted(arguments.subList(1, arguments.size())));
  }

  private Optional<String> file(String word) throws IOException {
    Optional<String> path =
        word.startsWith("/") ? source.inRepository(word) : SourcePaths.resolve(directory, word);
    return path.isPresent() && files.isFile(path.get()) ? path : Optional.empty();
  }

  private static String quoted(List<String> words) {
    return words.stream()
        .map(word -> " " + (word.matches("[\\w@.:/=,-]+") ? word : ShellWords.quote(word)))
        .collect(Collectors.joining());
  }
}
