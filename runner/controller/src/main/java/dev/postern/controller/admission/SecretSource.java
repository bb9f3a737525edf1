package dev.postern.controller.admission;

import dev.postern.support.InvalidInputException;
import dev.postern.support.config.Section;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Where a profile's secret is. It is read for each job, so a rotation needs no restart. */
public sealed interface SecretSource {
  int MAX_BYTES = 64 * 1024;

  /** Throws {@link InvalidInputException}, naming the source, when the secret is not there. */
  String read(Map<String, String> environment);

  record InFile(Path file) implements SecretSource {
    @Override
    public String read(Map<String, String> environment) {
      return TextFiles.read(file, MAX_BYTES);
    }
  }

  record InVariable(String name) implements SecretSource {
    @Override
    public String read(Map<String, String> environment) {
      return Optional.ofNullable(environment.get(name))
          .orElseThrow(() -> new InvalidInputException("the variable " + name + " is not set"));
    }
  }

  /** {@code mounted} holds a directory for each Kubernetes Secret. */
  static Optional<SecretSource> from(Section parent, String key, Path mounted) {
    if (!parent.has(key)) {
      return Optional.empty();
    }
    Section source = parent.section(key).only("secret", "key", "file", "env");
    return Optional.of(
        switch (String.join(" ", source.keys())) {
          case "key secret" ->
              new InFile(mounted.resolve(source.text("secret")).resolve(source.text("key")));
          case "file" -> new InFile(source.path("file").orElseThrow());
          case "env" -> new InVariable(source.text("env"));
          default ->
              throw parent.problem(
                  key, "must be { secret = NAME, key = KEY }, { file = PATH } or { env = NAME }");
        });
  }
}
