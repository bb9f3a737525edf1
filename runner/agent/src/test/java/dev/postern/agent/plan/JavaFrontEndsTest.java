package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JavaFrontEndsTest extends Checkouts {
  private static final String BOOT = "spring-boot-starter-parent spring-boot-maven-plugin ";
  private static final String MAVEN = "postern-maven -Dmaven.test.skip package";

  @BeforeEach
  void writeAServerAndAFrontEnd() throws Exception {
    write(
        "src/main/java/Shop.java",
        "@SpringBootApplication",
        "ui/package.json",
        "{'dependencies': {'vite': '8'}, 'scripts': {'dev': 'vite', 'build': 'a', 'bundle': 'b', 'lint': 'c'}}");
  }

  private static String plugin(String execution) {
    return "<plugin><artifactId>frontend-maven-plugin</artifactId><workingDirectory>${project.basedir}/ui</workingDirectory>"
        + "<executions><execution><goal>npm</goal></execution><execution>"
        + execution
        + "</execution></executions></plugin>";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <goal>npm</goal><arguments>run bundle -- --base=/shop</arguments> | npm run bundle -- --base=/shop
          <goal>yarn</goal><arguments>${script}</arguments> | npm run bundle
          <goal>webpack</goal> | npx --no -- webpack
          <goal>npm</goal><arguments>run lint</arguments> | npm run build
          <goal>npm</goal><phase>test</phase><arguments>run bundle</arguments> | npm run build
          <goal>npm</goal><arguments>run bundle; false</arguments> | npm run build
          """)
  void whatMavensPluginWouldRunIsRunFirst(String execution, String command) throws Exception {
    write("pom.xml", BOOT + "<properties><script>bundle</script></properties>" + plugin(execution));
    assertThat(commands())
        .startsWith("", "(cd ui && npm install --include=dev && " + command + ") && " + MAVEN);
    assertThat(detected().getServicesList()).isEmpty();
  }

  @Test
  void aProfileIsAskedForOnlyIfNoActiveOneHasTheFrontEnd() throws Exception {
    String profiles =
        BOOT + "<profiles><profile><id>prod</id>" + plugin("") + "</profile>%s</profiles>";
    write("pom.xml", profiles.formatted(""));
    assertThat(detected().getSetup()).contains("npm run build", " -Pprod ");
    write(
        "pom.xml",
        profiles.formatted(
            "<profile><id>pages</id><activation><activeByDefault>true</activation>"
                + plugin("")
                + "</profile>"));
    assertThat(detected().getSetup()).endsWith("npm run build) && " + MAVEN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          pom.xml | <plugin><artifactId>exec-maven-plugin</artifactId><executable>npm</executable><workingDirectory>ui</workingDirectory></plugin> | postern-maven -Dmaven.test.skip package
          build.gradle | tasks.register('pages', NpmTask) { workingDir = file('ui') } | postern-gradle bootJar
          """)
  void aFrontEndThatTheBuildItselfBuildsIsLeftToIt(String file, String build, String setup)
      throws Exception {
    write(file, BOOT + build);
    assertThat(commands()).startsWith("", setup);
    assertThat(detected().getServicesList()).isEmpty();
  }
}
