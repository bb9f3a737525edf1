package dev.postern.controller.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.InvalidInputException;
import dev.postern.support.config.Section;
import dev.postern.support.pki.Pem;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a profile's secret or certificate is. It is read for each job, so a rotation needs no
 * restart.
 */
public sealed interface SecretSource {
  int MAX_BYTES = 64 * 1024;

  /** The most that Kubernetes stores, which is room for every public root too. */
  int MAX_BUNDLE_BYTES = 1 << 20;

  /** Where, under the mounted Secrets, ConfigMaps are. No Secret can have this name. */
  String CONFIG_MAPS = "_configMaps";

  /**
   * Throws {@link InvalidInputException}, naming the source, when it is not there or is too large.
   */
  default byte[] bytes(Map<String, String> environment, int maxBytes) {
    byte[] content =
        switch (this) {
          case InFile(Path file, String label) -> {
            try (InputStream in = Files.newInputStream(file)) {
              yield in.readNBytes(maxBytes + 1);
            } catch (IOException e) {
              throw new InvalidInputException(
                  e instanceof NoSuchFileException
                      ? label + " does not exist"
                      : InvalidInputException.unreadable(file, e).getMessage());
            }
          }
          case InVariable(String name) ->
              Optional.ofNullable(environment.get(name))
                  .orElseThrow(() -> new InvalidInputException(label() + " is not set"))
                  .getBytes(UTF_8);
        };
    if (content.length > maxBytes) {
      throw new InvalidInputException(
          label() + " is larger than the limit of " + maxBytes / 1024 + " KiB");
    }
    return content;
  }

  default String read(Map<String, String> environment) {
    return TextFiles.decode(label(), bytes(environment, MAX_BYTES), MAX_BYTES);
  }

  /** For a token or a password, whose file often ends with a newline that is no part of it. */
  default String word(Map<String, String> environment) {
    String word = read(environment).strip();
    if (word.isEmpty() || word.lines().count() > 1) {
      throw new InvalidInputException(
          label() + (word.isEmpty() ? " is empty" : " has more than one line"));
    }
    return word;
  }

  /** Reads a PEM bundle. */
  default List<X509Certificate> certificates(Map<String, String> environment) {
    return Pem.certificates(label(), bytes(environment, MAX_BUNDLE_BYTES));
  }

  /** Names the source in messages to the operator. */
  String label();

  record InFile(Path file, String label) implements SecretSource {}

  record InVariable(String name) implements SecretSource {
    @Override
    public String label() {
      return "the variable " + name;
    }
  }

  static Optional<SecretSource> from(Section parent, String key, Path mounted) {
    return parent.has(key) ? Optional.of(required(parent, key, mounted)) : Optional.empty();
  }

  static SecretSource required(Section parent, String key, Path mounted) {
    return of(parent, key, parent.section(key), mounted);
  }

  static List<SecretSource> list(Section parent, String key, Path mounted) {
    return parent.sections(key).stream().map(each -> of(parent, key, each, mounted)).toList();
  }

  /** {@code mounted} holds a directory for each Kubernetes Secret. */
  private static SecretSource of(Section parent, String key, Section source, Path mounted) {
    source.only("secret", "configMap", "key", "file", "env");
    return switch (String.join(" ", source.keys())) {
      case "key secret" -> mountedKey("Secret", mounted, source.text("secret"), source);
      case "configMap key" ->
          mountedKey("ConfigMap", mounted.resolve(CONFIG_MAPS), source.text("configMap"), source);
      case "file" ->
          source.path("file").map(file -> new InFile(file, file.toString())).orElseThrow();
      case "env" -> new InVariable(source.text("env"));
      default ->
          throw parent.problem(
              key,
              "must be { secret = NAME, key = KEY }, { configMap = NAME, key = KEY }, { file = PATH } or { env = NAME }");
    };
  }

  private static SecretSource mountedKey(String kind, Path directory, String name, Section source) {
    String key = source.text("key");
    return new InFile(
        directory.resolve(name).resolve(key), "the key " + key + " of the " + kind + " " + name);
  }
}
