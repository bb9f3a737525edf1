package dev.postern.agent.plan;

import static dev.postern.agent.plan.BuildTargets.child;
import static dev.postern.agent.plan.BuildTargets.items;
import static dev.postern.agent.plan.BuildTargets.text;

import dev.postern.agent.compose.Dockerfile;
import dev.postern.document.Node;
import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the files that say how a server is built. They are in its directory, or above it. */
final class Recipes {
  private static final int MAX_IMAGES = 3;
  private static final List<String> IMAGE_DIRECTORIES =
      List.of("docker", ".docker", "build", "deploy", "deployment", "compose", "scripts", "etc");
  private static final Pattern IMAGE_NAME =
      Pattern.compile("(?i)(.*[/.])?(docker|container)file([._-](?!dockerignore)[\\w.-]+)?");
  private static final Pattern OTHER_IMAGE =
      Pattern.compile(
          "(?i)(?<![a-z])(dev\\w*|local|tests?|e2e|ci|debug|docs?|demo|arm\\w*|win\\w*|builder|base|agent|cli|worker|proxy|nginx|db|postgres|front\\w*|client|ui)(?![a-z])");
  private static final List<String> GOALS =
      List.of("build", "all", "dist", "compile", "prod", "release");
  private static final Pattern ASSET_GOAL =
      Pattern.compile(
          "((build|compile|gen|generate|bundle|dist)[-_:/]?)?"
              + "(front(-?end)?|(web-?)?ui|web(app|site)?|client|assets?|static|css|js|tailwind(css)?|styles?|vue|react)"
              + "([-_:/]?(build|dist|prod))?");
  private static final List<String> SCRIPTS =
      List.of("build.sh", "scripts/build.sh", "script/build.sh", "script/build", "hack/build.sh");

  private Recipes() {}

  /** A Dockerfile of the server, and the directory that is its context. */
  record Image(Dockerfile file, String context) {}

  /** The nearest first. */
  static List<Image> images(String directory, ProjectFiles files) throws IOException {
    List<Image> images = new ArrayList<>();
    for (String place : ProjectFiles.upFrom(directory)) {
      for (String name : imageNames(place, files)) {
        String text = files.readText(place, name);
        // One that is further up may be another program's.
        if (text.contains(ProjectFiles.relative(place, directory))) {
          Dockerfile file = Dockerfile.parse(text);
          images.add(new Image(file, context(file, place, files)));
        }
      }
    }
    return images;
  }

  private static List<String> imageNames(String place, ProjectFiles files) throws IOException {
    List<String> paths = new ArrayList<>(files.find(place, "", 1));
    for (String folder : IMAGE_DIRECTORIES) {
      paths.addAll(files.find(ProjectFiles.join(place, folder), "", 3));
    }
    return paths.stream()
        .map(path -> ProjectFiles.relative(place, path))
        .filter(name -> IMAGE_NAME.matcher(name).matches() && !OTHER_IMAGE.matcher(name).find())
        .sorted(Comparator.comparing(name -> !name.endsWith("ile")))
        .limit(MAX_IMAGES)
        .toList();
  }

  /** The directory that has most of what the file copies. */
  private static String context(Dockerfile file, String place, ProjectFiles files) {
    String best = place;
    long most = 0;
    for (String each : ProjectFiles.upFrom(place)) {
      long found =
          file.copies().stream()
              .map(copy -> RecipeShell.absolute(each, "./" + copy.source()).substring(1))
              .filter(path -> files.has("", path))
              .count();
      if (found > most) {
        best = each;
        most = found;
      }
    }
    return best;
  }

  static List<Recipe> ofImage(String directory, ProjectFiles files) throws IOException {
    List<Recipe> recipes = new ArrayList<>();
    for (Image image : images(directory, files)) {
      recipes.add(ImageRecipe.of(image.file(), image.context(), directory, files));
    }
    return recipes;
  }

  /** The most telling first. */
  static List<Recipe> of(String directory, ProjectFiles files) throws IOException {
    List<Recipe> recipes = new ArrayList<>(ofImage(directory, files));
    for (String place : ProjectFiles.upFrom(directory)) {
      for (String script : scripts(place, files)) {
        recipes.add(new Recipe(new RecipeShell(files).follow(place, script).steps(), false));
      }
    }
    return recipes;
  }

  private static List<String> scripts(String place, ProjectFiles files) throws IOException {
    List<String> scripts = new ArrayList<>();
    for (String program : BuildTargets.PROGRAMS) {
      Optional<BuildTargets> targets = BuildTargets.read(program, place, files);
      if (targets.isPresent()) {
        Stream.concat(
                GOALS.stream().filter(targets.get().names()::contains),
                Stream.of(targets.get().first()))
            .distinct()
            .forEach(goal -> scripts.add(program + " " + ShellWords.quote(goal)));
        String assets =
            targets.get().names().stream()
                .filter(ASSET_GOAL.asMatchPredicate())
                .collect(Collectors.joining(" "));
        scripts.add(assets.isEmpty() ? "" : program + " " + assets);
      }
    }
    Optional<String> release = files.firstOf(place, ".goreleaser.yml", ".goreleaser.yaml");
    if (release.isPresent()) {
      scripts.add(goReleaser(BuildTargets.yaml(files.readText(place, release.get()))));
    }
    SCRIPTS.stream()
        .filter(name -> files.has(place, name))
        .forEach(name -> scripts.add("sh " + name));
    return scripts;
  }

  private static String goReleaser(Node file) {
    Stream<String> hooks =
        items(child(child(file, "before"), "hooks")).stream()
            .map(hook ->
                "(cd ./%s && %s)"
                    .formatted(text(child(hook, "dir")), text(hook) + text(child(hook, "cmd"))));
    Stream<String> builds =
        items(child(file, "builds")).stream()
            .map(build ->
                "(cd ./%s && go build %s -tags '%s' -ldflags \"%s\" ./%s)"
                    .formatted(
                        text(child(build, "dir")),
                        joined(build, "flags"),
                        joined(build, "tags"),
                        joined(build, "ldflags").replace('"', '\''),
                        text(child(build, "main"))));
    return Stream.concat(hooks, builds)
        .collect(Collectors.joining("\n"))
        .replaceAll("\\{\\{[^{}]*+}}", "\\" + Recipe.UNKNOWN);
  }

  private static String joined(Node node, String key) {
    return items(child(node, key)).stream()
        .map(BuildTargets::text)
        .collect(Collectors.joining(" "));
  }
}
