package dev.postern.agent.compose;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.gson.JsonArray;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a Dockerfile says about the image that it would build. It is only a source of hints, so what
 * cannot be read is passed over.
 *
 * @param base the image that the built stage starts from
 * @param instructions those of the built stage and of the stages that it starts from
 * @param copies from the context, in every stage
 * @param stages all of them, in order
 */
public record Dockerfile(
    String base,
    boolean singleStage,
    List<Instruction> instructions,
    List<Copy> copies,
    List<Stage> stages) {
  private static final int MAX_INSTRUCTIONS = 500;
  private static final int MAX_LINE = 4000;
  private static final Pattern INSTRUCTION = Pattern.compile("\\s*+([A-Za-z]++)\\s++(.*)");
  private static final Pattern HERE_DOCUMENT =
      Pattern.compile("(?ims)^RUN (?:--\\S++ ++){0,9}<<-?[\"']?(\\w++)[^\\n]*+(.{0,4000}?)^\\1\\b");
  private static final Pattern VARIABLE =
      Pattern.compile("\\$(?:\\{(\\w++)(?::?-([^}]*+))?}|(\\w++))");

  /** {@code name} is in upper case. */
  public record Instruction(String name, String arguments) {
    boolean isJson() {
      return arguments.startsWith("[");
    }

    /** Without options such as --chown. */
    public List<String> operands() {
      return words().stream().dropWhile(word -> word.startsWith("--")).toList();
    }

    List<String> words() {
      try {
        return isJson() && JsonParser.parseString(arguments) instanceof JsonArray array
            ? array.asList().stream()
                .map(word -> word instanceof JsonPrimitive text ? text.getAsString() : "")
                .toList()
            : Words.split(arguments).orElse(List.of());
      } catch (JsonParseException _) {
        return List.of();
      }
    }
  }

  /**
   * {@code source} is relative to the context, and may be a pattern. {@code target} is absolute.
   */
  public record Copy(String source, String target) {}

  /** It has the instructions of the stages that it starts from, too. */
  public record Stage(
      String name, String base, List<Instruction> instructions, Map<String, String> variables) {}

  public static Dockerfile parse(String text) {
    return parse(text, "", Map.of());
  }

  static Dockerfile parse(String text, String target, Map<String, String> arguments) {
    Map<String, Stage> stages = new HashMap<>();
    Map<String, String> variables = new HashMap<>(arguments);
    List<Copy> copies = new ArrayList<>();
    List<Stage> all = new ArrayList<>();
    Stage stage = new Stage("", "", new ArrayList<>(), variables);
    for (Instruction written : instructions(text)) {
      Instruction instruction = new Instruction(written.name(), expand(written, variables));
      List<String> words = instruction.operands();
      switch (instruction.name()) {
        case "FROM" -> {
          String from = words.isEmpty() ? "" : words.getFirst();
          Stage parent =
              stages.getOrDefault(
                  Ascii.toLowerCase(from), new Stage("", from, List.of(), Map.of()));
          String name = words.size() == 3 ? Ascii.toLowerCase(words.getLast()) : "#";
          stage = new Stage(name, parent.base(), new ArrayList<>(parent.instructions()), variables);
          stages.put(name, stage);
          all.add(stage);
        }
        case "ARG" -> pairs(words).forEach(variables::putIfAbsent);
        case "ENV" -> variables.putAll(pairs(words));
        case "COPY", "ADD" -> {
          String here = workingDirectory(stage.instructions());
          String to = absolute(here, words.isEmpty() ? "" : words.getLast());
          if (words.size() > 1 && !instruction.arguments().contains("--from")) {
            words.subList(0, words.size() - 1).forEach(from -> copies.add(new Copy(from, to)));
          }
        }
        default -> {}
      }
      stage.instructions().add(instruction);
    }
    Stage built = stages.getOrDefault(Ascii.toLowerCase(target), stage);
    return new Dockerfile(
        built.base(),
        all.size() == 1,
        built.instructions(),
        copies,
        all.isEmpty() ? List.of(stage) : all);
  }

  private static List<Instruction> instructions(String text) {
    String joined =
        text.replace("\0", "")
            .replaceAll("(?m)^[ \\t]*+#.*\\R?", "")
            .replaceAll("\\\\[ \\t]*+\\R", " ");
    return HERE_DOCUMENT
        .matcher(joined)
        .replaceAll(
            run -> Matcher.quoteReplacement("RUN " + run.group(2).strip().replaceAll("\\R", " ; ")))
        .lines()
        .map(INSTRUCTION::matcher)
        .filter(Matcher::matches)
        .limit(MAX_INSTRUCTIONS)
        .map(line ->
            new Instruction(
                Ascii.toUpperCase(line.group(1)),
                Ascii.truncate(line.group(2).strip(), MAX_LINE, "")))
        .toList();
  }

  /** A command's variables are left for its shell. */
  private static String expand(Instruction instruction, Map<String, String> variables) {
    if (instruction.name().matches("RUN|CMD|ENTRYPOINT")) {
      return instruction.arguments();
    }
    String expanded =
        VARIABLE
            .matcher(instruction.arguments())
            .replaceAll(found ->
                Matcher.quoteReplacement(
                    variables.getOrDefault(
                        found.group(found.group(1) == null ? 3 : 1),
                        found.group(2) == null ? "" : found.group(2))));
    return Ascii.truncate(expanded, MAX_LINE, "");
  }

  /** Of NAME=value words, or of the older NAME value. */
  private static Map<String, String> pairs(List<String> words) {
    if (words.size() > 1 && !words.getFirst().contains("=")) {
      return Map.of(words.getFirst(), String.join(" ", words.subList(1, words.size())));
    }
    Map<String, String> pairs = new LinkedHashMap<>();
    words.stream()
        .map(Splitter.on('=').limit(2)::splitToList)
        .filter(pair -> pair.size() == 2)
        .forEach(pair -> pairs.put(pair.getFirst(), pair.getLast()));
    return pairs;
  }

  /** Empty for the root. */
  String workingDirectory() {
    return workingDirectory(instructions);
  }

  private static String workingDirectory(List<Instruction> instructions) {
    return instructions.stream()
        .filter(each -> each.name().equals("WORKDIR"))
        .map(each -> each.arguments().replace("\"", ""))
        .reduce("", Dockerfile::absolute);
  }

  private static String absolute(String directory, String path) {
    return path.startsWith("/") ? path : Ascii.truncate(directory + "/" + path, MAX_LINE, "");
  }

  public boolean exposesAPort() {
    return last("EXPOSE").isPresent();
  }

  List<Instruction> all(String name) {
    return instructions.stream().filter(each -> each.name().equals(name)).toList();
  }

  Optional<Instruction> last(String name) {
    return all(name).reversed().stream().findFirst();
  }

  Map<String, String> environment() {
    return environment(instructions);
  }

  public static Map<String, String> environment(List<Instruction> instructions) {
    Map<String, String> environment = new LinkedHashMap<>();
    instructions.stream()
        .filter(each -> each.name().equals("ENV"))
        .forEach(line -> environment.putAll(pairs(line.words())));
    return environment;
  }

  /** The words of CMD or ENTRYPOINT. */
  public List<String> command(String name) {
    return last(name)
        .map(line -> line.isJson() ? line.words() : List.of("sh", "-c", line.arguments()))
        .orElse(List.of());
  }

  /** True if running the base image with the copied files mounted would do the same. */
  boolean onlyAddsFiles() {
    return singleStage
        && all("RUN").stream()
            .allMatch(run -> run.arguments().matches("(chmod|chown|mkdir) [^&;|]*"));
  }
}
