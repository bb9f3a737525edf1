package dev.postern.support.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import dev.postern.document.InvalidInputException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Refuses a file that would use up the stack or the memory, before the library tries. */
final class HoconLimits {
  static final int MAX_NESTING = 100;
  private static final double MAX_CHARACTERS = 16 << 20;
  private static final Pattern SUBSTITUTION =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|\\$\\{(?<optional>\\??)(?<path>[^}]*+)}");

  private final ConfigObject root;
  private final Map<List<String>, Double> sizes = new HashMap<>();
  private final Set<List<String>> open = new HashSet<>();

  private HoconLimits(ConfigObject root) {
    this.root = root;
  }

  static void checkNesting(HoconFile file) {
    int depth = 0;
    for (Matcher token = RepeatedKeys.TOKEN.matcher(file.text()); token.find(); ) {
      depth +=
          switch (token.group()) {
            case "{", "[" -> 1;
            case "}", "]" -> -1;
            default -> 0;
          };
      if (depth > MAX_NESTING) {
        throw tooDeep(file);
      }
    }
  }

  static InvalidInputException tooDeep(HoconFile file) {
    return new InvalidInputException(
        file.name()
            + ": brackets, keys or substitutions nest deeper than the limit of "
            + MAX_NESTING);
  }

  static InvalidInputException tooLarge(HoconFile file) {
    return new InvalidInputException(
        file.name() + ": its substitutions could make it larger than the limit of 16 MiB");
  }

  static void checkSubstitutions(HoconFile file, Config unresolved) {
    if (!unresolved.isResolved()
        && new HoconLimits(unresolved.root()).sizeOf(List.of(), unresolved.root())
            > MAX_CHARACTERS) {
      throw tooLarge(file);
    }
  }

  /** At least the length of the value's text once it is resolved. */
  private double sizeOf(List<String> path, ConfigValue value) {
    Double known = sizes.get(path);
    if (known != null) {
      return known;
    }
    open.add(path);
    String text = value.render(ConfigRenderOptions.concise());
    double size = text.length();
    int ofItself = 0;
    for (Matcher found = SUBSTITUTION.matcher(text); found.find(); ) {
      if (found.group("path") != null) {
        Target target = find(ConfigUtil.splitPath(found.group("path")));
        if (target.value() != null && !open.contains(target.path())) {
          size += sizeOf(target.path(), target.value());
        } else if (target.value() != null
            && (found.group("optional").isEmpty() || text.startsWith("$", found.end()))) {
          // Not the one that += stands for, which only adds.
          ofItself++;
        }
      }
    }
    open.remove(path);
    // Each two mentions of its own earlier value may double it.
    sizes.put(path, size * Math.pow(2, ofItself / 2.0));
    return size * Math.pow(2, ofItself / 2.0);
  }

  /** {@code value} is null for a variable of the environment. */
  private record Target(List<String> path, @Nullable ConfigValue value) {}

  /**
   * The value at the path, or the nearest above it whose keys are not known until it is resolved.
   */
  private Target find(List<String> path) {
    ConfigValue value = root;
    int depth = 0;
    try {
      for (; depth < path.size() && value instanceof ConfigObject object; depth++) {
        value = object.get(path.get(depth));
      }
    } catch (ConfigException.NotResolved _) {
      // The value so far stands for all that is under it.
    }
    return new Target(path.subList(0, depth), value);
  }
}
