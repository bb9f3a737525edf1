package dev.postern.agent.plan;

import com.google.common.base.Splitter;
import dev.postern.agent.compose.Dockerfile;
import dev.postern.agent.compose.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a Go program must be told so that it serves. */
record GoArguments(GoProgram program, ProjectFiles files) {
  private static final String SERVES =
      "serve|server|web|runserver|start-all|standalone|webserver|listen";
  private static final String MAY_SERVE = SERVES + "|start|run|daemon|http|api|all|up|app";
  private static final String DECLARES =
      "(?:\\b(?:Use|Name): +|\\bcase (?:\"[\\w-]*\", ){0,3}|Command\\(|NewFlagSet\\(|\\[\\d] [=!]= )\"";
  private static final Pattern SERVE_COMMAND = Pattern.compile(DECLARES + "(" + SERVES + ")[\" ]");
  private static final Pattern SCRIPT = Pattern.compile("\\.sh$|entrypoint|tini|init$");
  private static final Pattern PROCFILE = Pattern.compile("(?m)^web: *(.{1,500})");
  private static final Pattern LOW_PORT =
      Pattern.compile(
          "\\.(?:String|Int|Uint)(?:Var)?P?\\((?:&[\\w.]+, )?\"((?:http-?)?(?:port|addr|address|listen|bind))\", (?:\"\\w\", )?(\"[\\d.]*:|\")?80\\b");

  /** Empty, or starts with a space. */
  String text() throws IOException {
    List<List<String>> calls = calls();
    List<List<String>> described = described();
    List<String> words = new ArrayList<>();
    subcommand(calls).or(this::ownSubcommand).or(() -> subcommand(described)).ifPresent(words::add);
    if (!words.isEmpty()) {
      // One such as "server" may only group others.
      Stream.concat(calls.stream(), described.stream())
          .filter(call -> call.size() > 1 && call.getFirst().equals(words.getFirst()))
          .map(call -> call.get(1))
          .filter(this::isSubcommand)
          .findFirst()
          .ifPresent(words::add);
    }
    List<String> options =
        calls.stream()
            .filter(call -> Collections.indexOfSubList(call, words) == 0)
            .findFirst()
            .map(call -> options(call.subList(words.size(), call.size())))
            .orElse(List.of());
    return Stream.concat(words.stream(), options.stream())
            .map(word -> " " + word)
            .collect(Collectors.joining())
        + portOption();
  }

  private Optional<String> subcommand(List<List<String>> calls) {
    return calls.stream()
        .flatMap(call ->
            IntStream.range(0, call.size())
                // The word after an option may be that option's value.
                .filter(index -> index == 0 || !call.get(index - 1).matches("-[^=]+"))
                .mapToObj(call::get))
        .filter(this::isSubcommand)
        .findFirst();
  }

  /** The calls that the README shows, of which only the subcommands are trusted. */
  private List<List<String>> described() throws IOException {
    return callsIn(
        files.readText(program.directory(), "README.md") + files.readText("", "README.md"));
  }

  private List<List<String>> callsIn(String text) {
    String names =
        Stream.of(program.module().path().replaceFirst("/v\\d+$", ""), program.main())
            .map(path -> path.replaceFirst(".*/", ""))
            .filter(name -> !name.isEmpty())
            .map(name -> "|" + Pattern.quote(name))
            .collect(Collectors.joining());
    return Pattern.compile(
            "(?m)(?:^|[`$] ?|exec )[ \\t]*+(?:go run [\\w./]++|\\.?/[\\w./-]++(?<!\\.sh)"
                + names
                + ")((?: (?:"
                + MAY_SERVE
                + ")(?![\\w-])){1,2})")
        .matcher(text)
        .results()
        .limit(20)
        .map(call -> Splitter.on(' ').omitEmptyStrings().splitToList(call.group(1)))
        .toList();
  }

