package dev.postern.document;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import dev.postern.proto.OptionsProto;
import java.io.StringWriter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/**
 * Writes a message as {@link Document} reads it. Lists, numbers and booleans are always present, so
 * that scripts need no test for them; empty text and unset values are left out.
 */
public final class Json {
  private static final JsonFactory FACTORY = new JsonFactory();
  private static final ObjectWriteContext PRETTY =
      new ObjectWriteContext.Base() {
        @Override
        public PrettyPrinter getPrettyPrinter() {
          return new DefaultPrettyPrinter(
                  Separators.createDefaultInstance()
                      .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                      .withArrayEmptySeparator("")
                      .withObjectEmptySeparator(""))
              .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        }
      };

  private Json() {}

  /** On one line. */
  public static String compact(Message message) {
    return write(message, ObjectWriteContext.empty());
  }

  /** On one line, with the keys in order. */
  public static String compact(Map<String, ?> fields) {
    return write(fields, ObjectWriteContext.empty());
  }

  public static String pretty(Map<String, ?> fields) {
    return write(fields, PRETTY) + "\n";
  }

  public static String pretty(Message message) {
    return write(message, PRETTY) + "\n";
  }

  private static String write(Object message, ObjectWriteContext context) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(context, text)) {
      value(message, out);
    }
    return text.toString();
  }

  private static void fields(Message message, JsonGenerator out) {
    for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
      if (!isShown(message, field)) {
        continue;
      }
      Object value = message.getField(field);
      if (field.getOptions().getExtension(OptionsProto.inline)) {
        fields((Message) value, out);
      } else if (field.getOptions().getExtension(OptionsProto.jsonText)) {
        out.writeName(field.getJsonName()).writeRawValue((String) value);
      } else if (field.isMapField()) {
        out.writeObjectPropertyStart(field.getJsonName());
        for (Object item : (List<?>) value) {
          Message pair = (Message) item;
          out.writeName((String) pair.getField(field.getMessageType().findFieldByNumber(1)));
          value(pair.getField(field.getMessageType().findFieldByNumber(2)), out);
        }
        out.writeEndObject();
      } else {
        out.writeName(field.getJsonName());
        value(value, out);
      }
    }
  }

  private static boolean isShown(Message message, FieldDescriptor field) {
    return field.isRepeated()
        || message.hasField(field)
        || (!field.hasPresence()
            && (message.getField(field) instanceof Number
                || message.getField(field) instanceof Boolean));
  }

  private static void value(Object value, JsonGenerator out) {
    switch (value) {
      case Timestamp time -> out.writeString(Times.toInstant(time).toString());
      case com.google.protobuf.Duration duration ->
          out.writeString(Times.format(Times.toDuration(duration)));
      case Message message -> {
        out.writeStartObject();
        fields(message, out);
        out.writeEndObject();
      }
      case Map<?, ?> map -> {
        out.writeStartObject();
        new TreeMap<>(map).forEach((key, item) -> value(item, out.writeName(key.toString())));
        out.writeEndObject();
      }
      case List<?> items -> {
        out.writeStartArray();
        items.forEach(item -> value(item, out));
        out.writeEndArray();
      }
      case EnumValueDescriptor choice -> out.writeString(Labels.of(choice));
      case ByteString bytes ->
          out.writeString(Base64.getEncoder().encodeToString(bytes.toByteArray()));
      case Boolean truth -> out.writeBoolean(truth);
      case Number number -> out.writeNumber(number.longValue());
      default -> out.writeString(value.toString());
    }
  }
}
