package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The commands that write the code which a Go project leaves out of git. */
record GoGenerators(GoProgram program, ProjectFiles files) {
  /** Generators that are Go programs, and need no other. */
  private static final String TOOLS =
      "sqlc|statik|go-bindata|swag|wire|qtc|esc|oapi-codegen|gqlgen|ent|stringer|enumer|pkger|fileb0x|vfsgendev";

  /** For a generator whose library the program uses: that module, and the command in it. */
  private static final Map<String, List<String>> IN_LIBRARY =
      Map.of(
          "templ", List.of("a-h/templ", "/cmd/templ"),
          "statik", List.of("rakyll/statik", ""),
          "swag", List.of("swaggo/swag", "/cmd/swag"),
          "wire", List.of("google/wire", "/cmd/wire"),
          "qtc", List.of("valyala/quicktemplate", "/qtc"));

  private static final Pattern IGNORED_CODE =
      Pattern.compile(
          "(?m)^(?!.*(?:templ|test|mock|debug|local|packr|pkged|rice-box))/?(?:\\*\\*/)?([\\w*][\\w./*-]*\\.go)\\s*$");

  List<String> commands() throws IOException {
    List<String> commands = new ArrayList<>();
    if (files.find(program.directory(), ".templ", 8).stream()
        .anyMatch(file -> !files.has("", file.replaceFirst("\\.templ$", "_templ.go")))) {
      tool("templ").ifPresent(templ -> commands.add(templ + " generate"));
    }
    if (lacksCode()) {
      List<String> written = ofRecipe();
      commands.addAll(written);
      if (written.isEmpty()
          || program.recipes().stream()
              .flatMap(each -> each.steps().stream())
              .anyMatch(step -> step.isGo("generate"))) {
        commands.addAll(ofDirectives());
      }
    }
    // A key or a certificate, say, that the Makefile has a rule for.
    Optional<BuildTargets> targets = BuildTargets.read("make", program.directory(), files);
    for (String embedded : program.embedded()) {
      String name = ProjectFiles.relative(program.directory(), embedded);
      if (name.matches("\\w[\\w/-]*\\.(pem|key|crt|txt)")
          && !files.has("", embedded)
          && targets.filter(its -> its.names().contains(name)).isPresent()) {
        commands.add("make " + name);
      }
    }
    return commands.stream().distinct().limit(30).toList();
  }

  private boolean lacksCode() throws IOException {
    for (var imported : program.packages().entrySet()) {
      String folder = ProjectFiles.join(program.directory(), imported.getKey());
      if (imported.getValue().isEmpty()
          && files.find(folder, ".go", 1).isEmpty()
          && files.find(folder, ".templ", 1).isEmpty()) {
        return true;
      }
    }
    for (var ignored :
        IGNORED_CODE
            .matcher(files.readText(program.directory(), ".gitignore"))
            .results()
            .limit(10)
            .toList()) {
      if (files
          .find(program.directory(), ignored.group(1).replaceFirst(".*\\*", ""), 6)
          .isEmpty()) {
        return true;
      }
    }
    return program.embedded().stream()
        .anyMatch(path -> path.matches("[^*]*\\.(?!html)\\w+") && !files.has("", path));
  }

  private List<String> ofRecipe() {
    return program.recipes().stream()
        .map(recipe -> commands(recipe.steps()))
        .filter(commands -> !commands.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** Those of other packages make mocks and documents, with tools that may not be there. */
  private List<String> ofDirectives() throws IOException {
    List<String> commands = new ArrayList<>();
    for (var source : program.packages().entrySet()) {
      List<String> lines = GoModule.directives("generate", source.getValue()).toList();
      if (!lines.isEmpty()
          && lines.stream().allMatch(line -> line.matches("go (run|tool) (?!.*(://|mock)).*"))) {
        commands.add("go generate " + ShellWords.quote("./" + source.getKey()));
      } else if (!lines.isEmpty()) {
        String folder = ProjectFiles.join(program.directory(), source.getKey());
        commands.addAll(
            commands(new RecipeShell(files).follow(folder, String.join("\n", lines)).steps()));
      }
    }
    return commands;
  }

  private List<String> commands(List<Recipe.Step> steps) {
    List<String> commands = new ArrayList<>();
    for (Recipe.Step step : steps) {
      Optional<String> generator =
          step.isGo("run|tool") && generates(step)
              ? Optional.of("go")
              : step.program().matches(TOOLS) ? tool(step.program()) : Optional.empty();
      if (generator.isPresent()
          && files.isPlainDirectory(step.directory())
          && step.arguments().stream().allMatch(AssetSteps::isPlain)) {
        String arguments = AssetSteps.quoted(step.arguments());
        commands.add(
            Workspace.commandIn(
                step.directory(), program.directory(), generator.get() + arguments));
      }
    }
    return commands;
  }

  private boolean generates(Recipe.Step step) {
    String what = step.operands().size() > 1 ? step.operands().get(1) : "";
    return what.matches("(.*/)?(" + TOOLS + ")(@.*)?")
        || (what.matches("(?![\\w-]+\\.\\w+/).*(gen|mage|asset|bundle).*")
            && !GoProgram.compiles(step, program.module(), program.main()));
  }

  /** The command for a generator, at the version that go.mod or a recipe gives. */
  private Optional<String> tool(String name) {
    String manifest = program.module().manifest();
    List<String> library = IN_LIBRARY.getOrDefault(name, List.of(name, "/cmd/" + name));
    Matcher required =
        Pattern.compile("([\\w.-]++/(?:[\\w-]++/)?" + library.getFirst() + ") (v[\\w.+-]+)")
            .matcher(manifest);
    Matcher declared =
        Pattern.compile("(?m)^(?:tool)?\\s++([\\w./-]+/" + name + ")\\s*$").matcher(manifest);
    Optional<String> path =
        declared.find()
            ? Optional.of(declared.group(1))
            : required.find()
                ? Optional.of(required.group(1) + library.getLast() + "@" + required.group(2))
                : program.recipes().stream()
                    .flatMap(recipe -> recipe.steps().stream())
                    .filter(step -> step.isGo("install|get"))
                    .flatMap(step -> step.operands().stream())
                    .map(word -> word.replace("/...", "/" + name))
                    .filter(word -> word.matches("\\w[\\w./-]+/" + name + "(@[\\w.+-]+)?"))
                    .findFirst()
                    .map(word -> word.contains("@") ? word : word + "@latest");
    return path.map(found -> "go run " + ShellWords.quote(found));
  }
}
