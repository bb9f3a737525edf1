package dev.postern.agent.plan;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises a war that needs a servlet container. */
final class Wars {
  private static final Pattern MAVEN = Pattern.compile("<packaging>\\s*war\\s*<");
  private static final Pattern GRADLE = Pattern.compile("(?m)[\"']war[\"']|^ *war *$");

  /** Tomcat has no EJB, CDI or JPA of its own. */
  private static final Pattern NEEDS_MORE =
      Pattern.compile("(javaee|jakartaee)-(web-|core-)?api|ejb-api|microprofile");

  /** Version 4 of Jakarta's API still has the javax packages. */
  private static final Pattern JAKARTA =
      Pattern.compile(
          "jakarta\\.ee/xml/ns|jakarta\\.servlet-api(?!</artifactId>\\s*<version>4|:4)");

  private Wars() {}

  static boolean isBuiltBy(JavaBuild build) {
    return (build.tool() == JavaBuild.Tool.MAVEN ? MAVEN : GRADLE).matcher(build.own()).find();
  }

  /** The major version of the Tomcat that can serve it: 9 for javax.servlet, and 11 for Jakarta. */
  static Optional<Integer> tomcatFor(JavaBuild build, List<String> sources, ProjectFiles files)
      throws IOException {
    if (!isBuiltBy(build) || NEEDS_MORE.matcher(build.own()).find()) {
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
}
