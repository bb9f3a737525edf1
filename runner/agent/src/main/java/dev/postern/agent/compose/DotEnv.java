package dev.postern.agent.compose;

import dev.postern.document.InvalidInputException;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;

/**
 * An env file that an application loads by itself, or the example that stands in for it.
 *
 * @param variables empty if the file is in a syntax of the application's own
 */
public record DotEnv(String file, boolean isExample, Map<String, String> variables) {
  /** The path itself, or else that of its example. */
  public static Optional<String> find(String path, SourceFiles files) throws IOException {
    return new EnvFiles(files, _ -> {}, new HashSet<>()).find(path);
  }

  public static Optional<DotEnv> read(String path, Variables ofJob, SourceFiles files)
      throws IOException {
    Optional<String> found = find(path, files);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    String file = found.get();
    Map<String, String> variables;
    try {
      variables = ofJob.readEnvFile(file, files.read(file).orElse(""), Map.of());
    } catch (InvalidInputException _) {
      variables = Map.of();
    }
    return Optional.of(new DotEnv(file, !file.equals(path), variables));
  }
}
