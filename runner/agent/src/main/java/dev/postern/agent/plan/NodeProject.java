package dev.postern.agent.plan;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.postern.proto.FailureClass;
import dev.postern.support.Causes;
import dev.postern.support.InvalidInputException;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A project with a package.json. */
record NodeProject(JsonObject manifest, Manager manager, boolean hasServerFile) {
  /** How a package manager installs, runs a script, and passes arguments on to it. */
  record Manager(String lockFile, String install, String run, String beforeArguments) {}

  private static final Manager NPM_UNLOCKED = new Manager("", "npm install", "npm run ", " --");
  private static final List<Manager> MANAGERS =
      List.of(
          new Manager("package-lock.json", "npm ci", "npm run ", " --"),
          new Manager("npm-shrinkwrap.json", "npm ci", "npm run ", " --"),
          new Manager("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm run ", ""),
          new Manager("yarn.lock", "yarn install --frozen-lockfile", "yarn run ", ""));

  /** Vite ignores PORT. */
  private static final Pattern VITE_WITHOUT_PORT = Pattern.compile("vite(?!.*--port)( [^&|;]*)?");

  static Optional<NodeProject> at(Path directory, ProjectFiles files)
      throws JobFailure, IOException {
    try {
      Optional<JsonElement> manifest =
          files.text(directory.resolve("package.json")).map(JsonParser::parseString);
      if (manifest.isEmpty()) {
        return Optional.empty();
      }
      if (!(manifest.get() instanceof JsonObject object)) {
        throw new InvalidInputException("it is not a JSON object");
      }
      Manager manager =
          MANAGERS.stream()
              .filter(each -> files.isHereOrAbove(directory, each.lockFile()))
              .findFirst()
              .orElse(NPM_UNLOCKED);
      return Optional.of(
          new NodeProject(
              object,
              manager,
              Files.exists(directory.resolve("server.js"), LinkOption.NOFOLLOW_LINKS)));
    } catch (JsonParseException | InvalidInputException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_START_UNKNOWN,
          "package.json cannot be read: " + Causes.of(e).lines().findFirst().orElse(""));
    }
  }

  Optional<String> setup() {
    boolean needed =
        Stream.of("dependencies", "devDependencies", "optionalDependencies", "workspaces")
                .anyMatch(manifest::has)
            || Stream.of("preinstall", "install", "postinstall", "prepare")
                .anyMatch(name -> script(name).isPresent());
    return needed ? Optional.of(manager.install()) : Optional.empty();
  }

  /** The dev script comes first, since start often needs a build. */
  Optional<String> start() {
    return Stream.of("dev", "start", "serve")
        .flatMap(name ->
            script(name).stream()
                .map(script ->
                    manager.run()
                        + name
                        + (VITE_WITHOUT_PORT.matcher(script).matches()
                            ? manager.beforeArguments() + " --port \"$PORT\" --strictPort"
                            : "")))
        .findFirst()
        .or(() -> hasServerFile ? Optional.of("node server.js") : Optional.empty());
  }

  private Optional<String> script(String name) {
    return manifest.get("scripts") instanceof JsonObject scripts
            && scripts.has(name)
            && scripts.get(name).isJsonPrimitive()
        ? Optional.of(scripts.get(name).getAsString().strip())
        : Optional.empty();
  }
}
