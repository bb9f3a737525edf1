package dev.postern.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** Parses one JSON text. */
final class JsonNodes {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(Document.MAX_DEPTH).build())
          .build();

  private static final Pattern LITERAL =
      Pattern.compile("(?i)true|false|-?(0|[1-9]\\d*)(\\.\\d+)?(e[-+]?\\d+)?");

  private JsonNodes() {}

  static Node parse(String name, String text) {
    try (JsonParser parser =
        FACTORY.createParser(ObjectReadContext.empty(), text.getBytes(UTF_8))) {
      if (parser.nextToken() == null) {
        return new Node.Empty(1);
      }
      Node root = value(parser);
      if (parser.nextToken() != null) {
        throw Document.problem(name, line(parser), "text follows the JSON value");
      }
      return root;
    } catch (StreamConstraintsException e) {
      throw new InvalidInputException(name + ": " + e.getOriginalMessage());
    } catch (JacksonException e) {
      // The library's own message quotes the token, which may be a secret.
      var at = e.getLocation();
      throw at == null
          ? new InvalidInputException(name + ": not valid JSON")
          : Document.problem(name, at.getLineNr(), "not valid JSON at column " + at.getColumnNr());
    }
  }

  private static Node value(JsonParser parser) {
    int line = line(parser);
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        List<Node.Entry> entries = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String key = parser.currentName();
          int keyLine = line(parser);
          parser.nextToken();
          entries.add(new Node.Entry(key, keyLine, value(parser)));
        }
        yield new Node.Mapping(line, entries);
      }
      case START_ARRAY -> {
        List<Node> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(parser));
        }
        yield new Node.Sequence(line, items);
      }
      case VALUE_NULL -> new Node.Empty(line);
      default ->
          new Node.Scalar(
              line, parser.getString(), parser.currentToken() != JsonToken.VALUE_STRING);
    };
  }

  private static int line(JsonParser parser) {
    return parser.currentTokenLocation().getLineNr();
  }

  /** The value as JSON text. A YAML literal that JSON lacks, such as 0x1f, becomes a string. */
  static String text(Node node) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
      write(node, out);
    }
    return text.toString();
  }

  private static void write(Node node, JsonGenerator out) {
    switch (node) {
      case Node.Empty _ -> out.writeNull();
      case Node.Scalar(_, String text, boolean literal)
          when literal && LITERAL.matcher(text).matches() ->
          out.writeRawValue(Ascii.toLowerCase(text));
      case Node.Scalar scalar -> out.writeString(scalar.text());
      case Node.Sequence sequence -> {
        out.writeStartArray();
        sequence.items().forEach(item -> write(item, out));
        out.writeEndArray();
      }
      case Node.Mapping mapping -> {
        out.writeStartObject();
        mapping.entries().forEach(entry -> write(entry.value(), out.writeName(entry.key())));
        out.writeEndObject();
      }
    }
  }
}
