package dev.postern.support.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.postern.document.Times;
import dev.postern.document.Violation;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Remembers the first rule that a message breaks. */
final class Rules {

  private static final int MAX_VARIABLES = 1000;
  private static final int MAX_VALUE_BYTES = 100 * 1024;

  private Optional<Violation> first = Optional.empty();

  void require(boolean holds, String path, String message) {
    if (!holds) {
      add(new Violation(path, message));
    }
  }

  void add(Violation violation) {
    first = first.or(() -> Optional.of(violation));
  }

  void atMost(int count, int limit, String path, String what) {
    require(count <= limit, path, "has " + count + " " + what + "; the limit is " + limit);
  }

  /** For a number that may be left out. */
  void between(boolean given, int value, int least, int most, String path) {
    require(
        !given || (value >= least && value <= most),
        path,
        "must be between " + least + " and " + most);
  }

  /** Text that ends up in a command or a variable, where NUL cannot go. */
  void shellText(String text, String path) {
    atMost(text.getBytes(UTF_8).length, MAX_VALUE_BYTES, path, "bytes");
    require(text.indexOf('\0') < 0, path, "holds a NUL character");
  }

  void variables(Map<String, String> variables, String path) {
    atMost(variables.size(), MAX_VARIABLES, path, "variables");
    variables.forEach((name, value) -> {
      variableName(name, path + "." + name);
      shellText(value, path + "." + name);
    });
  }

  void variableName(String name, String path) {
    require(
        SettingsRules.isVariableName(name),
        path,
        "is not a variable name: use letters, digits and _");
  }

  void duration(com.google.protobuf.Duration duration, Duration longest, String path) {
    require(
        duration.getSeconds() >= 1
            && duration.getSeconds() <= longest.toSeconds()
            && duration.getNanos() >= 0
            && duration.getNanos() < 1_000_000_000,
        path,
        "must be between 1s and " + Times.format(longest));
  }

  Optional<Violation> first() {
    return first;
  }

  void insideRepository(String text, String path) {
    shellText(text, path);
    require(
        !text.startsWith("/") && !Splitter.on('/').splitToList(text).contains(".."),
        path,
        "must be a path inside the repository");
  }

  void headerName(String name, String path) {
    require(name.matches("[\\w!#$%&'*+.^`|~-]+"), path, "is not a name that HTTP allows");
  }
}
