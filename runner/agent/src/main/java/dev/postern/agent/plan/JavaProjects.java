package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a directory with a pom.xml or a Gradle build script. */
final class JavaProjects {
  private static final int MAX_SOURCES = 150;
  private static final String FRONTEND_PLUGIN = "frontend-maven-plugin";

  private static final Pattern USUAL_MAIN =
      Pattern.compile("(App|Application|Main|Server)\\.\\w+$");
  private static final Pattern STARTS_SPRING =
      Pattern.compile(
          "(?m)^[ \\t]*@SpringBootApplication\\b|SpringApplication(\\.run|Builder)?\\(|runApplication<");
  private static final Pattern STARTS_MICRONAUT =
      Pattern.compile("io\\.micronaut\\.runtime\\.Micronaut");
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package +([\\w.]+)");
  private static final Pattern QUARKUS =
      Pattern.compile("quarkus-maven-plugin|[\"']io\\.quarkus[\"']|plugins\\.quarkus");

  /** Not com.vaadin.external, a JSON library that many a Spring build names only to exclude it. */
  private static final Pattern VAADIN = Pattern.compile("com\\.vaadin(?![.\\w])");

  private static final Pattern MAIN_CLASS =
      Pattern.compile("(?i)<(?:[\\w.]{0,40}main[.-]?class|start-class)>\\s*([\\w.]+)\\s*<");
  private static final Pattern GRADLE_MAIN = Pattern.compile("mainClass|Main-Class");
  private static final Pattern SERVER_LIBRARY =
      Pattern.compile(
          "(?i)javalin|vertx|jetty|sparkjava|ktor|dropwizard|helidon|jooby|undertow|tomcat|armeria|http4k|ratpack|grizzly");
  private static final Pattern BUNDLES =
      Pattern.compile(
          "maven-shade-plugin|jar-with-dependencies|<goal>repackage|quarkus-maven-plugin|micronaut-maven-plugin");
  private static final Pattern VERSION =
      Pattern.compile(
          "(?:<(?:java[.-]version|jdk[.-]version|maven\\.compiler\\.(?:release|source|target)|release|source)>\\s*"
              + "|JavaLanguageVersion\\.of\\(|jvmToolchain\\(|JavaVersion\\.(?:VERSION_|toVersion\\([\"']?)"
              + "|(?:source|target)Compatibility *= *[\"']?)(?:1[._])?(\\d{1,2})\\b");
  private static final Pattern SERVER_PORT =
      Pattern.compile(
          "(?m)^(?:(?:micronaut\\.)?server\\.port|quarkus\\.http\\.port) *[=:] *(\\d{2,5}) *$"
              + "|^server: *\\R(?:[ #].*\\R){0,20}? {2,4}port: *(\\d{2,5}) *$");
  private static final Pattern WORKING_DIRECTORY =
      Pattern.compile("<workingDirectory>\\s*(?:\\$\\{(?:project\\.)?basedir}/?)?([\\w./-]*)\\s*<");

  private JavaProjects() {}

  /** How the application is built, and the arguments by which postern-java finds the result. */
  private record Packaging(String goals, String result) {}

