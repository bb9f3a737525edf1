package dev.postern.agent.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.agent.Registries;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JavaAndGoInstallsTest extends Installs {
  private static String pom(String group, String artifact, String more) {
    return "<project><modelVersion>4.0.0</modelVersion><groupId>%s</groupId><artifactId>%s</artifactId><version>1</version>%s</project>"
        .formatted(group, artifact, more);
  }

  @Test
  void gradleTakesPluginsAndLibrariesFromTheMirrorAndBuildsWithTheJdkThatThereIs()
      throws Exception {
    use(Registries.newBuilder().setMaven(mirror.registry()));
    mirror.put("example/tea/1/tea-1.pom", pom("example", "tea", ""));
    mirror.put("example/tea/1/tea-1.jar", zip("kind.txt", "green tea"));
    mirror.put(
        "example/kettle/example.kettle.gradle.plugin/1/example.kettle.gradle.plugin-1.pom",
        pom(
            "example.kettle",
            "example.kettle.gradle.plugin",
            "<packaging>pom</packaging><dependencies><dependency><groupId>example</groupId><artifactId>kettle</artifactId><version>1</version></dependency></dependencies>"));
    mirror.put("example/kettle/1/kettle-1.pom", pom("example", "kettle", ""));
    mirror.put(
        "example/kettle/1/kettle-1.jar",
        zip(
            "META-INF/gradle-plugins/example.kettle.properties",
            "implementation-class=org.gradle.api.plugins.BasePlugin"));
    write(
        "gradlew",
        "#!/bin/sh\r\necho 'no route to the distribution'\r\nexit 1\r\n",
        "gradle/wrapper/gradle-wrapper.jar",
        "",
        "settings.gradle",
        """
        dependencyResolutionManagement {
          repositoriesMode = RepositoriesMode.FAIL_ON_PROJECT_REPOS
          repositories { maven { url = '%s' } }
        }
        include 'shop'
        """
            .formatted(outside.url()),
        "shop/build.gradle",
        """
        plugins { id 'application'; id 'example.kettle' version '1' }
        java.toolchain.languageVersion = JavaLanguageVersion.of(11)
        dependencies { implementation 'example:tea:1' }
        application.mainClass = 'Shop'
        tasks.register('spotlessCheck') { doLast { throw new GradleException('badly formatted') } }
        compileJava.dependsOn 'spotlessCheck'
        """,
        "shop/src/main/java/Shop.java",
        """
        public class Shop {
          public static void main(String[] arguments) throws Exception {
            Shop.class.getResourceAsStream("/kind.txt").transferTo(System.out);
            System.out.println(", class version " + Shop.class.getResourceAsStream("/Shop.class").readAllBytes()[7]);
          }
        }
        """);

    assertThat(setUpAndStart()).contains("green tea, class version 55");
    assertThat(outside.asked()).isEmpty();
    assertThat(home.resolve(".gradle/caches/modules-2")).isNotEmptyDirectory();
    variables.put("WORD", Mirror.PASSWORD);
    assertThat(succeed("grep -rlF \"$WORD\" ~ || :")).isEmpty();
  }

  @Test
  void mavenReachesTheMirrorAlsoFromACommandThatHasNoProxy() throws Exception {
    Map<String, String> usual = Map.copyOf(variables);
    use(Registries.newBuilder().setMaven(mirror.registry()));
    variables.clear();
    variables.putAll(usual);
    mirror.put(
        "example/drinks/1/drinks-1.pom", pom("example", "drinks", "<packaging>pom</packaging>"));
    write(
        "pom.xml",
        pom(
            "example",
            "shop",
            "<parent><groupId>example</groupId><artifactId>drinks</artifactId><version>1</version></parent>"));

    succeed("mvn --batch-mode validate");

    assertThat(home.resolve(".m2/repository/example/drinks/1/drinks-1.pom")).exists();
  }

  @Test
  void aMavenWrapperIsUsedThroughTheMirrorIfItWorksWhateverGitDidToIt() throws Exception {
    use(Registries.newBuilder().setMaven(mirror.registry()));
    write(
        "mvnw", "#!/bin/sh\r\necho \"$0 from $MVNW_REPOURL: $*\"\r\n",
        ".mvn/wrapper/maven-wrapper.properties", "",
        "shop/pom.xml", "");
    assertThat(succeed("cd shop && postern-maven package"))
        .startsWith(
            source.resolve("mvnw") + " from " + mirror.secureUrl().replaceFirst("/$", "") + ": ")
        .contains("-DskipTests", "-Dcheckstyle.skip=true")
        .endsWith(" package\n");

    write("mvnw", "echo 'no route to the distribution'; exit 1");
    assertThat(succeed("postern-maven --version"))
        .contains("no route to the distribution", "Apache Maven");
  }

  @Test
  void aGradleWrapperIsUsedUnlessItsGradleIsTooOldForTheJdk() throws Exception {
    String wrapper = "printf 'Gradle %s\\nLauncher JVM:  21.0.4\\n'";
    write("gradlew", wrapper.formatted("8.14.3"), "gradle/wrapper/gradle-wrapper.jar", "");
    assertThat(succeed("postern-gradle --version")).startsWith("Gradle 8.14.3");
    write("gradlew", wrapper.formatted("6.7"));
    assertThat(succeed("postern-gradle --version")).contains("does not run on this JDK", "Groovy:");
  }

  @Test
  void anEditedApplicationIsBuiltAgainBeforeItStarts() throws Exception {
    write(
        "mvnw", "echo \"built with $*\"",
        ".mvn/wrapper/maven-wrapper.properties", "",
        "core/src/main/java/Tea.java", "",
        "shop/target/shop/bin/shop", "echo started",
        "shop/target/shop/bin/shop.bat", "");
    succeed("chmod +x shop/target/shop/bin/shop && postern-maven -pl \"it's\" package");
    assertThat(succeed("cd shop && postern-java target")).isEqualTo("started\n");

    write("core/src/main/java/Tea.java", "class Tea {}");
    assertThat(succeed("cd shop && postern-java target")).endsWith(" -pl it's package\nstarted\n");
    assertThat(succeed("cd shop && postern-java target")).isEqualTo("started\n");

    write("core/src/main/java/Tea.java", "class {", "mvnw", "[ \"$1\" = --version ]");
    assertThat(run("cd shop && postern-java target").code()).isEqualTo(1);
  }

  @Test
  void aMissingProgramIsNamed() throws Exception {
    variables.put("JAVA_HOME", workspace.toString());
    Result result = run("postern-gradle bootJar");
    assertThat(result.code()).isEqualTo(127);
    assertThat(result.output()).startsWith("A JDK is not installed");
  }

  @Test
  void ofSeveralArchivesTheOneWithItsDependenciesIsRun() throws Exception {
    fakeJdk("java", "echo \"$@\"");
    write(
        "libs/a.jar",
        "1",
        "libs/shop 1.war",
        "12",
        "libs/shop-plain.war",
        "123",
        "libs/shop-javadoc.jar",
        "1234");
    assertThat(succeed("postern-java libs")).isEqualTo("-jar libs/shop 1.war\n");
    assertThat(run("postern-java target").output()).contains("no jar or war in target");
  }

  @Test
  void springBootsJarRunsUnpackedWithItsLibrariesInOrder() throws Exception {
    fakeJdk("java", "cat \"${1#@}\"; shift; echo \"$@\"");
    Files.createSymbolicLink(
        workspace.resolve("jdk/bin/jar"), Path.of(System.getProperty("java.home"), "bin/jar"));
    Files.write(
        Files.createDirectory(source.resolve("target")).resolve("shop.jar"),
        zip(
            "META-INF/MANIFEST.MF",
                "Main-Class: a.JarLauncher\r\nStart-Class: example.Sh\r\n op\r\n",
            "BOOT-INF/classes/kind.txt", "",
            "BOOT-INF/lib/tea.jar", "",
            "BOOT-INF/lib/cup.jar", ""));
    assertThat(succeed("postern-java target -- serve"))
        .matches("-cp \".*/classes:.*/tea.jar:.*/cup.jar\"\nexample.Shop serve\n");
  }

  @Test
  void anEarlierProjectGetsAReleaseAndALombokThatTheJdkTakes() throws Exception {
    fakeJdk("java", "");
    fakeJdk("javac", "cat arguments");
    Files.createFile(
        Files.createDirectories(home.resolve(".postern-jars/lombok")).resolve("new.jar"));
    write(
        "arguments",
        "-classpath\n/a/lombok-1.16.20.jar:/a/tea.jar:\n-source\n1.6\n-Werror\n-bootclasspath\nrt.jar\n");
    assertThat(succeed("postern-javac @arguments").replace("\"", ""))
        .matches("-classpath\n.*/new.jar:/a/tea.jar\n-source\n8\n");
  }

  private void fakeJdk(String program, String script) throws Exception {
    Path file = Files.createDirectories(workspace.resolve("jdk/bin")).resolve(program);
    Files.writeString(file, "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    variables.put("JAVA_HOME", workspace.resolve("jdk").toString());
  }

  @Test
  void goTakesModulesFromTheMirrorIntoACacheThatCanBeDeleted() throws Exception {
    use(Registries.newBuilder().setGo(mirror.registry()));
    variables.put("GOSUMDB", "off");
    String module = "module git.example/tea\n";
    mirror.put("git.example/tea/@v/v1.0.0.info", "{\"Version\": \"v1.0.0\"}");
    mirror.put("git.example/tea/@v/v1.0.0.mod", module);
    mirror.put(
        "git.example/tea/@v/v1.0.0.zip",
        zip(
            "git.example/tea@v1.0.0/go.mod",
            module,
            "git.example/tea@v1.0.0/tea.go",
            "package tea\nfunc ListenAndServe() { println(\"green tea\") }\n"));
    write(
        "go.mod", "module shop\ngo 1.19\nrequire git.example/tea v1.0.0\n",
        "cmd/web/main.go",
            "package main\nimport \"git.example/tea\"\nfunc main() { tea.ListenAndServe() }\n");
    succeed("go mod tidy && go clean -modcache");

    assertThat(setUpAndStart()).isEqualTo("green tea\n");
    assertThat(home.resolve("go/pkg/mod/cache/download")).isNotEmptyDirectory();
    assertThat(Files.getPosixFilePermissions(home.resolve("go/pkg/mod/git.example/tea@v1.0.0")))
        .contains(PosixFilePermission.OWNER_WRITE);
  }

  @Test
  void aProjectForJava8MayReflectOnTheJdksClasses() throws Exception {
    write(
        "Shop.java",
        "void main() throws Exception { String.class.getDeclaredField(\"value\").setAccessible(true); }");
    String java = "\"$JAVA_HOME/bin/java\" Shop.java";
    assertThat(run(java).output()).contains("InaccessibleObjectException");
    succeed("postern-open-jdk " + java);
  }

  @Test
  void aWarIsServedAndOneThatFailsToStartEndsTheServer() throws Exception {
    succeed("postern-tomcat install 11");
    Files.createDirectory(source.resolve("target"));
    Files.write(source.resolve("target/shop.war"), zip("index.jsp", "${6 * 7} teas"));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      variables.put("PORT", String.valueOf(free.getLocalPort()));
    }
    assertThat(
            succeed(
                "postern-tomcat target /shop & trap \"kill $!\" EXIT;"
                    + " curl -sSL --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused \"127.0.0.1:$PORT\""))
        .contains("42 teas");

    Files.write(
        source.resolve("target/shop.war"),
        zip(
            "WEB-INF/web.xml",
            "<web-app><listener><listener-class>Missing</listener-class></listener></web-app>"));
    Result broken = run("postern-tomcat target");
    assertThat(broken.code()).isEqualTo(1);
    assertThat(broken.output()).contains("ClassNotFoundException: Missing");
  }
}
