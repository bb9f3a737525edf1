package dev.postern.agent.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the arguments that make a Python program serve, where it does other things too. */
final class PythonArguments {
  /** With no variable, no path that is an image's own, and no port that only root may open. */
  private static final Pattern PORTABLE =
      Pattern.compile("(?!.*=/|(.*[:=])?(80|443)$)[\\w-][\\w.:/=-]{0,200}");

  private static final List<String> SUBCOMMANDS =
      List.of(
          "serve",
          "server",
          "runserver",
          "web",
          "webserver",
          "startserver",
          "http",
          "start",
          "run");

  private PythonArguments() {}

  /** Those of the project's Procfile or image, or else a subcommand. */
  static List<String> of(String program, List<String> sources, PythonInstructions instructions) {
    List<String> deployed = portable(instructions.deployedArguments(program).orElse(List.of()));
    return deployed.isEmpty()
        ? declared(sources).or(() -> instructed(program, sources, instructions)).stream().toList()
        : deployed;
  }

  /** An option is left out with its value, so that the program takes its default. */
  private static List<String> portable(List<String> words) {
    List<String> kept = new ArrayList<>();
    String before = "";
    for (String word : words) {
      if (word.matches("(--port=)?\\$(PORT|\\{PORT})")) {
        kept.add(word.replaceFirst("\\$.*", "\"\\$PORT\""));
      } else if (PORTABLE.matcher(word).matches()) {
        kept.add(word.replace("0.0.0.0", "127.0.0.1"));
      } else if (!word.startsWith("-")
          && before.matches("--?\\w[\\w-]*")
          && kept.contains(before)) {
        kept.removeLast();
      }
      before = word;
    }
    return kept;
  }

  /** In a command and not in prose, and only if the code has that word as a string. */
  private static Optional<String> instructed(
      String program, List<String> sources, PythonInstructions instructions) {
    Pattern command =
        Pattern.compile(
            "(?:^\\s*|[$`/\"]|\\$ |exec |-m |python3? )%s (%s|-w|--web(?:server|ui)?|--serve)(?=$|[`\"]| +[-\\d#])"
                .formatted(Pattern.quote(program), String.join("|", SUBCOMMANDS)));
    return instructions.find(command).stream()
        .map(found -> found.group(1))
        .filter(word ->
            sources.stream().anyMatch(Pattern.compile("[\"']" + word + "[\"']").asPredicate()))
        .findFirst();
  }

  /** As argparse, Click, Typer and their kin declare one. */
  private static Optional<String> declared(List<String> sources) {
    return SUBCOMMANDS.stream()
        .filter(name ->
            sources.stream()
                .anyMatch(
                    Pattern.compile(
                            ("(add_parser|(?<!click|\\.cli)\\.command)\\(\\s{0,40}(name *= *)?[\"']%1$s[\"']"
                                    + "|add_command\\(\\s{0,40}([\\w.]{0,80}\\.)?%1$s\\s*\\)"
                                    + "|@(?!click\\.|\\w+\\.cli\\.)[\\w.]{1,80}\\.command\\b(?!\\(\\s{0,40}(name *= *)?[\"'])"
                                    + "((?!\\bdef )[\\s\\S]){0,600}+def %1$s\\(")
                                .formatted(name))
                        .asPredicate()))
        .findFirst()
        .filter(_ -> !hasOneTyperCommand(sources));
  }

  /** Typer runs a program's only command without being given its name. */
  private static boolean hasOneTyperCommand(List<String> sources) {
    String all = String.join("\n", sources);
    return all.contains("Typer(")
        && Stream.of(".callback", "add_typer").noneMatch(all::contains)
        && all.indexOf(".command(") == all.lastIndexOf(".command(");
  }
}
