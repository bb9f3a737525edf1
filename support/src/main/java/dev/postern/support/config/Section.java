package dev.postern.support.config;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import dev.postern.document.InvalidInputException;
import dev.postern.document.SpellingHints;
import dev.postern.document.Times;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One object of a HOCON file. Every problem is an {@link InvalidInputException} with file and line,
 * and paths are relative to the file.
 */
public final class Section {
  private final Config config;
  private final Path directory;

  /** Empty for a part of a file, or a merger of several. */
  private final Optional<HoconFile> source;

  private Section(Config config, Path directory) {
    this.config = config;
    this.directory = directory;
    source = Optional.empty();
  }

  private Section(HoconFile file) {
    config = attempt(() -> FileIncluder.resolve(file));
    directory = file.directory();
    source = Optional.of(file);
  }

  public static Section read(Path file) {
    return new Section(HoconFile.read(file, 0));
  }

  public static Section empty() {
    return new Section(ConfigFactory.empty(), Path.of("").toAbsolutePath());
  }

  public static Section parse(String name, String text, Path directory) {
    return new Section(new HoconFile(name, text, directory, 0));
  }

  /**
   * Refuses a file in which a value replaces an earlier one, its own or an included file's. Objects
   * may still merge, and a list may grow: across files, only one of {@code extensible}.
   */
  @CanIgnoreReturnValue
  public Section refuseRepeatedKeys(Set<String> extensible) {
    source.ifPresent(file -> RepeatedKeys.refuse(file, extensible));
    return this;
  }

  /** Refuses any other key, since a misspelt setting would otherwise be silently ignored. */
  @CanIgnoreReturnValue
  public Section only(String... known) {
    for (String key : keys()) {
      if (!List.of(known).contains(key)) {
        throw at(origin(key), SpellingHints.unknown("key", key, List.of(known)));
      }
    }
    return this;
  }

  /** In alphabetical order, since HOCON keeps none. */
  public List<String> keys() {
    return config.root().keySet().stream().sorted().toList();
  }

  public boolean has(String key) {
    return config.hasPath(quoted(key));
  }

  /** For a key that takes either one value or a list. */
  public boolean isList(String key) {
    return get(key, config::getValue).filter(value -> value instanceof ConfigList).isPresent();
  }

  public boolean hasSection(String key) {
    return config.root().get(key) instanceof ConfigObject;
  }

  public String text(String key) {
    return optionalText(key).orElseThrow(() -> problem(key, "is required"));
  }

  public Optional<String> optionalText(String key) {
    return get(key, config::getString);
  }

  /** Reads text through a parser whose errors are phrased to follow the key's name. */
  public <T> Optional<T> parsed(String key, Function<String, T> parser) {
    return optionalText(key).map(text -> convert(key, text, parser));
  }

  public <T> List<T> parsedList(String key, Function<String, T> parser) {
    return texts(key).stream().map(text -> convert(key, text, parser)).toList();
  }

  /** Whole numbers, of which there may be none. */
  public List<Integer> numbers(String key) {
    return get(key, config::getIntList).orElse(List.of());
  }

  public List<String> texts(String key) {
    return get(key, config::getStringList).orElse(List.of());
  }

  public Map<String, String> textMap(String key) {
    Section inner = section(key);
    return inner.keys().stream().collect(Collectors.toUnmodifiableMap(name -> name, inner::text));
  }

  public boolean flag(String key, boolean fallback) {
    return get(key, config::getBoolean).orElse(fallback);
  }

  public int number(String key, int fallback, int least, int most) {
    // The library would cut off a fraction in silence.
    double value = get(key, config::getDouble).orElse((double) fallback);
    if (value != Math.rint(value)) {
      throw problem(key, "must be a whole number");
    }
    if (value < least || value > most) {
      throw problem(key, "must be between " + least + " and " + most);
    }
    return (int) value;
  }

  public long bytes(String key, long fallback) {
    return get(key, config::getBytes).orElse(fallback);
  }

  public Duration duration(String key, Duration fallback) {
    Duration value = parsed(key, Times::parse).orElse(fallback);
    if (value.toSeconds() < 1) {
      throw problem(key, "must be at least 1s");
    }
    return value;
  }

  public Optional<Path> path(String key) {
    return optionalText(key).map(directory::resolve);
  }

  public Path requiredPath(String key) {
    return directory.resolve(text(key));
  }

  /** A random secret that the operator makes up, without the white space around it. */
  public String randomSecret(String key, int shortest) {
    String secret = text(key).strip();
    if (secret.length() < shortest) {
      throw problem(
          key,
          "must have at least " + shortest + " characters, such as from: openssl rand -hex 32");
    }
    return secret;
  }

  /** One of an enum's values, written in lower case. */
  public <E extends Enum<E>> Optional<E> choice(String key, Class<E> type) {
    List<String> names =
        Stream.of(type.getEnumConstants())
            .map(value -> value.name().toLowerCase(Locale.ROOT))
            .toList();
    return optionalText(key)
        .map(text -> {
          int index = names.indexOf(text.toLowerCase(Locale.ROOT));
          if (index < 0) {
            throw problem(key, "must be one of: " + String.join(", ", names));
          }
          return type.getEnumConstants()[index];
        });
  }

  /** An empty section when the key is absent. */
  public Section section(String key) {
    Config inner =
        get(key, config::getConfig)
            .orElse(ConfigFactory.empty().root().withOrigin(config.origin()).toConfig());
    return new Section(inner, directory);
  }

  public List<Section> sections(String key) {
    return get(
            key,
            path ->
                config.getConfigList(path).stream()
                    .map(inner -> new Section(inner, directory))
                    .toList())
        .orElse(List.of());
  }

  /** The same for every way of writing the same settings. */
  public String canonicalText() {
    return config.root().render(ConfigRenderOptions.concise());
  }

  public InvalidInputException problem(String key, String message) {
    return at(origin(key), key + " " + message);
  }

  private <T> T convert(String key, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (InvalidInputException e) {
      throw problem(key, e.getMessage());
    }
  }

  private ConfigOrigin origin(String key) {
    ConfigValue value = config.root().get(key);
    return value == null ? config.origin() : value.origin();
  }

  private <T> Optional<T> get(String key, Function<String, T> getter) {
    return has(key) ? Optional.of(attempt(() -> getter.apply(quoted(key)))) : Optional.empty();
  }

  private static String quoted(String key) {
    return ConfigUtil.joinPath(key);
  }

  private static <T> T attempt(Supplier<T> action) {
    try {
      return action.get();
    } catch (ConfigException e) {
      String message = requireNonNull(e.getMessage());
      throw e.origin() == null
          ? new InvalidInputException(message)
          : at(e.origin(), message.substring(e.origin().description().length() + 2));
    }
  }

  private static InvalidInputException at(ConfigOrigin origin, String message) {
    return new InvalidInputException(
        origin.description().replaceFirst(": (\\d+)(-\\d+)?$", ", line $1") + ": " + message);
  }

  /** This section, with what it leaves out taken from the other. Objects merge key by key. */
  public Section over(Section defaults) {
    return new Section(config.withFallback(defaults.config), directory);
  }

  public Section with(String key, Section value) {
    return new Section(config.root().withValue(key, value.config.root()).toConfig(), directory);
  }

  /** With only these keys. */
  public Section keeping(List<String> wanted) {
    Config kept = config;
    for (String key : keys()) {
      kept = wanted.contains(key) ? kept : kept.withoutPath(quoted(key));
    }
    return new Section(kept, directory);
  }
}
