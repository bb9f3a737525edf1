package dev.postern.agent.plan;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises a war that needs a servlet container. */
final class Wars {
  private static final Pattern MAVEN = Pattern.compile("<packaging>\\s*war\\s*<");
  private static final Pattern GRADLE = Pattern.compile("(?m)[\"']war[\"']|^ *war *$");

  private static final Pattern PLATFORM =
      Pattern.compile("(javaee|jakartaee)-(web-|core-)?api|ejb-api|microprofile");

  /** Tomcat has none of these of its own. */
  private static final Pattern BEYOND_SERVLETS =
      Pattern.compile(
          "import (javax|jakarta)\\.(ejb|enterprise|faces|inject|persistence|ws\\.rs)\\.");

  private static final Pattern OWN_CONTAINER = Pattern.compile("spring-web|struts");
  private static final Pattern PATH = Pattern.compile("/\\w[\\w.-]{0,60}");
  private static final Pattern PLUGIN_PATH =
      Pattern.compile("<(?:contextPath|path)>\\s*(/[\\w.-]{0,60})/?\\s*<");

  /** Version 4 of Jakarta's API still has the javax packages. */
  private static final Pattern JAKARTA =
      Pattern.compile(
          "jakarta\\.ee/xml/ns|jakartaee-(web-)?api(?!</artifactId>\\s*<version>8|:8)|jakarta\\.servlet-api(?!</artifactId>\\s*<version>4|:4)");

  private Wars() {}

  static boolean isBuiltBy(JavaBuild build) {
    return (build.tool() == JavaBuild.Tool.MAVEN ? MAVEN : GRADLE).matcher(build.own()).find();
  }

  /** The major version of the Tomcat that can serve it: 9 for javax.servlet, and 11 for Jakarta. */
  static Optional<Integer> tomcatFor(JavaBuild build, List<String> sources, ProjectFiles files)
      throws IOException {
    if (!isBuiltBy(build) || needsMore(build, sources, files)) {
      return Optional.empty();
    }
    for (String source : sources) {
      String text = files.readText("", source);
      if (text.contains("import javax.servlet.") || text.contains("import jakarta.servlet.")) {
        return Optional.of(text.contains("import javax.servlet.") ? 9 : 11);
      }
    }
    String descriptor = files.readText(build.directory(), "src/main/webapp/WEB-INF/web.xml");
    return Optional.of(JAKARTA.matcher(descriptor + build.inherited()).find() ? 11 : 9);
  }

  /** Many a war names the whole platform, and uses only servlets. */
  private static boolean needsMore(JavaBuild build, List<String> sources, ProjectFiles files)
      throws IOException {
    if (!PLATFORM.matcher(build.own()).find() || OWN_CONTAINER.matcher(build.own()).find()) {
      return false;
    }
    for (String source : sources) {
      if (BEYOND_SERVLETS.matcher(files.readText("", source)).find()) {
        return true;
      }
    }
    return false;
  }

  /**
   * The path at which the project runs its war, which its pages may have written in them: that of
   * its server's plugin, or its own name if its README has that in an address. Empty for the root.
   */
  static Optional<String> contextPath(JavaBuild build, ProjectFiles files) throws IOException {
    Optional<String> set =
        PLUGIN_PATH.matcher(build.own()).results().map(each -> each.group(1)).findFirst();
    if (set.isPresent()) {
      return set.filter(PATH.asMatchPredicate());
    }
    String readme =
        files.readText(build.directory(), "README.md") + files.readText("", "README.md");
    String pom = Poms.without(build.own(), "parent");
    return Stream.of(Poms.first(pom, "finalName"), Poms.first(pom, "artifactId"))
        .map(name -> "/" + name)
        .filter(PATH.asMatchPredicate())
        .filter(path ->
            Pattern.compile(
                    "(localhost|127\\.0\\.0\\.1):\\d{2,5}" + Pattern.quote(path) + "(?![\\w.-])")
                .matcher(readme)
                .find())
        .findFirst();
  }
}