  static Optional<Project> read(String directory, ProjectFiles files) throws IOException {
    Optional<JavaBuild> found = JavaBuild.at(directory, files);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    JavaBuild build = found.get();
    Stack stack = SERVER_LIBRARY.matcher(build.own()).find() ? Stack.JAVA_SERVER : Stack.JAVA;
    Optional<String> mainClass =
        MAIN_CLASS.matcher(build.own()).results().map(each -> each.group(1)).findFirst();
    List<String> sources = sources(directory, files);
    for (String file : sources) {
      String text = files.readText("", file);
      boolean spring = STARTS_SPRING.matcher(text).find();
      if (spring || STARTS_MICRONAUT.matcher(text).find()) {
        stack = spring ? Stack.SPRING_BOOT : Stack.MICRONAUT;
        mainClass = mainClass.or(() -> Optional.of(className(file, text)));
        break;
      }
    }
    if (QUARKUS.matcher(build.own()).find()) {
      stack = Stack.QUARKUS;
    }
    Optional<String> release =
        VERSION.matcher(build.inherited()).results().map(each -> each.group(1)).findFirst();
    RuntimeRequirement runtime = RuntimeRequirement.java(release, directory, files);
    EarlierJava earlier = new EarlierJava(build, release.map(Integer::valueOf));
    // A war with a main class and its dependencies inside brings its own server.
    Optional<Integer> tomcat =
        (stack == Stack.JAVA || stack == Stack.JAVA_SERVER)
                && (mainClass.isEmpty() || !BUNDLES.matcher(build.own()).find())
            ? Wars.tomcatFor(build, sources, files)
            : Optional.empty();
    if (tomcat.isPresent()) {
      boolean maven = build.tool() == JavaBuild.Tool.MAVEN;
      return Optional.of(
          new Project(
              directory,
              Stack.WAR,
              setup(earlier, maven ? "package" : "war", files)
                  + " && postern-tomcat install "
                  + tomcat.get(),
              earlier.prefix() + "postern-tomcat " + (maven ? "target" : "build/libs"),
              Optional.empty(),
              runtime));
    }
    boolean runs =
        !sources.isEmpty()
            && !build.own().contains("<packaging>pom<")
            && (stack == Stack.QUARKUS
                || mainClass.isPresent()
                || (build.tool() == JavaBuild.Tool.GRADLE
                    && GRADLE_MAIN.matcher(build.own()).find()));
    Packaging packaging =
        switch (build.tool()) {
          case MAVEN -> maven(build, stack, mainClass.filter(_ -> runs));
          case GRADLE -> runs ? gradle(build, stack) : new Packaging("assemble", "");
        };
    String start =
        (stack.portOption + " " + earlier.prefix() + "postern-java " + packaging.result()).strip();
    return Optional.of(
        new Project(
            directory,
            stack,
            setup(earlier, packaging.goals(), files),
            runs ? start : "",
            configuredPort(directory, files),
            runtime));
  }

  /** A main class lies near the top of its packages, and those with a usual name come first. */
  private static List<String> sources(String directory, ProjectFiles files) throws IOException {
    List<String> sources = new ArrayList<>();
    for (String suffix : List.of(".java", ".kt", ".groovy")) {
      sources.addAll(files.find(ProjectFiles.join(directory, "src/main"), suffix, 10));
    }
    return sources.stream()
        .sorted(Comparator.comparing(file -> !USUAL_MAIN.matcher(file).find()))
        .limit(MAX_SOURCES)
        .toList();
  }

  private static String className(String file, String text) {
    Matcher declared = PACKAGE.matcher(text);
    return (declared.find() ? declared.group(1) + "." : "")
        + file.substring(file.lastIndexOf('/') + 1, file.lastIndexOf('.'))
        + (file.endsWith(".kt") ? "Kt" : "");
  }

  private static Packaging maven(JavaBuild build, Stack stack, Optional<String> mainClass) {
    boolean bundled =
        BUNDLES.matcher(build.inherited()).find()
            || (build.inherited().contains("spring-boot-starter-parent")
                && build.own().contains("spring-boot-maven-plugin"));
    return bundled || mainClass.isEmpty() || stack == Stack.QUARKUS
        ? new Packaging("package", "target")
        // Its jar would not hold its dependencies.
        : new Packaging(
            "package dependency:copy-dependencies -DincludeScope=runtime",
            "target " + ShellWords.quote(mainClass.get()));
  }

  private static Packaging gradle(JavaBuild build, Stack stack) {
    if (stack == Stack.SPRING_BOOT) {
      return new Packaging(Wars.isBuiltBy(build) ? "bootWar" : "bootJar", "build/libs");
    }
    if (stack == Stack.QUARKUS) {
      return new Packaging("quarkusBuild", "build");
    }
    if (stack == Stack.MICRONAUT
        || Pattern.compile("\\bapplication\\b|mainClassName").matcher(build.own()).find()) {
      return new Packaging("installDist", "build/install");
    }
    return new Packaging(build.own().contains("shadow") ? "shadowJar" : "jar", "build/libs");
  }

