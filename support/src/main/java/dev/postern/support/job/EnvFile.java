package dev.postern.support.job;

import dev.postern.support.InvalidInputException;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a .env file strictly. An error gives the line's number and never its text, which is a
 * secret. Nothing is interpolated.
 */
public final class EnvFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern NOTHING = Pattern.compile("[ \\t]*+(?:#[^\\n]*+)?(?:\\n|\\z)");
  private static final Pattern NAME =
      Pattern.compile("[ \\t]*+(?:export[ \\t]++)?([A-Za-z_]\\w*+)[ \\t]*+=");
  private static final Pattern QUOTE = Pattern.compile("[ \\t]*+(['\"])");
  private static final Pattern BARE = Pattern.compile("[^\\n]*+\\n?");

  private final String name;
  private final String text;
  private int position;

  private EnvFile(String name, String text) {
    this.name = name;
    this.text = text.replaceAll("\r\n?", "\n");
  }

  public static Map<String, String> read(Path file) {
    return parse(file.toString(), TextFiles.read(file, MAX_BYTES));
  }

  public static Map<String, String> parse(String name, String text) {
    return new EnvFile(name, text).variables();
  }

  private Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>();
    while (position < text.length()) {
      if (take(NOTHING).isEmpty()) {
        String variable = take(NAME).orElseThrow(() -> problem("expected NAME=value")).group(1);
        variables.put(
            variable,
            take(QUOTE).map(quote -> quoted(quote.group(1).charAt(0))).orElseGet(this::bare));
      }
    }
    return variables;
  }

  /** A # starts a comment only after a space, so that pa#ss stays whole. */
  private String bare() {
    return take(BARE).orElseThrow().group().replaceFirst("(?s)[ \\t]#.*", "").strip();
  }

  private String quoted(char quote) {
    StringBuilder value = new StringBuilder();
    for (int index = position; index < text.length(); index++) {
      char next = text.charAt(index);
      if (next == quote) {
        position = index + 1;
        if (take(NOTHING).isEmpty()) {
          throw problem("text follows the closing quote");
        }
        return value.toString();
      }
      int escape =
          quote == '"' && next == '\\' && index + 1 < text.length()
              ? "nrt\"\\$".indexOf(text.charAt(index + 1))
              : -1;
      value.append(escape < 0 ? next : "\n\r\t\"\\$".charAt(escape));
      index += escape < 0 ? 0 : 1;
    }
    throw problem("the quote is never closed");
  }

  private Optional<Matcher> take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(position, text.length());
    if (!matcher.lookingAt()) {
      return Optional.empty();
    }
    position = matcher.end();
    return Optional.of(matcher);
  }

  private InvalidInputException problem(String message) {
    long line = 1 + text.chars().limit(position).filter(character -> character == '\n').count();
    return new InvalidInputException(name + ", line " + line + ": " + message);
  }
}
