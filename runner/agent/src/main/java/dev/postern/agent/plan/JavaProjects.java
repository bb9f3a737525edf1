package dev.postern.agent.plan;

import dev.postern.support.ShellWords;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a directory with a pom.xml or a Gradle build script. */
final class JavaProjects {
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
          "<goal>\\s*repackage|maven-shade-plugin|(quarkus|micronaut|vertx)-maven-plugin");
  private static final Pattern VERSION =
      Pattern.compile(
          "(?:<(?:java[.-]version|jdk[.-]version|maven\\.compiler\\.(?:release|source|target)|release|source)>\\s*"
              + "|JavaLanguageVersion\\.of\\(|jvmToolchain\\(|JavaVersion\\.(?:VERSION_|toVersion\\([\"']?)"
              + "|(?:source|target)Compatibility *= *[\"']?)(?:1[._])?(\\d{1,2})\\b");
  private static final Pattern SERVER_PORT =
      Pattern.compile(
          "(?m)^(?:(?:micronaut\\.)?server\\.port|quarkus\\.http\\.port) *[=:] *(\\d{2,5}) *$"
              + "|^server: *\\R(?:[ #].*\\R){0,20}? {2,4}port: *(\\d{2,5}) *$");
  private static final Pattern ONLY_TESTS =
      Pattern.compile("(?i)(.*[/_-])?(it|e2e|tests?|selenium|benchmarks?)([_-][^/]*)?");

  private JavaProjects() {}

  /** How the application is built, and the arguments by which postern-java finds the result. */
  private record Packaging(String goals, String result) {}

  static Optional<Project> read(String directory, ProjectFiles files) throws IOException {
    Optional<JavaBuild> found = JavaBuild.at(directory, files);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    JavaBuild build = found.get();
    if (ONLY_TESTS.matcher(directory).matches() && !files.has(directory, "src/main/java")) {
      return Optional.empty();
    }
    Stack stack = SERVER_LIBRARY.matcher(build.own()).find() ? Stack.JAVA_SERVER : Stack.JAVA;
    Optional<String> mainClass =
        MAIN_CLASS.matcher(build.own()).results().map(each -> each.group(1)).findFirst();
    JavaSources sources = JavaSources.of(directory, files);
    Optional<JavaSources.Starter> starter = sources.starter();
    if (starter.isPresent()) {
      stack = starter.get().stack();
      // Another plugin's main class may be a code generator.
      mainClass = Optional.of(mainClass.filter(sources::has).orElse(starter.get().className()));
    } else if (mainClass.isEmpty()
        && stack == Stack.JAVA_SERVER
        && build.tool() == JavaBuild.Tool.MAVEN
        && !Wars.isBuiltBy(build)
        && build.root().equals(directory)) {
      // It is started from an IDE.
      mainClass = sources.onlyMainClass();
    }
    if (QUARKUS.matcher(build.own()).find()) {
      stack = Stack.QUARKUS;
    }
    Optional<String> release =
        VERSION.matcher(build.inherited()).results().map(each -> each.group(1)).findFirst();
    RuntimeRequirement runtime = RuntimeRequirement.java(release, directory, files);
    EarlierJava earlier = EarlierJava.of(build, release);
    Optional<Integer> tomcat =
        needsContainer(build, stack, mainClass.isPresent())
            ? Wars.tomcatFor(build, sources.paths(), files)
            : Optional.empty();
    if (tomcat.isPresent()) {
      boolean maven = build.tool() == JavaBuild.Tool.MAVEN;
      return Optional.of(
          new Project(
              directory,
              Stack.WAR,
              setup(build, earlier, maven ? "package" : "war", files)
                  + " && postern-tomcat install "
                  + tomcat.get(),
              earlier.prefix()
                  + "postern-tomcat "
                  + (maven ? "target" : "build/libs")
                  + Wars.contextPath(build, files).map(path -> " " + path).orElse(""),
              Optional.empty(),
              runtime));
    }
    boolean runs =
        !sources.paths().isEmpty()
            && !build.own().contains("<packaging>pom<")
            && (stack == Stack.QUARKUS
                || mainClass.isPresent()
                || build.own().contains("vertx-maven-plugin")
                || (build.tool() == JavaBuild.Tool.GRADLE
                    && GRADLE_MAIN.matcher(build.own()).find()));
    Packaging packaging =
        switch (build.tool()) {
          case MAVEN -> maven(build, stack, mainClass.filter(_ -> runs));
          case GRADLE -> runs ? gradle(build, stack) : new Packaging("assemble", "");
        };
    Optional<Integer> port = JavaArguments.port(build, files);
    String start =
        (stack.portOption + " " + earlier.prefix() + "postern-java " + packaging.result()).strip()
            + (stack.portOption.isEmpty() ? JavaArguments.of(build, files) : "");
    return Optional.of(
        new Project(
            directory,
            stack,
            setup(build, earlier, packaging.goals(), files),
            runs ? start : "",
            port.isPresent() ? port : configuredPort(directory, files),
            runtime));
  }

  /** A war with a main class and its dependencies inside brings its own server. */
  private static boolean needsContainer(JavaBuild build, Stack stack, boolean hasMain) {
    if (stack == Stack.SPRING_BOOT) {
      return build.tool() == JavaBuild.Tool.MAVEN
          && !isBundled(build)
          && build.own().contains("spring-boot-starter-tomcat");
    }
    return stack.portOption.isEmpty() && (!hasMain || !BUNDLES.matcher(build.own()).find());
  }

  /** True if Maven makes an archive that holds its dependencies. */
  private static boolean isBundled(JavaBuild build) {
    // A plugin that is only managed does nothing until a module names it.
    String used = Poms.without(build.inherited(), "pluginManagement");
    return BUNDLES.matcher(used).find()
        || (used.contains("jar-with-dependencies") && used.contains("<goal>single"))
        || (used.contains("spring-boot-maven-plugin")
            && (build.inherited().contains("<goal>repackage")
                || (build.inherited().contains("spring-boot-starter-parent")
                    && build.own().contains("spring-boot-maven-plugin"))));
  }

  private static Packaging maven(JavaBuild build, Stack stack, Optional<String> mainClass) {
    return isBundled(build) || mainClass.isEmpty() || stack == Stack.QUARKUS
        ? new Packaging("package", "target")
        // Its jar would not hold its dependencies.
        : new Packaging(
            "package dependency:build-classpath -Dmdep.outputFile=target/classpath -DincludeScope=runtime",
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

  private static String setup(
      JavaBuild build, EarlierJava earlier, String goals, ProjectFiles files) throws IOException {
    // Otherwise its jar lacks the front end.
    boolean hasVaadin = VAADIN.matcher(build.own()).find();
    if (build.tool() == JavaBuild.Tool.GRADLE) {
      String gradle =
          earlier.prefix() + "postern-gradle " + (hasVaadin ? "-Pvaadin.productionMode " : "");
      // Gradle finds the root itself, unless the module has settings of its own as well.
      String path = ProjectFiles.relative(build.root(), build.directory()).replace('/', ':');
      return path.isEmpty() || !JavaBuild.hasGradleSettings(build.directory(), files)
          ? gradle + goals
          : Workspace.commandIn(
              build.root(), build.directory(), gradle + ShellWords.quote(":" + path + ":" + goals));
    }
    StringBuilder poms = new StringBuilder();
    for (String module : build.directories(files)) {
      poms.append(Poms.read(module, files));
    }
    Set<String> profiles = new LinkedHashSet<>(JavaFrontEnds.of(build, files).profiles());
    if (hasVaadin && poms.indexOf("<id>production</id>") >= 0) {
      profiles.add("production");
    }
    String module = ProjectFiles.relative(build.root(), build.directory());
    return Workspace.commandIn(
        build.root(),
        build.directory(),
        earlier.prefix()
            + "postern-maven"
            + earlier.mavenOptions(poms.toString())
            + (profiles.isEmpty() ? "" : " -P" + String.join(",", profiles))
            // One module may need another's compiled tests.
            + (poms.indexOf("test-jar") < 0 ? " -Dmaven.test.skip" : "")
            + (module.isEmpty() ? "" : " -pl " + ShellWords.quote(module) + " -am")
            + " "
            + goals);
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
}
