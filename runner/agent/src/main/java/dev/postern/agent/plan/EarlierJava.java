package dev.postern.agent.plan;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a project that was written for an earlier JDK needs on a runtime's. Nothing here changes a
 * library that the application runs with.
 */
record EarlierJava(JavaBuild build, Optional<Integer> release) {
  private static final int FIRST_CLOSED_JDK = 16;
  private static final int EARLIEST_COMPILED = 8;
  private static final Pattern BOOT_PARENT =
      Pattern.compile("spring-boot-starter-parent</artifactId>\\s*<version>\\s*([\\d.]+)");
  private static final Pattern LOMBOK_PROPERTY =
      Pattern.compile("<((?:\\w{1,20}[.-]){0,3}lombok[.-]version)>\\s*([\\d.]+)");

  /** These stop the compiler of JDK 21. */
  private static final Pattern OLD_LOMBOK = Pattern.compile("1\\.(1[0-6]\\..*|18\\.[12]?\\d)");

  private static final Pattern BOOT_WITH_OLD_LOMBOK = Pattern.compile("([12]|3\\.[01])\\..*");
  private static final String LOMBOK = "1.18.42";

  /** What goes before a command that starts a JVM. */
  String prefix() {
    boolean old =
        release.map(number -> number < FIRST_CLOSED_JDK).orElseGet(() -> boot().startsWith("1."));
    return old ? "postern-open-jdk " : "";
  }

  /** Each with a space before it. {@code poms} are those of all the build's modules. */
  String mavenOptions(String poms) {
    return lombok(poms)
        + (release.filter(number -> number < EARLIEST_COMPILED).isPresent()
            ? " -Dmaven.compiler.source=8 -Dmaven.compiler.target=8"
            : "");
  }

  /** Spring Boot 1 counts on the JAXB that Java 8 had. postern-java finds it in that directory. */
  String mavenGoals() {
    return boot().startsWith("1.")
        ? " dependency:copy -Dartifact=javax.xml.bind:jaxb-api:2.3.1 -DoutputDirectory=target/jdk8"
        : "";
  }

  private String lombok(String poms) {
    Matcher property = LOMBOK_PROPERTY.matcher(poms);
    if (property.find()) {
      return OLD_LOMBOK.matcher(property.group(2)).matches()
          ? " -D" + property.group(1) + "=" + LOMBOK
          : "";
    }
    return poms.contains("projectlombok") && BOOT_WITH_OLD_LOMBOK.matcher(boot()).matches()
        ? " -Dlombok.version=" + LOMBOK
        : "";
  }

  /** The version of Spring Boot's parent, or empty. */
  private String boot() {
    Matcher parent = BOOT_PARENT.matcher(build.inherited());
    return parent.find() ? parent.group(1) : "";
  }
}
