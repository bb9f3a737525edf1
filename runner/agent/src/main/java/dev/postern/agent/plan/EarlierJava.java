package dev.postern.agent.plan;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a project that was written for an earlier JDK needs on a runtime's. Nothing here changes a
 * library that the application runs with.
 *
 * @param release the Java that it was written for, if that is known
 */
record EarlierJava(Optional<Integer> release) {
  private static final int LAST_WITH_JAXB = 8;
  private static final int FIRST_CLOSED_JDK = 16;
  private static final int EARLIEST_RUNTIME = 21;

  /** Spring Boot 1 and 2 are for Java 8 unless the build says otherwise. */
  private static final Pattern BOOT =
      Pattern.compile(
          "(?:spring-boot-(?:starter-parent|dependencies)</artifactId>\\s*<version>\\s*"
              + "|springBootVersion *= *[\"']|org\\.springframework\\.boot[\"']\\)? +version +[\"'])(\\d)\\.");

  static EarlierJava of(JavaBuild build, Optional<String> named) {
    Matcher boot = BOOT.matcher(build.inherited());
    boolean java8 =
        boot.find()
            ? boot.group(1).matches("[12]")
            : build.tool() == JavaBuild.Tool.MAVEN && Wars.isBuiltBy(build);
    return new EarlierJava(
        named.map(Integer::valueOf).or(() -> Optional.of(LAST_WITH_JAXB).filter(_ -> java8)));
  }

  /** What goes before a command that starts a JVM. */
  String prefix() {
    return isBefore(LAST_WITH_JAXB + 1)
        ? "postern-java8 "
        : isBefore(FIRST_CLOSED_JDK) ? "postern-open-jdk " : "";
  }

  /** With a space before it. {@code poms} are those of all the build's modules. */
  String mavenOptions(String poms) {
    boolean mayHaveOldLombok =
        poms.contains("projectlombok") && (release.isEmpty() || isBefore(EARLIEST_RUNTIME));
    // Error Prone needs the options of Maven's own JVM.
    return (isBefore(LAST_WITH_JAXB + 1) || mayHaveOldLombok) && !poms.contains("error_prone_core")
        ? " -Dmaven.compiler.fork -Dmaven.compiler.executable=postern-javac"
        : "";
  }

  private boolean isBefore(int later) {
    return release.filter(number -> number < later).isPresent();
  }
}
