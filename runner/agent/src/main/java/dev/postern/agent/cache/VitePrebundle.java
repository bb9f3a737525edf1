package dev.postern.agent.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The dependencies that Vite bundles as it starts. It does so again when a lock file changes, but
 * not when a file of the project that went into them does.
 */
final class VitePrebundle {
  /** The names come before the sources' text. */
  private static final int MAX_READ_BYTES = 8 << 20;

  private VitePrebundle() {}

  /** False also for any other directory, and for one that cannot be understood. */
  static boolean holdsOnlyPackages(Path workspace, Path directory) {
    Path metadata = directory.resolve("_metadata.json");
    if (!directory.resolve("..").normalize().endsWith(".vite")) {
      return false;
    }
    try {
      List<JsonElement> inputs = new ArrayList<>();
      JsonObject optimized = field(metadata, "optimized").getAsJsonObject();
      optimized.asMap().values().forEach(each -> inputs.add(each.getAsJsonObject().get("src")));
      for (Path file : Directories.list(directory)) {
        if (file.toString().endsWith(".map")) {
          inputs.addAll(field(file, "sources").getAsJsonArray().asList());
        }
      }
      Path root = workspace.toRealPath();
      for (JsonElement input : inputs) {
        Path real = root.relativize(realPath(directory.resolve(input.getAsString()).normalize()));
        if (real.startsWith("..") || !Iterables.contains(real, Path.of("node_modules"))) {
          return false;
        }
      }
      return true;
    } catch (IOException | RuntimeException _) {
      return false;
    }
  }

  /** A package's own source map may name files that it does not ship. */
  private static Path realPath(Path file) throws IOException {
    return Files.exists(file, LinkOption.NOFOLLOW_LINKS)
        ? file.toRealPath()
        : realPath(requireNonNull(file.getParent()));
  }

  private static JsonElement field(Path file, String name) throws IOException {
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new IOException("it is not a plain file");
    }
    try (var json =
        new JsonReader(
            new InputStreamReader(
                ByteStreams.limit(Files.newInputStream(file), MAX_READ_BYTES), UTF_8))) {
      json.beginObject();
      while (!json.nextName().equals(name)) {
        json.skipValue();
      }
      return JsonParser.parseReader(json);
    }
  }
}
