package dev.postern.document;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Timestamp;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Parses the text of a scalar into the type of its field. */
final class Scalars {
  private Scalars() {}

  static boolean isScalar(FieldDescriptor field) {
    return field.getJavaType() != FieldDescriptor.JavaType.MESSAGE
        || field.getMessageType().equals(Timestamp.getDescriptor())
        || field.getMessageType().equals(com.google.protobuf.Duration.getDescriptor());
  }

  static Object parse(FieldDescriptor field, String text, boolean strict) {
    try {
      return switch (field.getJavaType()) {
        case STRING -> text;
        case INT -> Integer.valueOf(text);
        case LONG -> Long.valueOf(text);
        case BOOLEAN -> parseBoolean(text);
        case ENUM -> parseEnum(field.getEnumType(), text, strict);
        case BYTE_STRING -> ByteString.copyFrom(Base64.getDecoder().decode(text));
        case MESSAGE ->
            field.getMessageType().equals(Timestamp.getDescriptor())
                ? Times.toProto(Instant.parse(text))
                : Times.toProto(Times.parse(text));
        case FLOAT, DOUBLE -> throw new IllegalStateException("no Postern message has a fraction");
      };
    } catch (NumberFormatException _) {
      throw new InvalidInputException("must be a whole number");
    } catch (DateTimeParseException _) {
      throw new InvalidInputException("must be a time such as 2030-01-31T12:00:00Z");
    }
  }

  private static boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new InvalidInputException("must be true or false");
    };
  }

  private static EnumValueDescriptor parseEnum(EnumDescriptor type, String text, boolean strict) {
    List<EnumValueDescriptor> choices = type.getValues().subList(1, type.getValues().size());
    for (EnumValueDescriptor value : choices) {
      if (Labels.of(value).equalsIgnoreCase(text)) {
        return value;
      }
    }
    if (strict) {
      throw new InvalidInputException(
          "must be one of: " + choices.stream().map(Labels::of).collect(Collectors.joining(", ")));
    }
    return type.getValues().getFirst();
  }
}
