package dev.postern.agent.plan;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells a package that runs on Bun from one that Bun only installs. */
final class BunProjects {
  private static final Pattern CALLS_BUN = Pattern.compile("(^|[ ;&\"'])bunx? ");
  private static final Pattern SERVES =
      Pattern.compile(
          "Bun\\.serve\\b|\\bserve\\b[^\\n]{0,80}from [\"']bun[\"']|new (Elysia|Hono)\\b");

  private BunProjects() {}

  static boolean needsBun(Manifest manifest, ProjectFiles files) throws IOException {
    Optional<String> script = StartScripts.of(manifest, files).map(manifest::script);
    if (script.isPresent()) {
      return CALLS_BUN.matcher(script.get()).find();
    }
    return (List.of("@types/bun", "bun-types", "elysia").stream()
                .anyMatch(manifest.dependencies()::contains)
            || files.firstOf(manifest.directory(), "bun.lock", "bun.lockb").isPresent())
        && server(manifest, files).isPresent();
  }

  /** The file that starts its server. */
  static Optional<String> server(Manifest manifest, ProjectFiles files) throws IOException {
    for (String place : List.of("", "src/")) {
      for (String name : List.of("index", "server", "main", "app")) {
        for (String type : List.of(".ts", ".tsx", ".js")) {
          if (SERVES.matcher(files.readText(manifest.directory(), place + name + type)).find()) {
            return Optional.of(place + name + type);
          }
        }
      }
    }
    return Optional.empty();
  }
}
