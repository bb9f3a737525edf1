package dev.postern.agent.app;

import com.google.common.xml.XmlEscapers;
import dev.postern.agent.network.ToolRoute;
import dev.postern.proto.agent.Registry;
import dev.postern.support.ShellWords;
import dev.postern.support.network.CorporateProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Points Maven, Gradle and their wrappers at the mirror. Both fetch as they run, so they take the
 * route of installs in every command.
 */
record JavaTools(Path home, ToolRoute route) {
  /** Nothing stays running after setup, and no JDK is downloaded. */
  private static final String GRADLE_PROPERTIES =
      """
      org.gradle.daemon=false
      org.gradle.console=plain
      org.gradle.vfs.watch=false
      org.gradle.welcome=never
      org.gradle.java.installations.auto-download=false
      kotlin.compiler.execution.strategy=in-process
      kotlin.jvm.target.validation.mode=warning
      """;

  Map<String, String> configure(Registry mirror) throws IOException {
    maven(mirror);
    Map<String, String> variables = new HashMap<>();
    variables.put("GRADLE_USER_HOME", gradle(mirror).toString());
    // A sandbox has no Docker to call.
    variables.put("SPRING_DOCKER_COMPOSE_ENABLED", "false");
    if (!mirror.getUrl().isEmpty()) {
      variables.put("MVNW_REPOURL", mirror.getUrl().replaceFirst("/$", ""));
    }
    return variables;
  }

  private Path gradle(Registry mirror) throws IOException {
    Path directory = home.resolve(".gradle");
    Pipes.install(
        JavaTools.class, "init.gradle", Files.createDirectories(directory.resolve("init.d")));
    Map<String, String> system = new TreeMap<>(route.javaProperties());
    for (String scheme : List.of("http", "https")) {
      login()
          .ifPresent(proxy -> {
            system.put(scheme + ".proxyUser", proxy.username());
            system.put(scheme + ".proxyPassword", proxy.password());
          });
    }
    StringBuilder properties = new StringBuilder(GRADLE_PROPERTIES);
    system.forEach(
        (name, value) -> properties.append("systemProp." + name + "=" + escaped(value) + "\n"));
    Files.writeString(directory.resolve("gradle.properties"), properties);
    if (!mirror.getUrl().isEmpty()) {
      Files.writeString(directory.resolve("mirror.properties"), "url=" + mirror.getUrl() + "\n");
    }
    return directory;
  }

  /** As a properties file needs a path. */
  private static String escaped(String value) {
    return value
        .chars()
        .mapToObj(each ->
            each < 0x7f && each != '\\' ? Character.toString(each) : "\\u%04x".formatted(each))
        .collect(Collectors.joining());
  }

  private Optional<CorporateProxy> login() {
    return route.proxy().filter(proxy -> !proxy.username().isEmpty());
  }

  private void maven(Registry registry) throws IOException {
    StringBuilder settings = new StringBuilder();
    route
        .proxy()
        .ifPresent(proxy ->
            settings.append(
                "<proxies><proxy><protocol>http</protocol>"
                    + element("host", proxy.address().getHost())
                    + element("port", "" + proxy.address().getPort())
                    + login()
                        .map(_ ->
                            element("username", proxy.username())
                                + element("password", proxy.password()))
                        .orElse("")
                    + "</proxy></proxies>"));
    if (!registry.getUrl().isEmpty()) {
      settings.append(
          "<mirrors><mirror><id>postern</id><mirrorOf>*</mirrorOf>"
              + element("url", registry.getUrl())
              + "</mirror></mirrors>");
    }
    if (!settings.isEmpty()) {
      Files.writeString(
          Files.createDirectories(home.resolve(".m2")).resolve("settings.xml"),
          "<settings>" + settings + "</settings>\n");
    }
    Map<String, String> trust = route.trust().javaProperties();
    if (!trust.isEmpty()) {
      Files.writeString(
          home.resolve(".mavenrc"),
          "export JAVA_TOOL_OPTIONS=\"$JAVA_TOOL_OPTIONS \""
              + ShellWords.quote(options(trust))
              + "\n");
    }
  }

  /** System properties, as JAVA_TOOL_OPTIONS takes them. */
  static String options(Map<String, String> properties) {
    return properties.entrySet().stream()
        .map(property -> "\"-D" + property.getKey() + "=" + property.getValue() + "\"")
        .collect(Collectors.joining(" "));
  }

  private static String element(String name, String text) {
    return "<" + name + ">" + XmlEscapers.xmlContentEscaper().escape(text) + "</" + name + ">";
  }
}
