package dev.postern.agent.plan;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A setup command in the form that detection writes: plain commands, joined by &&. */
record SetupCommand(String directory, List<Step> steps) {
  private static final Pattern IN_DIRECTORY =
      Pattern.compile("\\(cd (?:([\\w@.:/-]+)|'([^']+)') && (.+)\\)");

  /** Words that the shell only passes on, and no command that changes the shell itself. */
  private static final Pattern PLAIN =
      Pattern.compile(
          "(?!(cd|export|unset|set|source|exec|exit|umask|if|for|while|\\.)( |$)|\\w+=\\S*$)[\\w@.:/=,+~^' -]+");

  /** A command with a second choice, such as npm for a machine that cannot have Bun. */
  private static final Pattern EITHER = Pattern.compile("\\(([\\w./= -]+) \\|\\| [\\w./= -]+\\)");

  private static final int MAX_LENGTH = 10_000;

  /** One command, and where it runs. */
  record Step(String directory, String command) {
    /** The command without its variables, and without a second choice. */
    String program() {
      Matcher either = EITHER.matcher(command);
      return (either.matches() ? either.group(1) : command).replaceFirst("^(\\w+=\\S* ){0,9}", "");
    }
  }

  /** Empty for any other shell code. {@code directory} is where the command starts. */
  static Optional<SetupCommand> parse(String directory, String command) {
    List<Step> steps = new ArrayList<>();
    return command.length() <= MAX_LENGTH && add(directory, command.strip(), steps)
        ? Optional.of(new SetupCommand(directory, List.copyOf(steps)))
        : Optional.empty();
  }

  private static boolean add(String directory, String command, List<Step> steps) {
    for (String part : split(command)) {
      Matcher nested = IN_DIRECTORY.matcher(part);
      if (nested.matches()) {
        String path = nested.group(1) == null ? nested.group(2) : nested.group(1);
        Path inner = Path.of(directory).resolve(path).normalize();
        if (inner.isAbsolute()
            || inner.startsWith("..")
            || !add(inner.toString(), nested.group(3), steps)) {
          return false;
        }
      } else if (PLAIN.matcher(part).matches() || EITHER.matcher(part).matches()) {
        steps.add(new Step(directory, part));
      } else {
        return false;
      }
    }
    return true;
  }

  /** At each && that is in no quotes and no parentheses. */
  private static List<String> split(String command) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    boolean quoted = false;
    for (int index = 0; index < command.length(); index++) {
      char next = command.charAt(index);
      quoted ^= next == '\'';
      depth += quoted ? 0 : next == '(' ? 1 : next == ')' ? -1 : 0;
      if (depth == 0 && !quoted && index >= start && command.startsWith(" && ", index)) {
        parts.add(command.substring(start, index));
        start = index + " && ".length();
      }
    }
    if (!command.isEmpty()) {
      parts.add(command.substring(start));
    }
    return parts;
  }

  /** The shell code for some of the steps. */
  String only(Predicate<Step> wanted) {
    return steps.stream()
        .filter(wanted)
        .map(step -> Workspace.commandIn(step.directory(), directory, step.command()))
        .collect(Collectors.joining(" && "));
  }
}
