package dev.postern.agent.plan;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.postern.proto.FailureClass;
import dev.postern.support.ErrorText;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A package.json. */
record Manifest(String directory, JsonObject json) {
  static Optional<Manifest> at(String directory, ProjectFiles files)
      throws JobFailure, IOException {
    String name = ProjectFiles.join(directory, "package.json");
    if (files.file(name).isEmpty()) {
      return Optional.empty();
    }
    try {
      if (JsonParser.parseString(files.readText("", name)) instanceof JsonObject object) {
        return Optional.of(new Manifest(directory, object));
      }
      throw new JsonParseException("it is not a JSON object");
    } catch (JsonParseException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_START_UNKNOWN,
          name + " cannot be read: " + ErrorText.of(e).lines().findFirst().orElse(""));
    }
  }

  /** Empty if there is none at these keys. */
  String text(String... keys) {
    JsonElement value = json;
    for (String key : keys) {
      value = value instanceof JsonObject object ? object.get(key) : null;
    }
    return value instanceof JsonPrimitive text ? text.getAsString().strip() : "";
  }

  String script(String name) {
    return text("scripts", name);
  }

  Set<String> scriptNames() {
    return json.get("scripts") instanceof JsonObject scripts ? scripts.keySet() : Set.of();
  }

  Set<String> dependencies() {
    return Stream.of("dependencies", "devDependencies", "optionalDependencies")
        .flatMap(key ->
            json.get(key) instanceof JsonObject listed ? listed.keySet().stream() : Stream.empty())
        .collect(Collectors.toSet());
  }

  boolean needsInstall() {
    return !dependencies().isEmpty()
        || json.has("workspaces")
        || Stream.of("preinstall", "install", "postinstall", "prepare")
            .anyMatch(name -> !script(name).isEmpty());
  }
}
