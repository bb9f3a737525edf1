package dev.postern.controller.console;

import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/**
 * A HAR file's requests and responses as they would look on the wire, without its timings and
 * sizes.
 */
final class HarText {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(32 << 20)
                  .maxNestingDepth(1000)
                  .build())
          .build();
  private static final Pattern ENTRY = Pattern.compile("/log/entries/\\d+/(.*)");

  private HarText() {}

  /** It reads only until it has {@code limit} characters. */
  static String of(InputStream har, int limit) {
    StringBuilder text = new StringBuilder();
    try (JsonParser json = JSON.createParser(ObjectReadContext.empty(), har)) {
      for (JsonToken token = json.nextToken();
          token != null && text.length() < limit;
          token = json.nextToken()) {
        Matcher path =
            ENTRY.matcher(
                token.isScalarValue() ? json.streamReadContext().pathAsPointer().toString() : "");
        if (path.matches()) {
          text.append(part(path.group(1).replaceAll("/\\d+", ""), json.getString()));
        }
      }
    } catch (JacksonException _) {
      text.append("\n\nThe rest cannot be read as JSON.");
    }
    return text.substring(0, Math.min(limit, text.length())).strip();
  }

  private static String part(String path, String value) {
    return switch (path) {
      case "request/method" -> "\n\n\n" + value + " ";
      case "request/url",
          "response/statusText",
          "request/headers/value",
          "response/headers/value" ->
          value;
      case "request/headers/name", "response/headers/name" -> "\n  " + value + ": ";
      case "response/status" -> "\n\n→ " + value + " ";
      case "request/postData/text", "response/content/text", "_webSocketMessages/data" ->
          value.isEmpty() ? "" : "\n\n" + value.indent(4).stripTrailing();
      default -> "";
    };
  }
}
