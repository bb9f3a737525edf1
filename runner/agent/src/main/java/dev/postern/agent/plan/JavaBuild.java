package dev.postern.agent.plan;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A Maven or Gradle build, as one of its modules sees it.
 *
 * @param root the directory of the whole build
 * @param own the module's build file, without comments, and with the values of Maven's properties
 * @param inherited that, and then the build files above it
 */
record JavaBuild(Tool tool, String directory, String root, String own, String inherited) {
  private static final int MAX_MODULES = 200;
  private static final Pattern MODULE = Pattern.compile("<module>\\s*([\\w./-]{1,200})\\s*<");
  private static final Pattern GRADLE_COMMENT = Pattern.compile("(?m)^[ \\t]*//.*");

  /** Maven is taken where a project has both. */
  enum Tool {
    MAVEN,
    GRADLE
  }

  static Optional<JavaBuild> at(String directory, ProjectFiles files) throws IOException {
    boolean maven = files.has(directory, "pom.xml");
    if (!maven && files.firstOf(directory, "build.gradle", "build.gradle.kts").isEmpty()) {
      return Optional.empty();
    }
    String root = directory;
    StringBuilder inherited = new StringBuilder();
    for (String each : ProjectFiles.upFrom(directory)) {
      if (maven
          ? mavenModules(each, files).contains(directory)
          : isGradleRoot(each, directory, hasGradleSettings(root, files), files)) {
        root = each;
      }
      inherited.append(maven ? withParent(each, files) : gradleScript(each, files));
    }
    String all = inherited.toString();
    String own = maven ? Poms.read(directory, files) : gradleScript(directory, files);
    return Optional.of(
        maven
            ? new JavaBuild(
                Tool.MAVEN, directory, root, Poms.resolve(own, all), Poms.resolve(all, all))
            : new JavaBuild(Tool.GRADLE, directory, root, own, all));
  }

  /** A pom, and then its parent if that is not in a directory above it. */
  private static String withParent(String directory, ProjectFiles files) throws IOException {
    String pom = Poms.read(directory, files);
    String path = Poms.first(pom, "relativePath").replaceFirst("/?pom\\.xml$", "");
    String parent =
        path.matches("[\\w./-]{1,200}")
            ? Path.of(directory).resolve(path).normalize().toString()
            : directory;
    return files.isPlainDirectory(parent) && !ProjectFiles.upFrom(directory).contains(parent)
        ? pom + Poms.read(parent, files)
        : pom;
  }

  /** The directories of the modules of a build whose root is this directory. */
  static Set<String> modules(String directory, ProjectFiles files) throws IOException {
    if (files.has(directory, "pom.xml") || !hasGradleSettings(directory, files)) {
      return mavenModules(directory, files);
    }
    Set<String> modules = new LinkedHashSet<>();
    for (String name : List.of("/build.gradle", "/build.gradle.kts")) {
      files.find(directory, name, 4).stream()
          .map(ProjectFiles::parent)
          .filter(module -> !module.equals(directory))
          .filter(module -> !module.matches("(.*/)?(buildSrc|build-logic)(/.*)?"))
          .limit(MAX_MODULES)
          .forEach(modules::add);
    }
    return modules;
  }

  private static Set<String> mavenModules(String directory, ProjectFiles files) throws IOException {
    Set<String> modules = new LinkedHashSet<>();
    Deque<String> unread = new ArrayDeque<>(List.of(directory));
    while (!unread.isEmpty() && modules.size() < MAX_MODULES) {
      String parent = unread.remove();
      for (var listed :
          MODULE.matcher(Poms.read(parent, files)).results().limit(MAX_MODULES).toList()) {
        String module = Path.of(parent).resolve(listed.group(1)).normalize().toString();
        if (files.isPlainDirectory(module) && !module.equals(directory) && modules.add(module)) {
          unread.add(module);
        }
      }
    }
    return modules;
  }

  /** The root and all the modules. */
  List<String> directories(ProjectFiles files) throws IOException {
    List<String> all = new ArrayList<>(List.of(root));
    all.addAll(modules(root, files));
    return all;
  }

  /** The modules that this one depends on, by way of others too, and then itself. */
  List<String> neededModules(ProjectFiles files) throws IOException {
    Map<String, String> unneeded = new LinkedHashMap<>();
    for (String module : directories(files)) {
      unneeded.put(
          module, tool == Tool.MAVEN ? Poms.read(module, files) : gradleScript(module, files));
    }
    unneeded.remove(directory);
    List<String> needed = new ArrayList<>(List.of(directory));
    Deque<String> unread = new ArrayDeque<>(List.of(own));
    while (!unread.isEmpty()) {
      String text = Poms.without(unread.remove(), "parent");
      for (String module : List.copyOf(unneeded.keySet())) {
        String itsBuild = unneeded.getOrDefault(module, "");
        if (names(text, module, itsBuild)) {
          needed.addFirst(module);
          unread.add(itsBuild);
          unneeded.remove(module);
        }
      }
    }
    return needed;
  }

  /** By its artifact, or by its directory, from which a build may copy files. */
  private boolean names(String text, String module, String itsBuild) {
    String name = module.substring(module.lastIndexOf('/') + 1);
    String artifact = Poms.first(Poms.without(itsBuild, "parent"), "artifactId");
    return tool == Tool.MAVEN
        ? (!artifact.isEmpty() && text.contains(">" + artifact + "<"))
            || (!name.isEmpty() && text.contains("/" + name + "/"))
        : !name.isEmpty()
            && Pattern.compile("(:|projects\\.|\\.\\./)" + Pattern.quote(name) + "\\b")
                .matcher(text)
                .find();
  }

  private static String gradleScript(String directory, ProjectFiles files) throws IOException {
    return GRADLE_COMMENT
        .matcher(
            files.readText(directory, "build.gradle")
                + files.readText(directory, "build.gradle.kts"))
        .replaceAll("");
  }

  /** The nearest settings count, unless those further up include the module by name. */
  private static boolean isGradleRoot(
      String candidate, String module, boolean found, ProjectFiles files) throws IOException {
    if (!found) {
      return hasGradleSettings(candidate, files);
    }
    String path = ProjectFiles.relative(candidate, module).replace('/', ':');
    return Pattern.compile("(?m)^\\s*include\\b.*[\"']:?" + Pattern.quote(path) + "[\"']")
        .matcher(
            files.readText(candidate, "settings.gradle")
                + files.readText(candidate, "settings.gradle.kts"))
        .find();
  }

  static boolean hasGradleSettings(String directory, ProjectFiles files) {
    return files.firstOf(directory, "settings.gradle", "settings.gradle.kts").isPresent();
  }
}
