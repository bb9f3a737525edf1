package dev.postern.agent.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The scripts that are last on the application's PATH, and that detected commands call. */
final class Helpers {
  /** Read before each command, for the variables that only the application's side can work out. */
  static final String ENVIRONMENT = "environment.sh";

  private static final List<String> SCRIPTS =
      List.of(
          ENVIRONMENT,
          "postern-static",
          "static.cjs",
          "pnpm",
          "yarn",
          "bun",
          "bunx",
          "wrappers.sh",
          "postern-maven",
          "postern-gradle",
          "postern-java",
          "postern-javac",
          "postern-java8",
          "postern-open-jdk",
          "postern-tomcat",
          "ServeWar.java",
          "postern-legacy-openssl",
          "postern-npm-run",
          "postern-yarn",
          "yarn-mirror.cjs",
          "uv",
          "postern-uv-sync",
          "postern-pip",
          "install.py",
          "restore.py",
          "postern-sqlite",
          "pythons.sh",
          "postern-messages",
          "messages.py",
          "postern-django",
          "runserver.py");

  private Helpers() {}

  static void install(Path directory) throws IOException {
    Files.createDirectories(directory);
    for (String script : SCRIPTS) {
      Pipes.install(Helpers.class, script, directory);
    }
  }
}
