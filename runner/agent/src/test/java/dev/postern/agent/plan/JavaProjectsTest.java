package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Service;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JavaProjectsTest extends Checkouts {
  private static final String MAIN = "src/main/java/example/Shop.java";
  private static final String SPRING = "package example;\n@SpringBootApplication\nclass Shop {}";
  private static final String BOOT_POM = "spring-boot-starter-parent spring-boot-maven-plugin";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          pom.xml | spring-boot-starter-parent spring-boot-maven-plugin | @SpringBootApplication | postern-maven -Dmaven.test.skip package | SERVER_PORT="$PORT" postern-java target
          pom.xml | spring-boot-starter-parent test-jar | @SpringBootApplication | postern-maven package dependency:build-classpath -Dmdep.outputFile=target/classpath -DincludeScope=runtime | SERVER_PORT="$PORT" postern-java target Shop
          pom.xml | spring-boot-starter-parent spring-boot-maven-plugin com.vaadin <id>production</id> | @SpringBootApplication | postern-maven -Pproduction -Dmaven.test.skip package | SERVER_PORT="$PORT" postern-java target
          pom.xml | spring-boot-starter-parent spring-boot-maven-plugin com.vaadin.external.google <id>production</id> | @SpringBootApplication | postern-maven -Dmaven.test.skip package | SERVER_PORT="$PORT" postern-java target
          build.gradle | id 'com.vaadin' | @SpringBootApplication | postern-gradle -Pvaadin.productionMode bootJar | SERVER_PORT="$PORT" postern-java build/libs
          pom.xml | quarkus-maven-plugin | class | postern-maven -Dmaven.test.skip package | QUARKUS_HTTP_PORT="$PORT" postern-java target
          pom.xml | maven-shade-plugin <mainClass>a.B</mainClass> | class | postern-maven -Dmaven.test.skip package | postern-java target
          build.gradle | id 'org.springframework.boot' | @SpringBootApplication | postern-gradle bootJar | SERVER_PORT="$PORT" postern-java build/libs
          build.gradle.kts | id('war') | @SpringBootApplication | postern-gradle bootWar | SERVER_PORT="$PORT" postern-java build/libs
          build.gradle | id 'io.quarkus' | class | postern-gradle quarkusBuild | QUARKUS_HTTP_PORT="$PORT" postern-java build
          build.gradle | plugins | import io.micronaut.runtime.Micronaut; | postern-gradle installDist | MICRONAUT_SERVER_PORT="$PORT" postern-java build/install
          build.gradle | application { mainClass = 'a.B' } | class | postern-gradle installDist | postern-java build/install
          build.gradle | attributes 'Main-Class': 'a.B' | class | postern-gradle jar | postern-java build/libs
          """)
  void aBuildIsRunAndItsResultStarted(
      String file, String build, String source, String setup, String start) throws Exception {
    write(file, build, MAIN, source);
    assertThat(commands()).containsExactly("", setup, start);
  }

  @Test
  void ofSeveralModulesTheApplicationIsBuiltWithWhatItNeeds() throws Exception {
    write(
        "pom.xml",
        "spring-boot-starter-parent <packaging>pom</packaging> <module>core</module><module>parts/shop</module>"
            + "<!-- <module>old/shop</module> --><module>../elsewhere</module>",
        "core/pom.xml",
        "",
        "core/" + MAIN,
        "class Shop {}",
        "old/shop/pom.xml",
        BOOT_POM,
        "old/shop/" + MAIN,
        SPRING,
        "parts/shop/pom.xml",
        "spring-boot-maven-plugin",
        "parts/shop/" + MAIN,
        SPRING);
    assertThat(commands())
        .containsExactly(
            "parts/shop",
            "(cd ../.. && postern-maven -Dmaven.test.skip -pl parts/shop -am package)",
            "SERVER_PORT=\"$PORT\" postern-java target");
  }

  @Test
  void aGradleModuleWithSettingsOfItsOwnIsBuiltByTheBuildThatIncludesIt() throws Exception {
    write(
        "settings.gradle",
        "",
        "shop/settings.gradle",
        "",
        "shop/build.gradle",
        "",
        "shop/" + MAIN,
        SPRING);
    assertThat(detected().getSetup()).isEqualTo("postern-gradle bootJar");
    write("settings.gradle", "include 'core', 'shop'");
    assertThat(detected().getSetup()).isEqualTo("(cd .. && postern-gradle :shop:bootJar)");
  }

  @Test
  void severalApplicationsAreNamedUnlessOneServesThePages() throws Exception {
    write("settings.gradle", "", "build.gradle", "");
    for (String module : new String[] {"parts/orders", "parts/stock"}) {
      write(module + "/build.gradle", "", module + "/" + MAIN, SPRING);
    }
    assertThatThrownBy(this::detected).hasMessageContaining("one of: parts/orders, parts/stock");
    write("shop-web/build.gradle.kts", "", "shop-web/" + MAIN, SPRING);
    assertThat(commands()).startsWith("shop-web", "postern-gradle bootJar");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          pom.xml | <java.version>1.8</java.version> | java-21
          pom.xml | <maven.compiler.release>24</maven.compiler.release> | java-25
          build.gradle | languageVersion = JavaLanguageVersion.of(25) | java-25
          build.gradle | sourceCompatibility = JavaVersion.VERSION_17 | java-21
          .sdkmanrc | java=17.0.9-tem | java-21
          .tool-versions | java temurin-21.0.2+13 | java-21
          """)
  void theEarliestJdkThatCanBuildTheReleaseIsTaken(String file, String text, String runtime)
      throws Exception {
    write("build.gradle", "", MAIN, SPRING, file, text);
    assertThat(runtime()).isEqualTo(runtime);
  }

  @Test
  void aFrontEndGetsItsBackEndOnThePortThatTheBackEndIsSetTo() throws Exception {
    write(
        "frontend/package.json",
        "{'dependencies': {'vite': '8'}, 'scripts': {'dev': 'vite'}}",
        "backend/pom.xml",
        BOOT_POM,
        "backend/" + MAIN,
        SPRING,
        "backend/src/main/resources/application.yml",
        "server:\n  address: localhost\n  port: 9966\n");
    assertThat(detected().getDirectory()).isEqualTo("frontend");
    assertThat(detected().getServices(0))
        .extracting(Service::getDirectory, Service::getPort)
        .containsExactly("backend", 9966);
    assertThat(runtime()).startsWith("java-");
  }

  @Test
  void aLibraryBesideANodeProjectChangesNothing() throws Exception {
    write("package.json", "{'scripts': {'start': 'node .'}}", "pom.xml", "", MAIN, "class Shop {}");
    assertThat(commands()).containsExactly("", "", "npm run start");
    assertThat(plan("start: node .").runtime().family()).isEqualTo("node");
  }

  @Test
  void noSourceIsLookedForThroughALink(@TempDir Path outside) throws Exception {
    write("pom.xml", "quarkus-maven-plugin");
    Files.writeString(Files.createDirectories(outside.resolve("main")).resolve("A.java"), "");
    Files.createSymbolicLink(root.resolve("src"), outside);
    assertThatThrownBy(this::detected).hasMessageContaining("No start command");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          pom.xml | <packaging>war</packaging> | import javax.servlet.Filter; | package && postern-tomcat install 9 | target
          pom.xml | <packaging>war</packaging> jakarta.servlet-api | class | package && postern-tomcat install 11 | target
          pom.xml | <packaging>war</packaging> jakarta.jakartaee-web-api | class | package && postern-tomcat install 11 | target
          pom.xml | <packaging>war</packaging> spring-boot-starter-tomcat jakarta.servlet-api | @SpringBootApplication | package && postern-tomcat install 11 | target
          pom.xml | <packaging>war</packaging> <contextPath>/shop</contextPath> | class | package && postern-tomcat install 9 | target /shop
          pom.xml | <packaging>war</packaging> <path>/</path> | class | package && postern-tomcat install 9 | target
          build.gradle | id 'war' | import jakarta.servlet.Filter; | war && postern-tomcat install 11 | build/libs
          """)
  void aWarIsServedByTheTomcatThatHasItsServletApi(
      String file, String build, String source, String setup, String output) throws Exception {
    write(file, build, MAIN, source);
    assertThat(detected().getSetup()).endsWith(setup);
    assertThat(detected().getStart()).endsWith("postern-tomcat " + output);
  }

  @Test
  void aWarThatNeedsAWholeApplicationServerIsNotStarted() throws Exception {
    write(
        "pom.xml",
        "<packaging>war</packaging> jakarta.jakartaee-api",
        MAIN,
        "import jakarta.ejb.Stateless;");
    assertThatThrownBy(this::detected).hasMessageContaining("No start command");
  }

  @Test
  void aWarIsServedUnderItsNameIfItsReadmeSaysSo() throws Exception {
    write(
        "pom.xml",
        "<packaging>war</packaging><finalName>shop</finalName>",
        "README.md",
        "http://localhost:8080/shopping");
    assertThat(detected().getStart()).endsWith("postern-tomcat target");
    write("README.md", "Open http://localhost:8080/shop/.");
    assertThat(detected().getStart()).endsWith("postern-tomcat target /shop");
  }

  @ParameterizedTest
  @CsvSource({
    "1.5.22, <java.version>1.7<, postern-java8, true",
    "2.0.9, '', postern-java8, true",
    "2.7.18, <java.version>11< org.projectlombok, postern-open-jdk, true",
    "2.7.18, <java.version>11<, postern-open-jdk, false",
    "3.0.1, <java.version>17< org.projectlombok, '', true",
    "3.5.0, <java.version>21< org.projectlombok, '', false"
  })
  void aProjectForAnEarlierJdkIsBuiltAsThatJdkWould(
      String boot, String more, String prefix, boolean javac) throws Exception {
    write(
        "pom.xml",
        "spring-boot-starter-parent</artifactId><version>%s</version> %s spring-boot-maven-plugin"
            .formatted(boot, more),
        MAIN,
        SPRING);
    assertThat(detected().getSetup()).startsWith((prefix + " postern-maven").strip());
    assertThat(detected().getSetup().contains("executable=postern-javac")).isEqualTo(javac);
    assertThat(detected().getStart()).endsWith(prefix + " postern-java target");
  }

  @Test
  void propertiesAreReadFromAParentBesideTheModule() throws Exception {
    write(
        "parent/pom.xml",
        "<properties><launcher>a.Shop</launcher><main>${launcher}</main></properties>",
        "shop/pom.xml",
        "<relativePath>../parent/pom.xml</relativePath><mainClass>${main}</mainClass>",
        "shop/" + MAIN,
        "class");
    assertThat(detected().getStart()).isEqualTo("postern-java target a.Shop");
  }

  @Test
  void aServerWhoseBuildNamesNoMainClassIsStartedByItsOnlyOne() throws Exception {
    write(
        "pom.xml",
        "javalin jar-with-dependencies",
        MAIN,
        "package example;\n  public static void main(String[] a)");
    assertThat(detected().getStart()).isEqualTo("postern-java target example.Shop");
  }

  @Test
  void aModuleThatOnlyTestsIsNoApplication() throws Exception {
    write(
        "shop/pom.xml",
        "<packaging>war</packaging>",
        "shop-e2e/pom.xml",
        "<packaging>war</packaging>");
    assertThat(detected().getDirectory()).isEqualTo("shop");
  }

  @Test
  void aProgramGetsTheArgumentsThatMakeItServe() throws Exception {
    write(
        "pom.xml",
        "dropwizard-core maven-shade-plugin <mainClass>a.B</mainClass>",
        MAIN,
        "class",
        "conf/local.yml",
        "server:\n  adminConnectors:\n    - port: 9001\n  applicationConnectors:\n    - port: 9000\n",
        "other.yml",
        "");
    assertThat(detected().getStart()).isEqualTo("postern-java target -- server conf/local.yml");
    assertThat(detected().getPort()).isEqualTo(9000);
    write(
        "README.md",
        "java -jar a.jar db migrate other.yml\r\njava -jar a.jar server other.yml\r\n");
    assertThat(detected().getStart()).isEqualTo("postern-java target -- server other.yml");
  }
}
