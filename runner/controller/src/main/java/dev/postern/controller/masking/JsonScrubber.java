package dev.postern.controller.masking;

import static java.util.Objects.requireNonNull;

import dev.postern.support.job.Secrets;
import dev.postern.support.masking.ElementPreviews;
import dev.postern.support.masking.Masker;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;

/**
 * Cleans a HAR file or a trace's JSON lines value by value, so that the result is still JSON.
 * Cookies and credential headers are removed whatever their values, and so are bodies that are not
 * text.
 */
record JsonScrubber(
    UnaryOperator<String> clean, boolean keepsBodies, JsonParser in, JsonGenerator out) {
  private static final int MAX_DEPTH = 1000;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(ArtifactScrubber.MAX_PART_BYTES)
                  .maxNestingDepth(MAX_DEPTH)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .rootValueSeparator("\n")
          .build();

  /** Their meaning depends on other keys of their object, which may come later. */
  private static final Set<String> DEFERRED = Set.of("value", "text");

  /** Where a HAR file has bodies, and where a trace has Playwright's own messages. */
  private static final Set<String> BODIES =
      Set.of("content", "postdata", "params", "_websocketmessages");

  private static final Set<String> BODY_TEXTS = Set.of("text", "value", "data");
  private static final Set<String> MESSAGES = Set.of("message", "stack", "log");

  static void scrub(
      InputStream source, OutputStream target, UnaryOperator<String> clean, boolean keepsBodies)
      throws IOException, Uncleanable {
    try (JsonParser in = JSON.createParser(ObjectReadContext.empty(), source);
        JsonGenerator out = JSON.createGenerator(ObjectWriteContext.empty(), target)) {
      while (in.nextToken() != null) {
        new JsonScrubber(clean, keepsBodies, in, out).value("");
      }
      out.writeRaw('\n');
    } catch (JacksonIOException e) {
      throw requireNonNull(e.getCause());
    } catch (JacksonException _) {
      throw new Uncleanable("it is not valid JSON, or nests or runs past the limits");
    }
  }

  /** {@code key} is the nearest key above, in lower case. */
  private void value(String key) {
    switch (in.currentToken()) {
      case START_OBJECT -> object(key.equals("cookies"), !keepsBodies && BODIES.contains(key));
      case START_ARRAY -> {
        out.writeStartArray();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          value(key);
        }
        out.writeEndArray();
      }
      case VALUE_STRING -> {
        String text = Secrets.HEADERS.contains(key) ? Masker.MARK : clean.apply(in.getString());
        out.writeString(MESSAGES.contains(key) ? ElementPreviews.removeFrom(text) : text);
      }
      case VALUE_NUMBER_INT -> {
        if (clean.apply(in.getString()).equals(in.getString())) {
          out.writeNumber(in.getString());
        } else {
          out.writeNumber(0);
        }
      }
      default -> out.copyCurrentEventExact(in);
    }
  }

  private void object(boolean isCookie, boolean isWithheld) {
    boolean isCredential = isCookie;
    boolean isBinary = false;
    Map<String, String> deferred = new LinkedHashMap<>();
    out.writeStartObject();
    while (in.nextToken() != JsonToken.END_OBJECT) {
      String key = in.currentName();
      boolean isText = in.nextToken() == JsonToken.VALUE_STRING;
      isCredential |=
          isText
              && key.equals("name")
              && Secrets.HEADERS.contains(in.getString().toLowerCase(Locale.ROOT));
      isBinary |= isText && key.equals("encoding") && in.getString().equals("base64");
      if (isText && isWithheld && BODY_TEXTS.contains(key)) {
        out.writeStringProperty(key, "");
      } else if (isText && DEFERRED.contains(key)) {
        deferred.put(key, in.getString());
      } else {
        out.writeName(clean.apply(key));
        value(key.toLowerCase(Locale.ROOT));
      }
    }
    for (Map.Entry<String, String> entry : deferred.entrySet()) {
      out.writeStringProperty(
          entry.getKey(),
          isCredential ? Masker.MARK : isBinary ? "" : clean.apply(entry.getValue()));
    }
    out.writeEndObject();
  }
}
