package dev.postern.support.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Takes a secret apart as a program would, since it may then show one part alone. Parts that only
 * describe, such as a host or a type, are left out: they are ordinary words elsewhere.
 */
final class SecretParts {
  /** Such as a URL, in JSON, in a .env file. */
  private static final int MAX_DEPTH = 3;

  /** For a value whose key says nothing about it. */
  private static final int MIN_UNNAMED_LENGTH = 8;

  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "pass|pwd|secret|token|key|auth|credential|private|salt|signature|(^|_)(sig|pin|pw)$");
  private static final Pattern DESCRIBING_KEY =
      Pattern.compile(
          "(^|_)(type|kind|host|hostname|server|port|region|zone|domain|endpoint|ur[il]s?|env|environment|mode|sslmode|level|version|name|database|db|dbname|schema|catalog|source|engine|driver|provider|mechanism|method|scopes?|user|username|project|project_id|bucket|issuer|audience|locale|path|dir|file|timeout|protocol)$");

  /** Defaults that everyone knows. Masking them would garble logs, and so give them away. */
  private static final Set<String> COMMON_DEFAULTS =
      Set.of(
          "true",
          "false",
          "null",
          "none",
          "test",
          "root",
          "admin",
          "guest",
          "user",
          "pass",
          "password",
          "secret",
          "postgres",
          "mysql",
          "redis",
          "mongo",
          "default",
          "example",
          "localhost",
          "production",
          "development",
          "enabled",
          "disabled",
          "required");

  private static final String QUOTED = "\"(?:[^\"\\\\]|\"\"|\\\\.)*+\"|'(?:[^'\\\\]|''|\\\\.)*+'";

  /** A line of a .env, properties, INI or YAML file. */
  private static final Pattern LINE =
      Pattern.compile(
          "(?m)^[ \\t-]*+(?:export )?([\\w.-]++)(?:[ \\t]*+=|: )[ \\t]*+("
              + QUOTED
              + "|.*?(?= #|$))");

  /**
   * A setting that ends at a semicolon, at a space or at an ampersand, and one of a .netrc file.
   */
  private static final List<Pattern> SETTINGS =
      List.of(
          Pattern.compile(
              "(?<![\\w.-])([\\w.-]++) *+= *+(\\{(?:[^}]|\\}\\})*+\\}|" + QUOTED + "|[^;\\n]*+)"),
          Pattern.compile("(?<![\\w.-])([\\w.-]++) *+= *+(" + QUOTED + "|(?:\\\\.|[^\\s,])*+)"),
          Pattern.compile("(?<![\\w.-])([\\w.-]++) *+= *+(\\S*+)"),
          Pattern.compile("[?&]([\\w.-]++)=([^&\\s]*+)"),
          Pattern.compile("\\b(password) ++(?!=)(\\S++)"));

  private static final List<Pattern> CREDENTIALS =
      List.of(
          // A URL's password, read both ways, since it may hold an @ that is not escaped.
          Pattern.compile("://[^:/\\s]*+:([^@\\s]{1,1000}+)@"),
          Pattern.compile("://[^:/\\s]*+:(?!\\d++/)(.{1,1000})@"),
          // A token as a URL's user, and as the end of a webhook's path.
          Pattern.compile("://([^:/@\\s]{16,}+)(?::[^@\\s]{0,1000}+)?@"),
          Pattern.compile("^https?://[^?#]*/(?=[\\w-]*\\d)([\\w-]{20,}+)/?(?:[?#]|$)"),
          Pattern.compile("^jdbc:oracle:\\w++:[^/@]++/(.+)@"),
          // Go's data source name, a user with a password, and a header's value.
          Pattern.compile("^(?!jdbc:)[^:\\s/]++:(?!//)(.+)@"),
          Pattern.compile("^[\\w.@-]++:(?!//|\\d{1,5}$)([^\\s:]++)$"),
          Pattern.compile("(?i)^(?:bearer|basic|token) ++(\\S++)$"),
          // A line of .pgpass.
          Pattern.compile("(?m)^[^:\\s]++:(?:\\d++|\\*):[^:\\s]++:[^:\\s]++:(.+)$"));

  private final Set<String> parts = new LinkedHashSet<>();

  private SecretParts() {}

  static Set<String> of(String secret) {
    SecretParts found = new SecretParts();
    found.within(secret.strip(), MAX_DEPTH);
    return found.parts;
  }

  static boolean isJson(String secret) {
    return !jsonValues(secret.strip()).isEmpty();
  }

  private void within(String text, int depth) {
    if (depth == 0) {
      return;
    }
    List<Map.Entry<String, String>> values = jsonValues(text);
    values.forEach(value -> named(value.getKey(), value.getValue(), depth));
    if (!values.isEmpty()) {
      return;
    }
    LINE.matcher(text)
        .results()
        .forEach(line -> named(line.group(1), unquoted(line.group(2)), depth));
    SETTINGS.stream()
        .flatMap(syntax -> syntax.matcher(text).results())
        .filter(setting -> isSecret(words(setting.group(1))))
        .forEach(setting -> addDecoded(unquoted(setting.group(2))));
    CREDENTIALS.stream()
        .flatMap(syntax -> syntax.matcher(text).results())
        .forEach(found -> addDecoded(unquoted(found.group(1))));
  }

  private void named(String key, String value, int depth) {
    String words = words(key);
    if (isSecret(words)
        || (!DESCRIBING_KEY.matcher(words).find() && value.length() >= MIN_UNNAMED_LENGTH)) {
      add(value);
    }
    within(value, depth - 1);
  }

  private static boolean isSecret(String words) {
    return SECRET_KEY.matcher(words).find() && !DESCRIBING_KEY.matcher(words).find();
  }

  /** Both tokenUri and TOKEN-URI are token_uri. */
  private static String words(String key) {
    return Ascii.toLowerCase(key.replaceAll("(?<=[a-z])(?=[A-Z])|[. -]", "_"));
  }

  private void add(String part) {
    if (!COMMON_DEFAULTS.contains(Ascii.toLowerCase(part.strip()))) {
      parts.add(part);
    }
  }

  /** A + is a space in a query, and itself elsewhere. */
  private void addDecoded(String part) {
    String escaped = part.replaceAll("%(?!\\p{XDigit}{2})", "%25");
    add(part);
    add(URLDecoder.decode(escaped, UTF_8));
    add(URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8));
  }

  private String unquoted(String written) {
    String value = written.strip();
    if (!value.matches("(?s)\".*\"|'.*'|\\{.*\\}") || isJson(value)) {
      return value.replace("\\ ", " ");
    }
    String end = value.substring(value.length() - 1);
    return value
        .substring(1, value.length() - 1)
        .replace(end + end, end)
        .replace("\\" + end, end)
        .replace("\\n", end.equals("\"") ? "\n" : "\\n")
        .replace("\\\\", "\\");
  }

  /** Each with the nearest key above it. Empty unless the text is an object or a list. */
  private static List<Map.Entry<String, String>> jsonValues(String text) {
    List<Map.Entry<String, String>> values = new ArrayList<>();
    if (text.startsWith("{") || text.startsWith("[")) {
      try (JsonParser json = JSON.createParser(ObjectReadContext.empty(), text)) {
        for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
          if (token.isScalarValue()) {
            var context = json.streamReadContext();
            String key = (context.inArray() ? context.getParent() : context).currentName();
            values.add(Map.entry(Objects.toString(key, ""), json.getString()));
          }
        }
      } catch (JacksonException _) {
        return List.of();
      }
    }
    return values;
  }
}
