package dev.postern.agent.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Those of a module's source files that are likeliest to start it. */
record JavaSources(List<String> paths, ProjectFiles files) {
  private static final int MAX_SOURCES = 150;

  private static final Pattern USUAL_MAIN =
      Pattern.compile("(App|Application|Main|Server)\\.\\w+$");
  private static final Pattern STARTS_SPRING =
      Pattern.compile(
          "(?m)^[ \\t]*@SpringBootApplication\\b|SpringApplication(\\.run|Builder)?\\(|runApplication<");
  private static final Pattern STARTS_MICRONAUT =
      Pattern.compile("io\\.micronaut\\.runtime\\.Micronaut");
  private static final Pattern DECLARES_MAIN =
      Pattern.compile("(?m)^[ \\t]*public static void main *\\(|^fun main\\(");
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package +([\\w.]+)");

  /** The class that starts a framework. */
  record Starter(Stack stack, String className) {}

  /** A main class lies near the top of its packages, and those with a usual name come first. */
  static JavaSources of(String directory, ProjectFiles files) throws IOException {
    List<String> sources = new ArrayList<>();
    for (String suffix : List.of(".java", ".kt", ".groovy")) {
      sources.addAll(files.find(ProjectFiles.join(directory, "src/main"), suffix, 10));
    }
    return new JavaSources(
        sources.stream()
            .sorted(Comparator.comparing(file -> !USUAL_MAIN.matcher(file).find()))
            .limit(MAX_SOURCES)
            .toList(),
        files);
  }

  Optional<Starter> starter() throws IOException {
    for (String file : paths) {
      String text = files.readText("", file);
      boolean spring = STARTS_SPRING.matcher(text).find();
      if (spring || STARTS_MICRONAUT.matcher(text).find()) {
        return Optional.of(
            new Starter(spring ? Stack.SPRING_BOOT : Stack.MICRONAUT, className(file, text)));
      }
    }
    return Optional.empty();
  }

  Optional<String> onlyMainClass() throws IOException {
    List<String> found = new ArrayList<>();
    for (String file : paths) {
      String text = files.readText("", file);
      if (DECLARES_MAIN.matcher(text).find()) {
        found.add(className(file, text));
      }
    }
    return found.size() == 1 ? Optional.of(found.getFirst()) : Optional.empty();
  }

  boolean has(String className) {
    String path = "/" + className.replaceFirst("Kt$", "").replace('.', '/') + ".";
    return paths.stream().anyMatch(file -> file.contains(path));
  }

  private static String className(String file, String text) {
    Matcher declared = PACKAGE.matcher(text);
    return (declared.find() ? declared.group(1) + "." : "")
        + file.substring(file.lastIndexOf('/') + 1, file.lastIndexOf('.'))
        + (file.endsWith(".kt") ? "Kt" : "");
  }
}
