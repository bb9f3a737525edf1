package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import dev.postern.agent.compose.Dockerfile;
import dev.postern.agent.compose.Dockerfile.Instruction;
import dev.postern.agent.compose.Dockerfile.Stage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a Dockerfile's stages as if they all ran in the checkout. */
final class ImageRecipe {
  private static final Pattern FROM = Pattern.compile("--from=(\\S++)");
  private static final Pattern MANIFEST =
      Pattern.compile(
          "(.*/)?(package[*.].*|go\\.(mod|\\*)|requirements.*|pyproject.toml|pom.xml|Makefile|\\*)");
  private static final Pattern OF_THE_SYSTEM = Pattern.compile("/(usr|var|etc|opt|bin|lib|tmp)/.*");
  private static final Pattern OTHER_SERVER = Pattern.compile("nginx|caddy|httpd");

  private final List<Stage> stages;
  private final String context;
  private final String home;
  private final ProjectFiles files;
  private final RecipeShell shell;
  private final Map<Integer, Map<String, String>> mountsByStage = new HashMap<>();

  private ImageRecipe(List<Stage> stages, String context, String home, ProjectFiles files) {
    this.stages = stages;
    this.context = context;
    this.home = home;
    this.files = files;
    this.shell = new RecipeShell(files);
  }

  /** {@code home} is the server's directory, which stands for the image's working directory. */
  static Recipe of(Dockerfile image, String context, String home, ProjectFiles files)
      throws IOException {
    ImageRecipe reader = new ImageRecipe(image.stages(), context, home, files);
    var _ = reader.follow(image.stages().size() - 1);
    boolean hasWebServer =
        OTHER_SERVER.matcher(image.base()).find()
            || image.instructions().stream()
                .map(Instruction::arguments)
                .anyMatch(OTHER_SERVER.asPredicate());
    boolean isFrontEndAlone =
        !files.has(home, "package.json")
            && image.stages().stream()
                .allMatch(stage -> stage.base().matches("(.*/)?(node|bun)\\b.*"));
    return new Recipe(reader.shell.steps(), !hasWebServer && !isFrontEndAlone);
  }

  /** Follows a stage once, after those that it copies from. Returns its mounts. */
  private Map<String, String> follow(int index) throws IOException {
    if (mountsByStage.containsKey(index)) {
      return mountsByStage.getOrDefault(index, Map.of());
    }
    Stage stage = stages.get(index);
    Map<String, String> mounts = mounts(stage, index == stages.size() - 1);
    mountsByStage.put(index, mounts);
    Map<String, String> exported = Dockerfile.environment(stage.instructions());
    String directory = "/";
    for (int line = 0; line < stage.instructions().size(); line++) {
      Instruction instruction = stage.instructions().get(line);
      directory = after(instruction, directory);
      Matcher from = FROM.matcher(instruction.arguments());
      List<String> words = instruction.operands();
      if (instruction.name().equals("RUN")) {
        String script =
            instruction.arguments().startsWith("[")
                ? String.join(" ", words)
                : instruction.arguments().replaceFirst("^(--\\S++\\s++){0,9}", "");
        shell.follow(script, directory, mounts, stage.variables(), exported);
      } else if (instruction.name().equals("COPY") && from.find() && words.size() > 1) {
        int earlier = indexOf(from.group(1), index);
        Map<String, String> its = earlier < 0 ? Map.of() : follow(earlier);
        String absolute = RecipeShell.absolute(directory, words.getLast());
        Optional<String> target =
            RecipeShell.inRepository(absolute, mounts)
                .filter(_ -> !isOfTheSystem(absolute, mounts));
        boolean yields =
            stage.instructions().stream()
                .skip(line + 1L)
                .anyMatch(later ->
                    later.name().equals("COPY")
                        && !later.arguments().contains("--from")
                        && later.operands().indexOf(".") == 0);
        for (String word : words.subList(0, words.size() - 1)) {
          RecipeShell.inRepository(RecipeShell.absolute("/", word), its)
              .ifPresent(
                  source -> target.ifPresent(to -> copy(source, to, words.getLast(), yields)));
        }
      }
    }
    return mounts;
  }

  private static boolean isOfTheSystem(String path, Map<String, String> mounts) {
    return OF_THE_SYSTEM.matcher(path + "/").matches()
        && mounts.keySet().stream().noneMatch(each -> !each.equals("/") && path.startsWith(each));
  }

  /**
   * COPY takes a directory's contents, where cp would take the directory. It {@code yields} to the
   * repository's files if those are copied after it.
   */
  private void copy(String source, String target, String written, boolean yields) {
    boolean isFile = source.matches(".*[^/]\\.\\w+|.*\\*");
    String to = (target.isEmpty() ? "." : target) + (written.endsWith("/") ? "/" : "");
    shell.add(
        new Recipe.Step(
            "",
            Map.of(),
            List.of("cp", yields ? "-Rn" : "-R", isFile ? source : source + "/.", to)));
  }

  private int indexOf(String name, int before) {
    for (int index = before - 1; index >= 0; index--) {
      if (stages.get(index).name().equals(Ascii.toLowerCase(name))
          || name.equals(String.valueOf(index))) {
        return index;
      }
    }
    return -1;
  }

  /** The repository's directory for each of the stage's. A manifest says most about where it is. */
  private Map<String, String> mounts(Stage stage, boolean isLast) {
    Map<String, String> mounts = new HashMap<>();
    String directory = "/";
    for (Instruction instruction : stage.instructions()) {
      directory = after(instruction, directory);
      List<String> words = instruction.operands();
      if (instruction.name().matches("COPY|ADD")
          && words.size() > 1
          && !instruction.arguments().contains("--from")) {
        String target = RecipeShell.absolute(directory, words.getLast());
        for (String word : words.subList(0, words.size() - 1)) {
          String source = RecipeShell.absolute(context, "./" + word).substring(1);
          if (MANIFEST.matcher(source).matches() && !files.isPlainDirectory(source)) {
            String name = source.substring(source.lastIndexOf('/') + 1);
            mounts.putIfAbsent(
                target.endsWith("/" + name) ? RecipeShell.absolute(target, "..") : target,
                ProjectFiles.parent(source));
          } else if (files.isPlainDirectory(source)) {
            mounts.putIfAbsent(target, source);
          }
        }
      }
    }
    if (isLast && RecipeShell.inRepository(directory, mounts).isEmpty()) {
      mounts.put(directory, home);
    } else if (mounts.isEmpty() && !directory.equals("/")) {
      mounts.put(directory, context);
    }
    return mounts;
  }

  private static String after(Instruction instruction, String directory) {
    return instruction.name().equals("WORKDIR")
        ? RecipeShell.absolute(directory, instruction.arguments().replace("\"", ""))
        : directory;
  }
}
