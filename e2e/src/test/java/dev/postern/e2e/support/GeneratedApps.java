package dev.postern.e2e.support;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Applications as their frameworks' own generators make them. */
public final class GeneratedApps {
  public static final String VITE_REQUIREMENT =
      """
      requirements:
        - id: counter
          text: The counter goes up by one
          steps:
            - goto: /
            - click: { role: button, name: Count is 0 }
            - expect: { text: Count is 1 }
            - screenshot: after-click
      """;

  private GeneratedApps() {}

  public static Repo vite(Path directory) throws Exception {
    return generate(
        directory, "create-vite@9.4.1", "app", "--template", "react-ts", "--no-interactive");
  }

  public static Repo next(Path directory) throws Exception {
    return generate(
        directory,
        "create-next-app@16.4.3",
        "app",
        "--yes",
        "--ts",
        "--app",
        "--use-npm",
        "--skip-install",
        "--disable-git");
  }

  public static Repo express(Path directory) throws Exception {
    return generate(directory, "express-generator@4.16.1", "--view=ejs", "--git", "app");
  }

  public static String npmRegistry() throws Exception {
    return Shell.run(Shell.CHECKOUT, "npm", "config", "get", "registry");
  }

  private static Repo generate(Path directory, String... generator) throws Exception {
    Shell.run(
        Files.createDirectories(directory),
        Map.of("CI", "1", "NEXT_TELEMETRY_DISABLED", "1"),
        "npx",
        "--yes",
        generator);
    return Repo.at(directory.resolve("app")).commit();
  }
}