  /** The arguments that the image, the Procfile and the Makefile's run target give it. */
  private List<List<String>> calls() throws IOException {
    List<List<String>> calls = new ArrayList<>();
    Optional<Dockerfile> image =
        Recipes.images(program.directory(), files).stream().findFirst().map(Recipes.Image::file);
    if (image.isPresent()) {
      List<String> entry = withoutShell(image.get().command("ENTRYPOINT"));
      List<String> command = withoutShell(image.get().command("CMD"));
      boolean namesProgram =
          !command.isEmpty()
              && (entry.isEmpty() || !command.getFirst().matches("-.*|" + MAY_SERVE));
      boolean wraps = entry.isEmpty() || entry.stream().anyMatch(SCRIPT.asPredicate());
      calls.add(
          wraps
              ? command.subList(namesProgram ? 1 : 0, command.size())
              : Stream.concat(entry.stream().skip(1), command.stream()).toList());
      for (String word :
          Stream.concat(entry.stream(), command.stream())
              .filter(SCRIPT.asPredicate())
              .limit(2)
              .toList()) {
        for (String script : files.find("", word.replaceFirst("^(.*/)?", "/"), 3)) {
          calls.addAll(callsIn(files.readText("", script)));
        }
      }
    }
    Matcher web = PROCFILE.matcher(files.readText(program.directory(), "Procfile"));
    if (web.find()) {
      calls.add(withoutShell(List.of("sh", "-c", web.group(1))).stream().skip(1).toList());
    }
    for (Recipe.Step step :
        new RecipeShell(files)
            .follow(program.directory(), "make run; task run; just run")
            .steps()) {
      if (step.isGo("run") && GoProgram.compiles(step, program.module(), program.main())) {
        calls.add(
            step.arguments().stream()
                .dropWhile(word -> !word.matches("\\.(/.*)?|.*\\.go"))
                .skip(1)
                .toList());
      } else if (step.words().getFirst().matches("(\\./|bin/)[\\w/-]+")) {
        calls.add(step.arguments());
      }
    }
    return calls;
  }

  private static List<String> withoutShell(List<String> words) {
    return words.size() == 3 && words.get(1).equals("-c")
        ? Words.commands(words.getLast())
            .map(all -> all.getLast().words())
            .orElse(List.of())
            .stream()
            .dropWhile(word -> word.matches("exec|\\w+=.*"))
            .toList()
        : words;
  }

  /** Only a configuration file that git has, and a lone path for its data. */
  private List<String> options(List<String> given) {
    if (given.size() == 1
        && given.getFirst().matches("(/\\w[\\w.-]*){1,4}/?")
        && program.matches(Pattern.compile("flag\\.N?Args?\\("))) {
      return List.of(given.getFirst().replaceFirst(".*/(?=.)", ""));
    }
    List<String> words = given.stream().flatMap(word -> Stream.of(word.split("=", 2))).toList();
    List<String> kept = new ArrayList<>();
    for (int index = 0; index < words.size(); index++) {
      String word = words.get(index);
      String next = index + 1 < words.size() ? words.get(index + 1) : "-";
      if (word.matches("--?(c|f|conf(ig)?([_.-]?(file|path))?)")
          && next.matches("(?!.*(docker|prod|\\.\\.))[\\w.][\\w./-]*")
          && files.has(program.directory(), next)) {
        kept.addAll(List.of(word, next));
      }
    }
    return kept;
  }

  /** The word may instead be the name of the image's program, or of an entry script's choice. */
  private boolean isSubcommand(String subcommand) {
    if (subcommand.equals("serve") && program.mentions("\"serve\"")) {
      return true;
    }
    return subcommand.matches(MAY_SERVE)
        && program.matches(
            Pattern.compile(
                DECLARES
                    + subcommand
                    + "[\" ]|(?i:\\b"
                    + subcommand
                    + " +\\S+ +`[^`\\n]*(cmd|command):)"));
  }

  /** For a program that only prints its usage unless it is told to serve. */
  private Optional<String> ownSubcommand() {
    if (program.mentions("pocketbase.New")) {
      return Optional.of("serve");
    }
    List<String> found =
        program.packages().entrySet().stream()
            .filter(each ->
                each.getKey().equals(program.main())
                    || each.getKey().matches("(.*/)?(cmd|cli|commands?|app)(/.*)?")
                    || each.getValue().contains("cobra.Command{"))
            .map(each -> each.getValue())
            .filter(Pattern.compile("Command[{(]|os\\.Args\\[1|\\.Arg\\(0\\)").asPredicate())
            .flatMap(text ->
                SERVE_COMMAND
                    .matcher(text)
                    .results()
                    // The program's own name is written in the same way.
                    .filter(name ->
                        !text.substring(Math.max(0, name.start() - 60), name.start())
                            .matches("(?si).*(root\\w* :?= &cobra\\.Command|cli\\.App)\\{\\s*")))
            .map(name -> name.group(1))
            .toList();
    return Stream.of(SERVES.split("\\|", -1))
        .filter(found::contains)
        .findFirst()
        .or(() ->
            Optional.of("serve")
                .filter(_ ->
                    program.matches(Pattern.compile("\\bServe +\\S+ +`[^`\\n]*(cmd|command):"))));
  }

  /** Nothing in a sandbox may listen on port 80. */
  private String portOption() {
    return program.packages().values().stream()
        .flatMap(text -> LOW_PORT.matcher(text).results())
        .findFirst()
        .map(flag ->
            " --"
                + flag.group(1)
                + (flag.group(2) != null && flag.group(2).endsWith(":")
                    ? " \":$PORT\""
                    : " \"$PORT\""))
        .orElse("");
  }
}