  private static String setup(EarlierJava earlier, String goals, ProjectFiles files)
      throws IOException {
    JavaBuild build = earlier.build();
    // Otherwise its jar lacks the front end.
    boolean hasVaadin = VAADIN.matcher(build.own()).find();
    if (build.tool() == JavaBuild.Tool.GRADLE) {
      String gradle = hasVaadin ? "postern-gradle -Pvaadin.productionMode " : "postern-gradle ";
      // Gradle finds the root itself, unless the module has settings of its own as well.
      String path = ProjectFiles.relative(build.root(), build.directory()).replace('/', ':');
      return path.isEmpty() || !JavaBuild.hasGradleSettings(build.directory(), files)
          ? gradle + goals
          : Workspace.commandIn(
              build.root(), build.directory(), gradle + ShellWords.quote(":" + path + ":" + goals));
    }
    StringBuilder poms = new StringBuilder();
    for (String module : build.directories(files)) {
      poms.append(JavaBuild.pom(module, files));
    }
    String module = ProjectFiles.relative(build.root(), build.directory());
    return Workspace.commandIn(
        build.root(),
        build.directory(),
        earlier.prefix()
            + "postern-maven"
            + earlier.mavenOptions(poms.toString())
            + (hasVaadin && poms.indexOf("<id>production</id>") >= 0 ? " -Pproduction" : "")
            // One module may need another's compiled tests.
            + (poms.indexOf("test-jar") < 0 ? " -Dmaven.test.skip" : "")
            + (module.isEmpty() ? "" : " -pl " + ShellWords.quote(module) + " -am")
            + " "
            + goals
            + earlier.mavenGoals());
  }

  /** Its pages, or a front end, may have this port written in them. */
  private static Optional<Integer> configuredPort(String directory, ProjectFiles files)
      throws IOException {
    return SERVER_PORT
        .matcher(configuration(directory, files))
        .results()
        .map(found -> Integer.valueOf(found.group(found.group(1) == null ? 2 : 1)))
        .filter(port -> port >= 1024 && port <= 65535)
        .findFirst();
  }

  /** The application's settings for every profile. */
  static String configuration(String directory, ProjectFiles files) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String place : List.of("src/main/resources/", "src/main/resources/config/")) {
      for (String type : List.of("properties", "yml", "yaml")) {
        text.append(files.readText(directory, place + "application." + type)).append('\n');
      }
    }
    return text.toString();
  }

  /**
   * Where Maven would build a front end into the application. It would download a Node.js to do so,
   * which is why postern-maven turns that off.
   */
  static List<String> bundledFrontEnds(String directory, ProjectFiles files) throws IOException {
    Optional<JavaBuild> build = JavaBuild.at(directory, files);
    List<String> found = new ArrayList<>();
    for (String module : build.isPresent() ? build.get().directories(files) : List.<String>of()) {
      String pom = JavaBuild.pom(module, files);
      boolean needed =
          module.equals(directory)
              || build.orElseThrow().own().contains(module.substring(module.lastIndexOf('/') + 1));
      if (needed && pom.contains(FRONTEND_PLUGIN)) {
        Matcher given = WORKING_DIRECTORY.matcher(pom);
        List<String> places = new ArrayList<>();
        if (given.find(pom.indexOf(FRONTEND_PLUGIN))) {
          places.add(given.group(1));
        }
        places.addAll(
            List.of("", "frontend", "src/main/frontend", "src/frontend", "src/main/webapp"));
        places.stream()
            .map(place -> Path.of(module).resolve(place).normalize().toString())
            .filter(place -> files.isPlainDirectory(place) && files.has(place, "package.json"))
            .findFirst()
            .ifPresent(found::add);
      }
    }
    return found;
  }
}
