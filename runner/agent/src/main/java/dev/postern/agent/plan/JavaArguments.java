package dev.postern.agent.plan;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The subcommand and the configuration file without which a program's jar does not serve. */
final class JavaArguments {
  private static final List<String> PLACES = List.of("Procfile", "README.md", "Dockerfile");
  private static final Pattern AFTER_JAR =
      Pattern.compile("-jar +\\S{1,200}\\.jar((?: +[\\w./-]{1,100}){1,6})");
  private static final Pattern SERVES = Pattern.compile("server|serve|start|run|--?conf(ig)?");
  private static final Pattern DROPWIZARD_SETTINGS = Pattern.compile("(?m)^(server|logging):");
  private static final Pattern DROPWIZARD_PORT =
      Pattern.compile(
          "(?s)(?:applicationConnectors|connector):.{0,200}?\\bport: *(?:\\$\\{\\w{1,40}:-)?(\\d{4,5})");

  private JavaArguments() {}

  /** As postern-java takes them, with a space before them. Empty if there are none. */
  static String of(JavaBuild build, ProjectFiles files) throws IOException {
    Optional<String> found = documented(build.directory(), files);
    if (found.isEmpty() && isDropwizard(build)) {
      found = Optional.of(("server " + dropwizardSettings(build.directory(), files)).strip());
    }
    return found.map(words -> " -- " + words).orElse("");
  }

  /** Dropwizard also opens a port for its administration, which is not the one to review. */
  static Optional<Integer> port(JavaBuild build, ProjectFiles files) throws IOException {
    if (!isDropwizard(build)) {
      return Optional.empty();
    }
    String settings = files.readText(build.directory(), of(build, files).replaceFirst(".* ", ""));
    Matcher port = DROPWIZARD_PORT.matcher(settings);
    return Optional.of(port.find() ? Integer.parseInt(port.group(1)) : Stack.JAVA_SERVER.usualPort);
  }

  private static boolean isDropwizard(JavaBuild build) {
    return build.own().contains("dropwizard-core");
  }

  /** Only if each word is known to serve or names a file, so never those of a migration. */
  private static Optional<String> documented(String directory, ProjectFiles files)
      throws IOException {
    for (String place : PLACES) {
      // A Dockerfile may write its command as a JSON list.
      String text = files.readText(directory, place).replaceAll("\" *, *\"", " ");
      for (var run : AFTER_JAR.matcher(text).results().limit(50).toList()) {
        List<String> words = Splitter.on(' ').omitEmptyStrings().splitToList(run.group(1));
        boolean known = true;
        for (String word : words) {
          known &=
              SERVES.matcher(word).matches()
                  || files.file(ProjectFiles.join(directory, word)).isPresent();
        }
        if (known) {
          return Optional.of(String.join(" ", words));
        }
      }
    }
    return Optional.empty();
  }

  private static String dropwizardSettings(String directory, ProjectFiles files)
      throws IOException {
    for (String suffix : List.of(".yml", ".yaml")) {
      for (String file : files.find(directory, suffix, 4)) {
        String path = ProjectFiles.relative(directory, file);
        if (path.matches("(?!.*(test|prod))\\w[\\w./-]*")
            && DROPWIZARD_SETTINGS.matcher(files.readText("", file)).find()) {
          return path;
        }
      }
    }
    return "";
  }
}
