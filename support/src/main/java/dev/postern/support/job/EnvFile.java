package dev.postern.support.job;

import com.google.common.base.CharMatcher;
import dev.postern.document.InvalidInputException;
import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a .env file strictly. An error gives the line's number and never its text, which is a
 * secret. Nothing is interpolated.
 */
public final class EnvFile {
  private static final Pattern SECRET_NAME =
      Pattern.compile("(?i)pass|pwd|secret|token|key|credential|auth|salt|private");
  private static final Pattern PLAIN_NAME =
      Pattern.compile("(?i)(\\w+_)?(env|environment|port|log_level|tz|lang|locale)");

  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern NOTHING = Pattern.compile("[ \\t]*+(?:#[^\\n]*+)?(?:\\n|\\z)");
  private static final Pattern NAME =
      Pattern.compile("[ \\t]*+(?:export[ \\t]++)?([A-Za-z_]\\w*+)[ \\t]*+=");
  private static final Pattern COMPOSE_NAME =
      Pattern.compile("[ \\t]*+(?:export[ \\t]++)?([\\w.\\[\\]-]++)[ \\t]*+(?:([=:])|(?=\\n|\\z))");
  private static final Pattern QUOTE = Pattern.compile("[ \\t]*+(['\"])");
  private static final Pattern BARE = Pattern.compile("[^\\n]*+\\n?");

  /**
   * A line of a file that Compose reads.
   *
   * @param template still to be interpolated, so a literal $ is doubled; empty for a name alone
   */
  public record Line(int number, String name, Optional<String> template) {}

  private final String name;
  private final String text;
  private final boolean forCompose;
  private int position;

  private EnvFile(String name, String text, boolean forCompose) {
    this.name = name;
    this.text = text.replaceAll("\r\n?", "\n");
    this.forCompose = forCompose;
  }

  public static Map<String, String> read(Path file) {
    return parse(file.toString(), TextFiles.read(file, MAX_BYTES));
  }

  public static Map<String, String> parse(String name, String text) {
    Map<String, String> variables = new LinkedHashMap<>();
    new EnvFile(name, text, false)
        .lines()
        .forEach(line -> variables.put(line.name(), line.template().orElseThrow()));
    return variables;
  }

  /** Compose also takes NAME: value, a name alone, and dots and dashes in a name. */
  public static List<Line> parseForCompose(String name, String text) {
    return new EnvFile(name, text, true).lines();
  }

  private List<Line> lines() {
    List<Line> lines = new ArrayList<>();
    int number = 1;
    while (position < text.length()) {
      int start = position;
      if (take(NOTHING).isEmpty()) {
        Matcher head =
            take(forCompose ? COMPOSE_NAME : NAME)
                .orElseThrow(() -> problem("expected NAME=value"));
        boolean alone = forCompose && head.group(2) == null;
        lines.add(new Line(number, head.group(1), alone ? Optional.empty() : Optional.of(value())));
      }
      number += CharMatcher.is('\n').countIn(text.substring(start, position));
    }
    return lines;
  }

  private String value() {
    return take(QUOTE).map(quote -> quoted(quote.group(1).charAt(0))).orElseGet(this::bare);
  }

  /** A # starts a comment only after a space, so that pa#ss stays whole. */
  private String bare() {
    return take(BARE).orElseThrow().group().replaceFirst("(?s)[ \\t]#.*", "").strip();
  }

  private String quoted(char quote) {
    String escaped = quote == '"' ? "nrt\"\\$" : forCompose ? "'" : "";
    String meant = quote == '"' ? "\n\r\t\"\\$" : escaped;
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
          next == '\\' && index + 1 < text.length() ? escaped.indexOf(text.charAt(index + 1)) : -1;
      char character = escape < 0 ? next : meant.charAt(escape);
      boolean doubled = forCompose && character == '$' && (escape >= 0 || quote == '\'');
      value.repeat(character, doubled ? 2 : 1);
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

  /**
   * True of a variable such as NODE_ENV=production, whose value is a word that pages show too. As a
   * secret it would be masked wherever it stands. Anything doubtful is a secret.
   */
  public static boolean isPlainSetting(String name, String value) {
    return !SECRET_NAME.matcher(name).find()
        && (value.matches(
                "(?i)true|false|yes|no|on|off|production|development|staging|test|local|localhost")
            || (PLAIN_NAME.matcher(name).matches() && value.matches("[\\w./-]{1,24}")));
  }
}
